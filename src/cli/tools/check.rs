//! `inkfall check`: reports what is wrong with levels, with no GPU.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::{load, print_message};
use crate::check::{self, SearchProgress};
use crate::sim::Sim;

/// Seconds before a search shows its progress.
const PROGRESS_BAR_DELAY: f32 = 1.0;

#[derive(clap::Args)]
pub struct Options {
    /// Level files, or names of built-in levels
    #[arg(required = true, value_name = "LEVEL")]
    levels: Vec<PathBuf>,
    /// Also explore from the spawn, and fail unless every pickup, switch and goal is reached
    #[arg(long)]
    reach: bool,
}

pub fn run(options: Options) -> Result<()> {
    let failed = options.levels.iter().filter(|path| !passes(path, options.reach)).count();
    ensure!(failed == 0, "{failed} of {} checked had errors", options.levels.len());
    Ok(())
}

fn passes(path: &Path, reach: bool) -> bool {
    let level = match load(path) {
        Ok(level) => level,
        Err(report) => {
            print_message(format_args!("{report}\n"));
            return false;
        }
    };
    let mut problems = check::warnings(&Sim::new(level.clone()));
    if reach {
        let style = ProgressStyle::with_template("{bar:30} {pos} of {len} places explored, {msg}");
        let bar = ProgressBar::no_length().with_style(style.expect("the template is well formed"));
        problems.extend(check::reach(level.clone(), &mut |SearchProgress { explored, known, found, targets }| {
            if bar.elapsed().as_secs_f32() > PROGRESS_BAR_DELAY {
                bar.set_length(known as u64);
                bar.set_position(explored as u64);
                bar.set_message(format!("{found} of {targets} things reached"));
            }
        }));
        bar.finish_and_clear();
        problems.extend(check::missing_goal(&level));
    }
    let passes = !problems.iter().any(|problem| problem.is_error);
    if problems.is_empty() {
        let reached = if reach { ", and all of it can be reached" } else { "" };
        let count = level.objects.len();
        print_message(format_args!(
            "{}: ok, {count} object{}{reached}",
            path.display(),
            if count == 1 { "" } else { "s" }
        ));
    } else {
        print_message(format_args!("{}\n", level.source.report(problems)));
    }
    passes
}
