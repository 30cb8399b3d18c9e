//! The command line. Data goes to standard output, and messages to standard error.

mod bench;
mod check;
mod map;
mod play;
mod run;
mod shot;
mod state;

use std::fmt::Display;
use std::fs::File;
use std::io::{ErrorKind, Write, stderr, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use glam::UVec2;

use crate::level::{self, Level, Report};
use crate::shell::Shell;
use crate::store::Store;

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
    /// Play one level, reloading it whenever it is saved
    Play(play::Options),
    /// Play a level with no window, and print its state as JSON
    Run(run::Options),
    /// Report every problem in some levels, with its file, line and column
    Check(check::Options),
    /// Write a small, commented level to start from
    New {
        /// The file to create
        file: PathBuf,
    },
    /// Draw an overview of a level, with its spawn, pickups and goal marked
    Map(map::Options),
    /// Time frames off screen, and print the figures as JSON
    Bench(bench::Options),
}

pub fn main() -> ExitCode {
    let started = Instant::now();
    let result = match Arguments::parse().command {
        None => crate::app::run(&mut Shell::at_title(Store::of_player()), None),
        Some(Command::Play(options)) => play::run(options),
        Some(Command::Run(options)) => run::run(options),
        Some(Command::Check(options)) => check::run(options),
        Some(Command::New { file }) => new_level(&file),
        Some(Command::Map(options)) => map::run(options),
        Some(Command::Bench(options)) => bench::run(options, started),
    };
    match result {
        Err(error) if !is_closed_pipe(&error) => {
            say(error.downcast().unwrap_or_else(|error| Report::plain(format_args!("{error:#}"))));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Whoever was reading, such as `head`, has seen enough.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

/// `eprintln!` would panic on a closed pipe.
fn say(message: impl Display) {
    _ = writeln!(stderr(), "{message}");
}

/// `println!` would panic on a closed pipe.
fn print(line: impl Display) -> Result<()> {
    Ok(writeln!(stdout(), "{line}")?)
}

fn new_level(path: &Path) -> Result<()> {
    let written = File::create_new(path).and_then(|mut file| file.write_all(level::TEMPLATE.as_bytes()));
    written.with_context(|| format!("cannot create {}", path.display()))?;
    say(format_args!("Wrote {0}. Now try: inkfall play {0}", path.display()));
    Ok(())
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
