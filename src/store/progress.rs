//! What the save file holds: a record for each level.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::file::{self, Versioned};
use super::migrate;
use crate::level::Level;
use crate::sim::Sim;
use crate::sim::objects::pickup;
use crate::sim::save::Snapshot;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SaveData {
    /// The level that "Continue" goes to.
    pub current: Option<String>,
    pub levels: BTreeMap<String, LevelRecord>,
}

impl Versioned for SaveData {
    const MIGRATIONS: &[fn(&mut toml::Table)] = &[migrate::save_1_to_2];

    fn merge(self, base: &Self, mut theirs: Self) -> Self {
        for (key, mine) in self.levels {
            let base = base.levels.get(&key).cloned().unwrap_or_default();
            let other = theirs.levels.remove(&key).unwrap_or_else(|| base.clone());
            theirs.levels.insert(key, merge_with(mine, &base, other, |mine, other| mine.merge(&base, other)));
        }
        Self { current: merge_with(self.current, &base.current, theirs.current, |mine, _| mine), ..theirs }
    }
}

/// Whichever side has changed from `base`, or what `both` makes of the two.
pub(super) fn merge_with<T: PartialEq>(mine: T, base: &T, theirs: T, both: impl FnOnce(T, T) -> T) -> T {
    match (mine == *base, theirs == *base) {
        (true, _) => theirs,
        (_, true) => mine,
        _ => both(mine, theirs),
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LevelRecord {
    /// How many sparks have been found. It may exceed `found`, since version 1 kept only a count.
    pub sparks: u32,
    /// The id of every spark that any run has gathered.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub found: BTreeSet<String>,
    /// None until the level has been finished.
    pub best_seconds: Option<f32>,
    /// A run that was left part-way.
    pub underway: Option<Snapshot>,
}

impl LevelRecord {
    /// The level from where it was left, if it was, with ghosts of the sparks found before. If the level has changed
    /// so that some of that no longer fits, it is dropped, and the message says what it was.
    pub fn resume(&mut self, level: Arc<Level>) -> (Sim, Option<String>) {
        let mut snapshot = self.underway.clone().unwrap_or_default();
        snapshot.add_ghosts(&self.found);
        let sim = Sim::resume(level, &snapshot);
        let (before, kept) = (self.found.len(), pickup::found(&sim));
        self.found.retain(|id| kept.contains(id));
        self.sparks = self.sparks.saturating_sub((before - self.found.len()) as u32);
        let lost = snapshot.missing_from(&sim.capture());
        (sim, lost.map(|lost| format!("This level has changed since it was saved.\nCould not keep: {lost}")))
    }

    /// Takes in the state of a run.
    pub fn update(&mut self, sim: &Sim) {
        self.add_found(pickup::found(sim));
        self.underway = (!sim.finished).then(|| sim.capture());
    }

    fn add_found(&mut self, found: BTreeSet<String>) {
        self.found.extend(found);
        self.sparks = self.sparks.max(self.found.len() as u32);
    }

    /// For when two copies of the game have both played the level.
    fn merge(mut self, base: &Self, theirs: Self) -> Self {
        self.add_found(&theirs.found - &base.found);
        let runs = |mine: Option<Snapshot>, theirs| mine.into_iter().chain(theirs).reduce(Snapshot::merge);
        Self {
            best_seconds: self.best_seconds.into_iter().chain(theirs.best_seconds).reduce(f32::min),
            underway: merge_with(self.underway, &base.underway, theirs.underway, runs),
            ..self
        }
    }
}

/// Resumes a level from any save file, which is only read. Since that may be from another machine, a level's record
/// is the one that its path ends with, or else the one with its file's name, with or without the extension.
pub fn resume_from(save: &Path, mut level: Level) -> Result<(Sim, Option<String>)> {
    let SaveData { mut levels, .. } = file::read(save)?;
    let path = std::path::absolute(&level.source.path)?;
    let find = |test: &dyn Fn(&Path) -> bool| levels.keys().find(|key| test(key.as_ref())).cloned();
    let key = find(&|key| path.ends_with(key))
        .or_else(|| find(&|key| key.file_name() == path.file_name()))
        .or_else(|| find(&|key| Some(key.as_os_str()) == path.file_stem()));
    let Some((key, mut record)) = key.and_then(|key| levels.remove_entry(&key)) else {
        let others = levels.into_keys().reduce(|all, key| format!("{all}, {key}")).unwrap_or("none".into());
        bail!("{} has no progress in {}. Its levels: {others}", save.display(), level.source.path.display());
    };
    migrate::name_objects(&key, &mut level);
    Ok(record.resume(level.into()))
}
