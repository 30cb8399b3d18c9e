//! What the results screen says, and when it opens.

use crate::sim::objects::pickup;
use crate::sim::{DT, Sim};

/// Seconds from the goal to the results.
const DELAY: f32 = 0.9;

#[derive(Default)]
pub struct Results {
    pub lines: Vec<String>,
    opens_in: Option<f32>,
}

impl Results {
    /// For a level that has just been finished. `best` is the best time before this one.
    pub fn new(sim: &Sim, sparks_in_level: u32, best: Option<f32>) -> Self {
        let seconds = seconds_played(sim);
        let comparison = match best {
            Some(best) if best <= seconds => format!("   (best {})", format_time(best)),
            Some(_) => "   A new best!".into(),
            None => String::new(),
        };
        let found = pickup::count_found(sim);
        let praise = if found == sparks_in_level && found > 0 { "   Every one!" } else { "" };
        let lines = [
            [sim.level.settings.name.as_str(), &byline(&sim.level.settings.author)].join(" ").trim().into(),
            if sparks_in_level > 0 { format!("Sparks  {found} of {sparks_in_level}{praise}") } else { String::new() },
            format!("Time  {}{comparison}", format_time(seconds)),
        ];
        Self { lines: lines.into_iter().filter(|line| !line.is_empty()).collect(), opens_in: Some(DELAY) }
    }

    /// Gives true once, when the screen should open.
    pub fn count_down(&mut self, dt: f32) -> bool {
        self.opens_in = self.opens_in.map(|left| left - dt);
        self.opens_in.take_if(|left| *left <= 0.0).is_some()
    }
}

/// Empty if the level names no author.
pub fn byline(author: &str) -> String {
    if author.trim().is_empty() { String::new() } else { format!("by {}", author.trim()) }
}

pub fn seconds_played(sim: &Sim) -> f32 {
    sim.tick as f32 * DT
}

/// Minutes, seconds and tenths.
pub fn format_time(seconds: f32) -> String {
    let tenths = (seconds * 10.0) as u32;
    format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10)
}
