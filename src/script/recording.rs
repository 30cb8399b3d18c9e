//! Writes down what an input source does, tick by tick, as a script that does the same.

use glam::Vec2;

use super::LONGEST_STEP;
use crate::game::{Command, InputSource};
use crate::sim::{Event, Sim, TICK_RATE};
use crate::view::camera::Aim;

#[derive(Default)]
pub struct Recording {
    runs: Vec<(Command, Aim, u32)>,
}

/// An input source whose commands go into a recording on their way to the game.
pub struct Recorded<'a>(pub &'a mut dyn InputSource, pub &'a mut Recording);

impl InputSource for Recorded<'_> {
    fn command(&mut self, sim: &Sim, aim: &mut Aim) -> Option<Command> {
        let mut command = self.0.command(sim, aim)?;
        // A script cannot say -0.0, and adding zero turns it into 0.0.
        (command.stick, aim.yaw) = (command.stick + 0.0, aim.yaw + 0.0);
        // What the assistance did is written down as if it were done by hand.
        let aim = Aim { pitch: aim.full_pitch(), tilt: 0.0, ..*aim };
        match self.1.runs.last_mut() {
            Some((last, last_aim, ticks))
                if (*last, *last_aim) == (command, aim) && !command.respawn && *ticks < LONGEST_STEP * TICK_RATE =>
            {
                *ticks += 1
            }
            _ => self.1.runs.push((command, aim, 1)),
        }
        Some(command)
    }

    fn after_tick(&mut self, sim: &Sim, events: &[Event], aim: &mut Aim) {
        self.0.after_tick(sim, events, aim);
    }
}

impl Recording {
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Floats are written with just enough digits to be read back bit for bit.
    pub fn to_script(&self) -> String {
        let mut text = String::from("version = 1\nsteps = [\n");
        let mut before: Option<Aim> = None;
        // The running total is what is rounded, so the errors of many steps never add up to a tick.
        let milliseconds = |ticks: u64| ticks * 1000 / u64::from(TICK_RATE);
        let mut elapsed = 0;
        for &(command, aim, ticks) in &self.runs {
            let seconds = (milliseconds(elapsed + u64::from(ticks)) - milliseconds(elapsed)) as f64 / 1000.0;
            elapsed += u64::from(ticks);
            let changed = |now: f32, part: fn(Aim) -> f32| (before.map(part) != Some(now)).then(|| now.to_string());
            // With no `..`, so that a new action does not compile until it is recorded.
            #[deny(unused_variables)]
            let (Command { stick, jump, jet, respawn }, Aim { yaw, pitch, distance, tilt: _ }) = (command, aim);
            let keys = [
                ("move", (stick != Vec2::ZERO).then(|| stick.to_string())),
                ("jump", jump.then(|| "true".into())),
                ("jet", jet.then(|| "true".into())),
                ("respawn", respawn.then(|| "true".into())),
                ("yaw", changed(yaw, |aim| aim.yaw)),
                ("pitch", changed(pitch, |aim| aim.pitch)),
                ("distance", changed(distance, |aim| aim.distance)),
            ];
            let given: String =
                keys.into_iter().filter_map(|(key, value)| Some(format!(", {key} = {}", value?))).collect();
            text += &format!("  {{ seconds = {seconds}{given} }},\n");
            before = Some(aim);
        }
        text + "]\n"
    }
}
