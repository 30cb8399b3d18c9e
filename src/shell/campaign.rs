//! The story's run of levels, and the player's progress in those and in their own.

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
    /// The key of the record that is being kept: a built-in level's name, or a key from the level folder.
    key: Option<String>,
    /// What a level that has changed could not keep of its record.
    loss: Option<String>,
}

impl Campaign {
    pub fn new(save: Stored<SaveData>, is_active: bool) -> Self {
        Self { save, is_active, key: None, loss: None }
    }

    pub fn is_active(&self) -> bool {
        self.is_active
    }

    pub fn is_keeping_record(&self) -> bool {
        self.key.is_some()
    }

    /// Nothing is saved from now on, until a level is entered.
    pub fn leave_level(&mut self) {
        self.key = None;
    }

    /// Which of the story's levels is being played, if any.
    fn story_index(&self) -> Option<usize> {
        BUILT_IN[..STORY_LENGTH].iter().position(|&(name, _)| Some(name) == self.key.as_deref())
    }

    pub fn is_last_level(&self) -> bool {
        self.story_index().is_some_and(|index| index + 1 == STORY_LENGTH)
    }

    pub fn next_level(&self) -> Option<usize> {
        self.story_index().map(|index| index + 1).filter(|&next| next < STORY_LENGTH)
    }

    /// Where "Continue" goes, if the story has been begun.
    pub fn level_to_continue(&self) -> Option<usize> {
        BUILT_IN.iter().position(|&(name, _)| Some(name) == self.save.value.current.as_deref())
    }

    pub fn record(&self, key: &str) -> Option<&LevelRecord> {
        self.save.value.levels.get(key)
    }

    fn current_record(&mut self) -> Option<&mut LevelRecord> {
        Some(self.save.value.levels.entry(self.key.clone()?).or_default())
    }

    /// Gives the game that runs behind the title screen.
    pub fn enter_title(&mut self) -> Game {
        self.leave_level();
        self.save.refresh();
        Game::new(built_in(0))
    }

    /// Gives the level whose record has this key, from where it was left if it was.
    pub fn enter(&mut self, level: Arc<Level>, key: &str) -> Game {
        self.key = self.is_active.then(|| key.into());
        self.save.refresh();
        self.resume(level)
    }

    /// Gives the level that is being played, from its start.
    pub fn restart(&mut self, level: Arc<Level>) -> Game {
        self.save.refresh();
        self.current_record().into_iter().for_each(|record| record.underway = None);
        self.resume(level)
    }

    fn resume(&mut self, level: Arc<Level>) -> Game {
        let Some(record) = self.current_record() else { return Game::new(level) };
        let (sim, loss) = record.resume(level);
        self.loss = loss;
        sim.into()
    }

    /// Something that the player should be told, once.
    pub fn take_warning(&mut self) -> Option<String> {
        self.loss.take().or_else(|| self.save.take_warning())
    }

    pub fn save_progress(&mut self, sim: &Sim) {
        let Some(record) = self.current_record() else { return };
        record.update(sim);
        if let Some(index) = self.story_index() {
            let current = if sim.finished { self.next_level() } else { Some(index) };
            self.save.value.current = current.map(|index| BUILT_IN[index].0.into());
        }
        self.save.write();
    }

    /// Saves a level that has just been finished, and gives the best time from before.
    pub fn finish_level(&mut self, sim: &Sim) -> Option<f32> {
        let (record, seconds) = (self.current_record()?, seconds_played(sim));
        let before = record.best_seconds;
        record.best_seconds = Some(before.map_or(seconds, |best| best.min(seconds)));
        self.save_progress(sim);
        before
    }

    pub fn ending_notes(&self) -> Vec<String> {
        let records = || (0..STORY_LENGTH).map(|index| self.record(BUILT_IN[index].0));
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
