//! Scripts: one format for tests, for routes through a level, and for recordings.

mod recording;

use glam::{Vec2, Vec3Swizzles};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

pub use self::recording::{Recorded, Recording};
use crate::game::{Command, InputSource};
use crate::level::schema::Rule;
use crate::level::validate::{ParsedToml, deserialize};
use crate::level::values::{Angle, Pair};
use crate::level::{Problem, Report, Source, foreign};
use crate::sim::character::TUNING;
use crate::sim::{DT, Event, Sim, TICK_RATE};
use crate::view::camera::Aim;
use crate::view::camera::assist::Assist;

/// Metres from its `to` at which a step has arrived.
const ARRIVAL: f32 = 0.15;
/// Seconds.
const LONGEST_STEP: u32 = 86_400;

#[derive(Deserialize, JsonSchema)]
struct ScriptFile {
    /// The version of the script format.
    #[schemars(range(min = 1, max = 1))]
    #[serde(rename = "version")]
    _version: Option<f32>,
    /// Lets the camera steer itself.
    #[serde(default)]
    follow: bool,
    #[schemars(with = "Vec<Step>")]
    steps: Vec<Spanned<Step>>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["seconds"]))]
struct Step {
    #[schemars(range(min = 0, max = LONGEST_STEP))]
    seconds: f64,
    #[serde(rename = "move")]
    #[schemars(with = "Pair")]
    stick: Option<Vec2>,
    #[schemars(with = "Pair")]
    to: Option<Vec2>,
    jump: bool,
    jet: bool,
    land: bool,
    respawn: bool,
    #[schemars(with = "Angle")]
    yaw: Option<f32>,
    #[schemars(range(min = -89, max = 89))]
    pitch: Option<f32>,
    #[schemars(range(min = 0.5, max = 100))]
    distance: Option<f32>,
}

/// Plays a script.
pub struct Playback {
    source: Source,
    steps: Vec<Spanned<Step>>,
    /// The step being played, and the ticks that it has had.
    index: usize,
    elapsed: u64,
    /// Ticks that rounding has owed to or taken from the steps so far, so that they add up.
    owed: f64,
    has_flown: bool,
    failure: Option<Problem>,
    /// With `follow = true`.
    assist: Option<Assist>,
}

impl Playback {
    pub fn parse(source: Source) -> Result<Self, Report> {
        let document = ParsedToml::parse(&source).validate(&Rule::of::<ScriptFile>(), &mut |_, _, _| Ok(()));
        let ScriptFile { steps, follow, .. } = document.and_then(deserialize).map_err(|problems| {
            foreign::explain(&source, foreign::SCRIPT).unwrap_or_else(|| source.report(problems))
        })?;
        let torn = steps.iter().filter(|step| step.get_ref().stick.is_some() && step.get_ref().to.is_some());
        let problems: Vec<Problem> =
            torn.map(|step| Problem::error(step.span(), "a step takes `move` or `to`, not both")).collect();
        if !problems.is_empty() {
            return Err(source.report(problems));
        }
        let assist = follow.then(Assist::default);
        Ok(Self { assist, source, steps, index: 0, elapsed: 0, owed: 0.0, has_flown: false, failure: None })
    }

    /// Why it stopped early, if it did.
    pub fn failure(&self) -> Option<Report> {
        self.failure.clone().map(|problem| self.source.report(vec![problem]))
    }

    /// Moves on past every step that has ended, and says whether any is left to play.
    pub fn has_more(&mut self, sim: &Sim, aim: &mut Aim) -> bool {
        let character = sim.player().character;
        while let Some(spanned) = self.steps.get(self.index).filter(|_| self.failure.is_none()) {
            let step = spanned.get_ref();
            if self.elapsed == 0 {
                *aim = Aim {
                    yaw: step.yaw.unwrap_or(aim.yaw),
                    pitch: step.pitch.unwrap_or(aim.pitch),
                    distance: step.distance.unwrap_or(aim.distance),
                    tilt: if step.pitch.is_some() { 0.0 } else { aim.tilt },
                };
            }
            self.has_flown |= self.elapsed > 0 && character.ground.is_none();
            let has_landed = self.has_flown && character.ground.is_some();
            let has_aim = step.to.is_some() || step.land;
            let is_met =
                step.to.is_none_or(|to| to.distance(character.feet.xz()) <= ARRIVAL) && (!step.land || has_landed);
            let exact = step.seconds * f64::from(TICK_RATE) + self.owed;
            // However short a step is, it is played, or a quick tap would be lost.
            let is_up = self.elapsed as f64 >= exact.round().max(if step.seconds > 0.0 { 1.0 } else { 0.0 });
            if !(is_up || has_aim && is_met) {
                return true;
            }
            if has_aim && !is_met {
                let what = if step.to.is_some() { "arrive" } else { "land" };
                let message = format!("this step did not {what} in time: the robot is at {:.2}", character.feet);
                self.failure = Some(Problem::error(spanned.span(), message));
            }
            self.owed = if has_aim { 0.0 } else { (exact - self.elapsed as f64).clamp(-0.5, 0.5) };
            (self.index, self.elapsed, self.has_flown) = (self.index + 1, 0, false);
        }
        false
    }
}

impl InputSource for Playback {
    fn command(&mut self, sim: &Sim, aim: &mut Aim) -> Option<Command> {
        if !self.has_more(sim, aim) {
            return None;
        }
        let step = self.steps[self.index].get_ref();
        let character = sim.player().character;
        let steered = step.to.map(|to| aim.to_stick(steer(sim, to, step.land)));
        // Letting go at the top of the jump costs no height, and lets the next step press anew.
        let is_spent = step.land && self.has_flown && character.own_velocity.y <= 0.0;
        let mut held = step.stick.unwrap_or_default();
        if let Some(assist) = &mut self.assist {
            if self.elapsed == 0 && step.yaw.is_some() {
                assist.release_course();
            }
            held = assist.hold_course(held, *aim, 0.0);
        }
        self.elapsed += 1;
        Some(Command {
            stick: steered.unwrap_or(held),
            jump: step.jump && !is_spent,
            jet: step.jet,
            respawn: step.respawn && self.elapsed == 1,
        })
    }

    fn after_tick(&mut self, sim: &Sim, events: &[Event], aim: &mut Aim) {
        if let Some(assist) = &mut self.assist {
            assist.after_tick(sim, events, aim, 1.0);
        }
    }
}

/// The direction to run in to get to `target`, allowing for currents and for the speed it has.
fn steer(sim: &Sim, target: Vec2, must_stop: bool) -> Vec2 {
    let character = sim.player().character;
    let (toward, distance) = (target - character.feet.xz()).normalize_and_length();
    let stopping_speed = (TUNING.acceleration * TUNING.air_control * distance).sqrt().min(distance / (2.0 * DT));
    let carried = (character.velocity - character.own_velocity).xz();
    let speed = if must_stop { stopping_speed } else { TUNING.run_speed + carried.dot(toward) };
    let legs = (toward * speed.max(1.0_f32.min(stopping_speed)) - carried).clamp_length_max(TUNING.run_speed);
    // Leaning against any sideways speed keeps it from circling the target.
    let sideways = character.velocity.xz().reject_from_normalized(toward);
    (legs - sideways) / TUNING.run_speed
}
