//! The command line. Data goes to standard output, and messages to standard error.

mod play;
mod state;
#[cfg(feature = "tools")]
mod tools;

use std::fmt::Display;
use std::io::{ErrorKind, Write, stderr, stdout};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use clap::Parser;

use crate::level::{self, Level, Report};
use crate::shell::Shell;
use crate::store::{Store, is_toml};

/// A robot restarts a waterworks in the sea. With no command, starts the game.
///
/// `inkfall FILE.toml` is short for `inkfall play FILE.toml`.
#[derive(Parser)]
#[command(name = "inkfall", version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Play one level
    #[cfg_attr(feature = "tools", command(about = "Play one level, reloading it whenever it is saved"))]
    Play(play::Options),
    #[cfg(feature = "tools")]
    #[command(flatten)]
    Tool(tools::Command),
}

pub fn main() -> ExitCode {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    // This is all that a desktop passes when it opens a file with the game.
    if arguments.get(1).is_some_and(|first| is_toml(first.as_ref())) {
        arguments.insert(1, "play".into());
    }
    let result = match Arguments::parse_from(arguments).command {
        None => crate::app::run(&mut Shell::at_title(Store::of_player()), None),
        Some(Command::Play(options)) => play::run(options),
        #[cfg(feature = "tools")]
        Some(Command::Tool(command)) => tools::run(command),
    };
    match result {
        Err(error) if !is_closed_pipe(&error) => {
            print_message(error.downcast().unwrap_or_else(|error| Report::plain(format_args!("{error:#}"))));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// A reader such as `head` may close the pipe early, which is no error.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

/// `eprintln!` would panic on a closed pipe.
fn print_message(message: impl Display) {
    _ = writeln!(stderr(), "{message}");
}

/// `println!` would panic on a closed pipe.
fn print_data(line: impl Display) -> Result<()> {
    Ok(writeln!(stdout(), "{line}")?)
}

fn load(path: &Path) -> Result<Arc<Level>, Report> {
    Level::parse(level::find(path)?).map(Arc::new)
}
