//! The player's settings and progress.

mod atomic;
mod drafts;
mod file;
mod level_folder;
mod migrate;
mod progress;
#[cfg(test)]
mod tests;
mod writer;

use std::path::Path;

use directories::ProjectDirs;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

pub use self::atomic::{remove_strays, write_atomically};
pub use self::drafts::{Draft, Drafts};
pub use self::file::Stored;
use self::file::Versioned;
pub use self::level_folder::{LevelFolder, is_toml};
use self::progress::merge_with;
pub use self::progress::{LevelRecord, SaveData, resume_from};
pub use self::writer::BackgroundWriter;
use crate::audio::Volumes;
use crate::input;
use crate::scene::Quality;

const SETTINGS_FILE: &str = "settings.toml";
const SAVE_FILE: &str = "save.toml";
const LEVEL_FOLDER: &str = "levels";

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
    const MIGRATIONS: &[fn(&mut Table)] = &[];

    fn merge(self, base: &Self, theirs: Self) -> Self {
        let [Ok(mine), Ok(base), Ok(theirs)] = [&self, base, &theirs].map(Value::try_from) else { return self };
        merge_keys(Some(mine), Some(&base), Some(theirs)).and_then(|merged| merged.try_into().ok()).unwrap_or(self)
    }
}

/// Each setting from the side that has changed it. The bindings go as one, or two actions could share a key.
fn merge_keys(mine: Option<Value>, base: Option<&Value>, theirs: Option<Value>) -> Option<Value> {
    merge_with(mine, &base.cloned(), theirs, |mine, theirs| match (&mine, &theirs) {
        (Some(Value::Table(own)), Some(Value::Table(other))) => {
            let merged = own.keys().chain(other.keys()).filter_map(|key| {
                let (own, base, other) = (own.get(key).cloned(), base?.get(key), other.get(key).cloned());
                let merged = match key.as_str() {
                    "bindings" => merge_with(own, &base.cloned(), other, |own, _| own),
                    _ => merge_keys(own, base, other),
                };
                Some((key.clone(), merged?))
            });
            Some(Value::Table(merged.collect()))
        }
        _ => mine,
    })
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

/// The default keeps nothing, which is what tests and tools want.
#[derive(Default)]
pub struct Store {
    pub settings: Stored<Settings>,
    pub save: Stored<SaveData>,
    pub level_folder: LevelFolder,
}

impl Store {
    pub fn open(config_folder: &Path, data_folder: &Path) -> Self {
        Self {
            settings: Stored::open(config_folder.join(SETTINGS_FILE)),
            save: Stored::open(data_folder.join(SAVE_FILE)),
            level_folder: LevelFolder(Some(data_folder.join(LEVEL_FOLDER))),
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

impl Drafts {
    pub fn of_player() -> Self {
        let own = ProjectDirs::from("", "", "Inkfall").map(|folders| folders.data_dir().join("unsaved"));
        Self(own.into_iter().chain([std::env::temp_dir().join("inkfall-unsaved")]).collect())
    }
}

fn folders() -> Option<ProjectDirs> {
    let folders = ProjectDirs::from("", "", "Inkfall");
    if folders.is_none() {
        eprintln!("warning: there is no home folder, so nothing will be saved");
    }
    folders
}
