//! `inkfall play`: one level in the window.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::state::State;
use super::{load, print_data, print_message};
use crate::level::{Report, Source};
use crate::script::Playback;
use crate::shell::{ReplayWriter, Shell};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Options {
    /// A level file, or the name of a built-in level
    level: PathBuf,
    /// Write what you do to a script, and print the final state on leaving
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Show a script being played
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
}

pub fn run(Options { level: path, record, script }: Options) -> Result<()> {
    let level = match load(&path) {
        Err(report) if path.is_file() && record.is_none() && script.is_none() => return show_failure(&path, report),
        loaded => loaded?,
    };
    let playback = script.as_deref().map(|script| Playback::parse(Source::read(script)?)).transpose()?;
    if let Some(old) = record.as_deref().filter(|record| record.metadata().is_ok_and(|old| old.len() > 0)) {
        let is_script = Source::read(old).and_then(Playback::parse).is_ok();
        ensure!(is_script, "{} is there already and is not a script: record to another file", old.display());
        let is_played = script.is_some_and(|script| script.canonicalize().ok() == old.canonicalize().ok());
        ensure!(!is_played, "{} is the script being played: record to another file", old.display());
    }
    let mut shell = Shell::playing(level, Store::of_player_without_progress());
    shell.script = playback;
    shell.replay = record.as_deref().map(ReplayWriter::create).transpose()?;
    crate::app::run(&mut shell, Some(path.as_path()).filter(|path| path.is_file()))?;
    if shell.replay.is_some() {
        print_data(serde_json::to_string(&State::new(&shell.game, &[]))?)?;
    }
    Ok(())
}

/// Whoever opened the file from their desktop has no terminal, so the window says why too.
fn show_failure(path: &Path, report: Report) -> Result<()> {
    print_message(format_args!("{report}\n"));
    let mut shell = Shell::failing(path, report, Store::of_player_without_progress());
    let ended = crate::app::run(&mut shell, None);
    // That there was no display to say it on is beside the point.
    ensure!(!shell.has_only_failed(), "{} did not load", path.display());
    ended
}
