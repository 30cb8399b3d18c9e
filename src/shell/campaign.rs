//! The run of built-in levels: entering them, and keeping the player's progress.

use std::sync::{Arc, LazyLock};

use super::results::{format_time, seconds_played};
use crate::game::Game;
use crate::level::{BUILT_IN, Kind, Level, Source};
use crate::sim::Sim;
use crate::store::{LevelRecord, SaveData, Stored};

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

pub struct Campaign {
    pub save: Stored<SaveData>,
    /// False for a level that is played by itself, which leaves the save alone.
    is_active: bool,
    /// The built-in level that is being played.
    level: Option<usize>,
}

impl Campaign {
    pub fn new(save: Stored<SaveData>, is_active: bool) -> Self {
        Self { save, is_active, level: None }
    }

    pub fn is_active(&self) -> bool {
        self.is_active
    }

    /// Nothing that is played from now on is saved.
    pub fn deactivate(&mut self) {
        (self.is_active, self.level) = (false, None);
    }

    pub fn is_last_level(&self) -> bool {
        self.level.is_some_and(|index| index + 1 == STORY_LENGTH)
    }

    pub fn next_level(&self) -> Option<usize> {
        self.level.map(|index| index + 1).filter(|&next| next < STORY_LENGTH)
    }

    /// Where "Continue" goes, if the story has been begun.
    pub fn level_to_continue(&self) -> Option<usize> {
        BUILT_IN.iter().position(|&(name, _)| Some(name) == self.save.value.current.as_deref())
    }

    pub fn record(&self, index: usize) -> Option<&LevelRecord> {
        self.save.value.levels.get(BUILT_IN[index].0)
    }

    fn record_mut(&mut self, index: usize) -> &mut LevelRecord {
        self.save.value.levels.entry(BUILT_IN[index].0.into()).or_default()
    }

    /// Gives the game that runs behind the title screen.
    pub fn enter_title(&mut self) -> Game {
        self.level = None;
        Game::new(built_in(0))
    }

    /// Gives a built-in level, from where it was left if it was.
    pub fn enter_level(&mut self, index: usize) -> Game {
        self.level = Some(index);
        let underway = self.record(index).and_then(|record| record.underway.as_ref());
        underway.map_or_else(|| Game::new(built_in(index)), |snapshot| Sim::resume(built_in(index), snapshot).into())
    }

    pub fn save_progress(&mut self, sim: &Sim) {
        let Some(index) = self.level else { return };
        let record = self.record_mut(index);
        record.sparks = record.sparks.max(sim.pickups);
        record.underway = (!sim.finished).then(|| sim.capture());
        if index < STORY_LENGTH {
            let current = if sim.finished { self.next_level() } else { Some(index) };
            self.save.value.current = current.map(|index| BUILT_IN[index].0.into());
        }
        self.save.write();
    }

    /// Saves a level that has just been finished, and gives the best time from before.
    pub fn finish_level(&mut self, sim: &Sim) -> Option<f32> {
        let (record, seconds) = (self.record_mut(self.level?), seconds_played(sim));
        let before = record.best_seconds;
        record.best_seconds = Some(before.map_or(seconds, |best| best.min(seconds)));
        self.save_progress(sim);
        before
    }

    pub fn ending_notes(&self) -> Vec<String> {
        let records = || (0..STORY_LENGTH).map(|index| self.record(index));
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
        notes.extend(seconds.map(|seconds| format!("Best times together  {}", format_time(seconds))));
        notes
    }
}
