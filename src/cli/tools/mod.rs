//! The commands that need no window, which come with the `tools` feature.

mod bench;
mod check;
mod map;
mod run;
mod shot;

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use glam::UVec2;

use super::{load, print_data, print_message, state};
use crate::level;

const MAX_IMAGE_SIDE: u32 = 16_384;

#[derive(clap::Subcommand)]
pub enum Command {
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

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Run(options) => run::run(options),
        Command::Check(options) => check::run(options),
        Command::New { file } => new_level(&file),
        Command::Map(options) => map::run(options),
        Command::Bench(options) => bench::run(options, Instant::now()),
    }
}

fn new_level(path: &Path) -> Result<()> {
    let written = File::create_new(path).and_then(|mut file| file.write_all(level::TEMPLATE.as_bytes()));
    written.with_context(|| format!("cannot create {}", path.display()))?;
    print_message(format_args!("Wrote {0}. Now try: inkfall play {0}", path.display()));
    Ok(())
}

fn parse_size(text: &str) -> Result<UVec2> {
    let (width, height) = text.split_once(['x', 'X']).context("write it as WIDTHxHEIGHT, such as 1280x720")?;
    let size = UVec2::new(width.parse()?, height.parse()?);
    ensure!(
        size.min_element() >= 1 && size.max_element() <= MAX_IMAGE_SIDE,
        "each side must be from 1 to {MAX_IMAGE_SIDE}"
    );
    Ok(size)
}
