//! `inkfall run`: plays with no window, as fast as it can.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::UVec2;

use super::shot::{QualityOption, Screenshot, parse_output};
use super::state::State;
use super::{load, parse_size, print_message};
use crate::game::Game;
use crate::level::{Level, Source};
use crate::script::Playback;
use crate::sim::Event;
use crate::store;

/// Seconds by which a sum of frames may fall short of its true value.
const ROUNDING: f64 = 1e-6;

#[derive(clap::Args)]
pub struct Options {
    /// A level file, or the name of a built-in level
    level: PathBuf,
    /// The script to play; with none, the robot stands for a second
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Start from the level's progress in this save file, which is only read
    #[arg(long, value_name = "SAVE")]
    resume: Option<PathBuf>,
    /// Print the state at every frame, not only the last
    #[arg(long)]
    trace: bool,
    /// The display rate to simulate; below 4 the game slows down, as it would in a window
    #[arg(long, value_name = "N", default_value_t = 60.0, value_parser = parse_rate)]
    fps: f64,
    /// Save the last frame, without the HUD
    #[arg(long, value_name = "FILE.png", value_parser = parse_output)]
    shot: Option<PathBuf>,
    /// The size of the shot
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    size: UVec2,
    #[command(flatten)]
    quality: QualityOption,
    /// Stop after this many seconds, even if the script goes on
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    until: Option<f64>,
}

fn parse_rate(text: &str) -> Result<f64> {
    let rate: f64 = text.parse()?;
    ensure!((1.0..=10_000.0).contains(&rate), "it must be from 1 to 10000");
    Ok(rate)
}

fn parse_seconds(text: &str) -> Result<f64> {
    let seconds: f64 = text.parse()?;
    ensure!(seconds >= 0.0, "it must be 0 or more");
    Ok(seconds)
}

fn start(level: Arc<Level>, save: Option<&Path>) -> Result<Game> {
    let Some(save) = save else { return Ok(Game::new(level)) };
    let (sim, lost) = store::resume_from(save, Arc::unwrap_or_clone(level))?;
    lost.inspect(|lost| print_message(format_args!("warning: {lost}")));
    let mut game = Game::from(sim);
    // As after Continue.
    game.view.aim.yaw = game.sim.player().character.heading.to_degrees();
    Ok(game)
}

pub fn run(options: Options) -> Result<()> {
    let mut game = start(load(&options.level)?, options.resume.as_deref())?;
    let script = options.script.as_deref().map_or(Ok(Source::new("", "steps = [{ seconds = 1 }]")), Source::read)?;
    let mut playback = Playback::parse(script)?;
    let mut output = BufWriter::new(std::io::stdout().lock());
    let mut events: Vec<Event> = Vec::new();
    loop {
        events.extend(game.advance(1.0 / options.fps, &mut playback));
        let is_cut_short = options.until.is_some_and(|until| game.view.time + ROUNDING >= until);
        let is_over = is_cut_short || !playback.has_more(&game.sim, &mut game.view.aim);
        if is_over {
            // A last step of no length may have turned the camera.
            game.advance(0.0, &mut playback);
        }
        if options.trace || is_over {
            writeln!(output, "{}", serde_json::to_string(&State::new(&game, &events))?)?;
            events.clear();
        }
        if is_over {
            break;
        }
    }
    output.flush()?;

    if let Some(path) = &options.shot {
        Screenshot::draw(game.view.static_scene(), &game.view.frame(&game.sim), options.size, &options.quality, None)?
            .save_png(path)?;
    }
    playback.failure().map_or(Ok(()), |report| Err(report.into()))
}
