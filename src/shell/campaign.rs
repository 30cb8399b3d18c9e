//! The run of built-in levels: entering them, and keeping the player's progress.

use std::sync::{Arc, LazyLock};

use super::{Shell, clock};
use crate::game::Game;
use crate::level::{BUILT_IN, Kind, Level, Source};
use crate::sim::{DT, Sim};

/// The last built-in level is the gallery, which stands outside the story.
const STORY_LENGTH: usize = BUILT_IN.len() - 1;

/// Each built-in level's title, and how many sparks it has.
pub static SUMMARIES: LazyLock<Vec<(String, u32)>> = LazyLock::new(|| {
    (0..BUILT_IN.len()).map(built_in).map(|level| (level.settings.name.clone(), sparks_in(&level))).collect()
});

pub fn built_in(index: usize) -> Arc<Level> {
    let (name, text) = BUILT_IN[index];
    Arc::new(Level::parse(Source::new(name, text)).expect("a test loads every built-in level"))
}

pub fn sparks_in(level: &Level) -> u32 {
    level.objects.iter().filter(|object| matches!(object.kind, Kind::Pickup(_))).count() as u32
}

impl Shell {
    pub(super) fn is_last_level(&self) -> bool {
        self.level_index.is_some_and(|index| index + 1 == STORY_LENGTH)
    }

    pub(super) fn next_level(&self) -> Option<usize> {
        self.level_index.map(|index| index + 1).filter(|&next| next < STORY_LENGTH)
    }

    pub(super) fn resumed(&self, index: usize) -> Game {
        let underway =
            self.store.progress.value.levels.get(BUILT_IN[index].0).and_then(|record| record.underway.as_ref());
        underway.map_or_else(|| Game::new(built_in(index)), |snapshot| Sim::resume(built_in(index), snapshot).into())
    }

    /// Does nothing for a level given on the command line.
    pub(super) fn save_progress(&mut self) {
        let Some(index) = self.level_index else { return };
        let (sim, onward) = (&self.game.sim, self.next_level());
        let progress = &mut self.store.progress.value;
        let record = progress.levels.entry(BUILT_IN[index].0.into()).or_default();
        record.sparks = record.sparks.max(sim.pickups);
        record.underway = (!sim.finished).then(|| sim.snapshot());
        if index < STORY_LENGTH {
            let current = if sim.finished { onward } else { Some(index) };
            progress.current = current.map(|index| BUILT_IN[index].0.into());
        }
        self.store.progress.save();
    }

    /// Notes the time, and words the results.
    pub(super) fn finish_level(&mut self) {
        let sim = &self.game.sim;
        let seconds = sim.tick as f32 * DT;
        let mut time = format!("Time  {}", clock(seconds));
        if let Some(index) = self.level_index {
            let best = &mut self.store.progress.value.levels.entry(BUILT_IN[index].0.into()).or_default().best_seconds;
            match *best {
                Some(before) if before <= seconds => time += &format!("   (best {})", clock(before)),
                Some(_) => time += "   A new best!",
                None => {}
            }
            *best = Some(best.map_or(seconds, |best| best.min(seconds)));
        }
        let praise = if sim.pickups == self.sparks_in_level && sim.pickups > 0 { "   Every one!" } else { "" };
        let sparks = format!("Sparks  {} of {}{praise}", sim.pickups, self.sparks_in_level);
        self.results =
            [sim.level.settings.name.clone(), sparks, time].into_iter().filter(|line| !line.is_empty()).collect();
    }

    pub(super) fn ending_notes(&self) -> Vec<String> {
        let records = || BUILT_IN[..STORY_LENGTH].iter().map(|(name, _)| self.store.progress.value.levels.get(*name));
        let sparks: u64 = records().flatten().map(|record| u64::from(record.sparks)).sum();
        let all: u32 = SUMMARIES[..STORY_LENGTH].iter().map(|(_, sparks)| sparks).sum();
        // None if a level was skipped.
        let seconds: Option<f32> = records().map(|record| record?.best_seconds).sum();
        let mut notes = vec![
            "Every fountain is flowing again.".into(),
            "One small robot has earned a rest.".into(),
            "Thank you for playing.".into(),
            String::new(),
            format!("Sparks  {sparks} of {all}"),
        ];
        notes.extend(seconds.map(|seconds| format!("Best times together  {}", clock(seconds))));
        notes
    }
}
