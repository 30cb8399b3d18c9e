//! `inkfall bench`: times frames off screen, through the same code and picture as play.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, anyhow};
use glam::UVec2;
use serde_json::json;

use super::shot::QualityOption;
use super::{load, parse_size};
use crate::game::{Command, Game, InputSource};
use crate::level::Source;
use crate::render::{Gpu, GpuTimer, Offscreen, Renderer, Stats};
use crate::script::Playback;
use crate::sim::TICK_RATE;

/// Timestamps slow a frame down, so passes are timed in this many extra frames at the end.
const FRAMES_FOR_PASSES: u32 = 8;

#[derive(clap::Args)]
pub struct Options {
    /// A level file, or the name of a built-in level
    level: PathBuf,
    /// The camera circles the robot once in this many frames
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: u32,
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = parse_size)]
    size: UVec2,
    #[command(flatten)]
    quality: QualityOption,
    /// Texels along each side of the shadow maps [default: 2048 at standard, 4096 at high]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=16_384))]
    shadow_map: Option<u32>,
    /// Spread the frames evenly along this script, in place of circling
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
}

/// Milliseconds, summed by what they were spent on.
struct Timings {
    last: Instant,
    totals: BTreeMap<&'static str, f64>,
}

impl Timings {
    fn new() -> Self {
        Self { last: Instant::now(), totals: BTreeMap::new() }
    }

    fn lap(&mut self, name: &'static str) {
        *self.totals.entry(name).or_default() += self.last.elapsed().as_secs_f64() * 1000.0;
        self.last = Instant::now();
    }

    fn per_frame(&self, frames: u32) -> BTreeMap<&'static str, f64> {
        self.totals.iter().map(|(name, total)| (*name, rounded(total / f64::from(frames)))).collect()
    }
}

struct Bench {
    game: Game,
    input_source: Box<dyn InputSource>,
    ticks_per_frame: f64,
    /// Degrees.
    turn_per_frame: f32,
    gpu: Gpu,
    renderer: Renderer,
    target: Offscreen,
    size: UVec2,
    timings: Timings,
}

impl Bench {
    fn new(options: &Options) -> Result<Self> {
        let start_graphics = || -> Result<(Gpu, Renderer)> {
            let gpu = Gpu::headless()?;
            let renderer = options.quality.renderer(&gpu, options.shadow_map);
            Ok((gpu, renderer))
        };
        let (game, graphics) = std::thread::scope(|scope| {
            let graphics = scope.spawn(start_graphics);
            (load(&options.level).map(Game::new), graphics.join().map_err(|_| anyhow!("the graphics driver failed")))
        });
        let (game, (gpu, renderer)) = (game?, graphics??);
        let (input_source, ticks_per_frame, turn_per_frame): (Box<dyn InputSource>, f64, f32) = match &options.script {
            Some(path) => {
                let script = Source::read(path)?;
                let ticks = length_in_ticks(&game, Playback::parse(script.clone())?)?;
                (Box::new(Playback::parse(script)?), ticks as f64 / f64::from(options.frames), 0.0)
            }
            None => (Box::new(Command::default()), 1.0, 360.0 / options.frames as f32),
        };
        let target = Offscreen::new(&gpu, options.size, Offscreen::FORMAT)?;
        Ok(Self {
            game,
            input_source,
            ticks_per_frame,
            turn_per_frame,
            gpu,
            renderer,
            target,
            size: options.size,
            timings: Timings::new(),
        })
    }

    fn play(&mut self) {
        self.game.view.aim.yaw += self.turn_per_frame;
        // In parts, since the game cuts a long frame short.
        let parts = self.ticks_per_frame.ceil();
        let seconds = self.ticks_per_frame / parts / f64::from(TICK_RATE);
        for _ in 0..parts as u32 {
            self.game.advance_profiled(seconds, &mut *self.input_source, &mut |name| self.timings.lap(name));
        }
    }

