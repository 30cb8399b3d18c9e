//! `inkfall bench`: times frames off screen, through the same code and picture as play.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use glam::UVec2;
use serde_json::json;

use super::{load, parse_size};
use crate::game::{Command, Game};
use crate::render::{DEFAULT_SHADOW_MAP, Gpu, Offscreen, Renderer, Shaders};
use crate::sim::DT;

#[derive(clap::Args)]
pub struct Options {
    /// A level file, or the name of a built-in level
    level: PathBuf,
    /// The camera circles the robot once in this many frames
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: u32,
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    size: UVec2,
    /// Texels along each side of the shadow maps
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SHADOW_MAP, value_parser = clap::value_parser!(u32).range(1..=16_384))]
    shadow_map: u32,
}

pub fn run(options: Options, started: Instant) -> Result<()> {
    let mut game = Game::new(load(&options.level)?);
    let gpu = Gpu::headless()?;
    let target = Offscreen::new(&gpu, options.size, Offscreen::FORMAT)?;
    let mut renderer = Renderer::new(&gpu, &Shaders::embedded(), Offscreen::FORMAT, options.shadow_map);
    let mut completions: Vec<f64> = Vec::new();
    for _ in 0..=options.frames {
        game.advance(DT.into(), &mut Command::default());
        renderer.draw(game.view.stage(), &game.view.frame(&game.sim), options.size, &target.view);
        gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        completions.push(started.elapsed().as_secs_f64() * 1000.0);
        game.view.aim.yaw += 360.0 / options.frames as f32;
    }
    let mut frames: Vec<f64> = completions.windows(2).map(|pair| pair[1] - pair[0]).collect();
    frames.sort_by(f64::total_cmp);
    let rank = |share: f64| frames[(share * frames.len() as f64).ceil() as usize - 1];
    println!(
        "{}",
        json!({ "frames": options.frames, "frame_ms_p50": rank(0.5), "frame_ms_p99": rank(0.99), "first_frame_ms": completions[0] })
    );
    Ok(())
}
