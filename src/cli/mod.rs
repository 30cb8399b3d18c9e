//! The command line. Data goes to standard output, and messages to standard error.

mod run;
mod state;

use std::io::ErrorKind;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use glam::UVec2;

use crate::level::{self, Level, Report};

const MAX_PICTURE_SIDE: u32 = 16_384;

/// A robot restarts a waterworks in the sea. With no command, starts the game.
#[derive(Parser)]
#[command(name = "inkfall", version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Play a level with no window, and print its state as JSON
    Run(run::Options),
}

pub fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        None => Ok(()),
        Some(Command::Run(options)) => run::run(options),
    };
    match result {
        Ok(()) => return ExitCode::SUCCESS,
        // Whoever was reading, such as `head`, has seen enough.
        Err(error)
            if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            return ExitCode::SUCCESS;
        }
        Err(error) if error.is::<Report>() => eprintln!("{error}"),
        Err(error) => eprintln!("error: {error:#}"),
    }
    ExitCode::FAILURE
}

fn load(path: &Path) -> Result<Arc<Level>, Report> {
    Level::parse(level::find(path)?).map(Arc::new)
}

fn parse_size(text: &str) -> Result<UVec2> {
    let (width, height) = text.split_once(['x', 'X']).context("write it as WIDTHxHEIGHT, such as 1280x720")?;
    let size = UVec2::new(width.parse()?, height.parse()?);
    ensure!(
        size.min_element() >= 1 && size.max_element() <= MAX_PICTURE_SIDE,
        "each side must be from 1 to {MAX_PICTURE_SIDE}"
    );
    Ok(size)
}
