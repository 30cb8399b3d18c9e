//! `inkfall check`: reports what is wrong with levels, with no GPU.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::print_message;
use crate::check::{self, SearchProgress};
use crate::level::settings::NextLevel;
use crate::level::{self, Level, Problem, Source};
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

/// Prints the file's problems, and then a verdict.
fn passes(path: &Path, reach: bool) -> bool {
    let verdict = level::find(path)
        .and_then(|source| {
            if source.is_parts_file() {
                return Ok(Ok(format!(
                    "a file to include, with {}",
                    count(Level::prefabs_from(path)?.len(), "prefab")
                )));
            }
            Ok(examine(Arc::new(Level::parse(source)?), reach))
        })
        .unwrap_or_else(|report| {
            print_message(format_args!("{report}\n"));
            Err("it does not load")
        });
    match &verdict {
        Ok(summary) => print_message(format_args!("{}: ok, {summary}", path.display())),
        Err(reason) => print_message(format_args!("{}: failed: {reason}", path.display())),
    }
    verdict.is_ok()
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Prints the problems of a level that loads, and sums it up or says why it fails.
fn examine(level: Arc<Level>, reach: bool) -> Result<String, &'static str> {
    let mut problems = check::warnings(&Sim::new(level.clone()));
    problems.extend(broken_next(&level));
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
    let has_errors = problems.iter().any(|problem| problem.is_error);
    let mut summary = count(level.objects.len(), "object");
    if !problems.is_empty() {
        let report = level.source.report(problems);
        summary += &format!(", {}", count(report.problems.len(), "warning"));
        print_message(format_args!("{report}\n"));
    }
    if has_errors {
        return Err("the search did not reach a goal and everything else");
    }
    Ok(summary + if reach { ", and all of it can be reached" } else { "" })
}

/// A warning if `next` names a file that cannot be played. It loads that level, which edit mode cannot afford at each edit.
fn broken_next(level: &Level) -> Option<Problem> {
    let NextLevel::At(path) = level.next()? else { return None };
    let message = match path.is_file().then(|| Source::read(&path))? {
        Ok(source) if source.is_parts_file() => {
            format!("{} holds only colours and prefabs, so it cannot be played", path.display())
        }
        source => {
            let report = source.and_then(Level::parse).err()?;
            format!("the next level does not load: {}", report.paragraphs.first()?.lines().next()?)
        }
    };
    Some(Problem::warning(level.span_of("next"), message))
}
