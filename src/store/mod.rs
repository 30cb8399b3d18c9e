//! The player's settings and progress.

mod file;
mod migrate;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use directories::ProjectDirs;
use serde::{Deserialize, Serialize};

use self::file::Versioned;
pub use self::file::{BackgroundWriter, Stored, ensure_writable, write_atomically};
use crate::audio::Volumes;
use crate::input;
use crate::scene::Quality;
use crate::sim::save::Snapshot;

const SETTINGS_FILE: &str = "settings.toml";
const SAVE_FILE: &str = "save.toml";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub fullscreen: bool,
    pub vsync: bool,
    /// None leaves it to the game.
    pub quality: Option<Quality>,
    /// Share of the window's width and height that the world is drawn at.
    pub render_scale: f32,
    /// Degrees. A level that sets its own is widened or narrowed by as much.
    pub fov: f32,
    /// Scales the water distortion and the camera's own motion, from 1 down to none.
    pub motion: f32,
    pub volumes: Volumes,
    pub controls: input::ControlSettings,
}

impl Versioned for Settings {
    const MIGRATIONS: &[fn(&mut toml::Table)] = &[];
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            fullscreen: false,
            vsync: true,
            quality: None,
            render_scale: 1.0,
            fov: 60.0,
            motion: 1.0,
            volumes: Volumes::default(),
            controls: input::ControlSettings::default(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SaveData {
    /// The level that "Continue" goes to.
    pub current: Option<String>,
    pub levels: BTreeMap<String, LevelRecord>,
}

impl Versioned for SaveData {
    const MIGRATIONS: &[fn(&mut toml::Table)] = &[migrate::save_1_to_2];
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

/// The default keeps nothing, which is what tests and tools want.
#[derive(Default)]
pub struct Store {
    pub settings: Stored<Settings>,
    pub save: Stored<SaveData>,
}

impl Store {
    pub fn open(config_folder: &Path, data_folder: &Path) -> Self {
        Self {
            settings: Stored::open(config_folder.join(SETTINGS_FILE)),
            save: Stored::open(data_folder.join(SAVE_FILE)),
        }
    }

    /// In the platform's usual folders.
    pub fn of_player() -> Self {
        folders().map(|folders| Self::open(folders.config_dir(), folders.data_dir())).unwrap_or_default()
    }

    /// Never opens the save file.
    pub fn of_player_without_progress() -> Self {
        let settings = folders().map(|folders| Stored::open(folders.config_dir().join(SETTINGS_FILE)));
        Self { settings: settings.unwrap_or_default(), ..Self::default() }
    }
}

fn folders() -> Option<ProjectDirs> {
    let folders = ProjectDirs::from("", "", "Inkfall");
    if folders.is_none() {
        eprintln!("warning: there is no home folder, so nothing will be saved");
    }
    folders
}