    fn draw(&mut self) -> Stats {
        let frame = self.game.view.frame(&self.game.sim);
        self.timings.lap("scene");
        let stats = self.renderer.draw(self.game.view.static_scene(), &frame, self.size, &self.target.view);
        self.timings.lap("encode and submit");
        stats
    }

    /// Waits for a submission, or for all, and gives the moment at which it was done.
    fn wait(&mut self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<Instant> {
        self.gpu.device.poll(wgpu::PollType::Wait { submission_index, timeout: None })?;
        self.timings.lap("waiting for the GPU");
        Ok(Instant::now())
    }

    fn time_passes(&mut self) -> Result<BTreeMap<&'static str, f64>> {
        let mut passes = Timings::new();
        self.renderer.timer = GpuTimer::new(&self.gpu);
        for _ in 0..FRAMES_FOR_PASSES {
            self.game.view.aim.yaw += 360.0 / FRAMES_FOR_PASSES as f32;
            self.game.advance(0.25, &mut Command::default());
            self.draw();
            let Some(timer) = &mut self.renderer.timer else { break };
            for (name, time) in timer.read(&self.gpu)? {
                *passes.totals.entry(name).or_default() += time;
            }
        }
        Ok(passes.per_frame(FRAMES_FOR_PASSES))
    }
}

pub fn run(options: Options, started: Instant) -> Result<()> {
    let mut bench = Bench::new(&options)?;
    bench.draw();
    let mut completions = vec![bench.wait(None)?];
    bench.timings = Timings::new();

    // As in a window, the CPU works on one frame while the GPU draws the one before.
    let (mut in_flight, mut draw_calls, mut uploaded) = (None, 0, 0);
    for _ in 0..options.frames {
        bench.play();
        let stats = bench.draw();
        (draw_calls, uploaded) = (draw_calls + u64::from(stats.draw_calls), uploaded + stats.uploaded_bytes);
        if let Some(before) = std::mem::replace(&mut in_flight, bench.renderer.last_submission.clone()) {
            completions.push(bench.wait(Some(before))?);
        }
    }
    completions.push(bench.wait(None)?);

    let milliseconds = |from: Instant, to: Instant| rounded((to - from).as_secs_f64() * 1000.0);
    let mut times: Vec<f64> = completions.windows(2).map(|pair| milliseconds(pair[0], pair[1])).collect();
    times.sort_by(f64::total_cmp);
    let rank = |share: f64| times[(share * times.len() as f64).ceil() as usize - 1];
    let adapter = bench.gpu.adapter.get_info();
    let figures = json!({
        "frames": options.frames,
        "ticks": bench.game.sim.tick,
        "frame_ms_p50": rank(0.5),
        "frame_ms_p99": rank(0.99),
        "frame_ms_max": rank(1.0),
        "first_frame_ms": milliseconds(started, completions[0]),
        "peak_rss_mb": peak_memory(),
        "draw_calls": draw_calls / u64::from(options.frames),
        "uploaded_bytes": uploaded / u64::from(options.frames),
        "system_ms": bench.timings.per_frame(options.frames),
        "pass_ms": bench.time_passes()?,
        "quality": options.quality.on(&bench.gpu),
        "adapter": format!("{} ({})", adapter.name, adapter.backend),
    });
    super::print_data(figures)
}

fn length_in_ticks(game: &Game, mut script: Playback) -> Result<u64> {
    let mut dry_run = Game::new(game.sim.level.clone());
    while script.has_more(&dry_run.sim, &mut dry_run.view.aim) {
        dry_run.advance(0.25, &mut script);
    }
    script.failure().map_or(Ok(dry_run.sim.tick), |report| Err(report.into()))
}

fn rounded(milliseconds: f64) -> f64 {
    (milliseconds * 1000.0).round() / 1000.0
}

/// In MiB. Only Linux says.
fn peak_memory() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes: f64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some((kibibytes / 1024.0).round())
}
