//! What the Levels menu shows of the levels in the player's own folder.

use std::collections::HashMap;
use std::path::PathBuf;

use super::campaign::sparks_in;
use crate::level::assets::Assets;
use crate::level::{Level, Source};
use crate::store::LevelFolder;

pub struct UserLevel {
    pub path: PathBuf,
    /// Of its record in the save.
    pub key: String,
    pub title: String,
    pub author: String,
    /// None if it does not load.
    pub sparks: Option<u32>,
}

/// Sorted by title. Levels that share one are told apart by their files.
pub fn list(folder: &LevelFolder) -> Vec<UserLevel> {
    let mut levels: Vec<UserLevel> = folder.files().into_iter().filter_map(|path| describe(folder, path)).collect();
    let mut uses: HashMap<(String, String), u32> = HashMap::new();
    for level in &levels {
        *uses.entry((level.title.clone(), level.author.clone())).or_default() += 1;
    }
    for level in &mut levels {
        if uses[&(level.title.clone(), level.author.clone())] > 1 {
            level.title += &format!(" ({})", level.key.split_once('/').unwrap_or_default().1);
        }
    }
    levels.sort_by_cached_key(|level| (level.title.to_lowercase(), level.key.clone()));
    levels
}

/// None for a file that is no level at all, such as a kit or a recording.
fn describe(folder: &LevelFolder, path: PathBuf) -> Option<UserLevel> {
    let source = Source::read(&path).ok();
    let has_player = |line: &str| line.trim_start_matches([' ', '\t', '[']).starts_with("player");
    let may_be_level =
        source.as_ref().is_none_or(|source| source.text.lines().any(has_player) && !source.is_parts_file());
    let level = source.and_then(|source| Level::parse_with(source, &mut Assets::dry_run()).ok());
    let name = level.as_ref().map(|level| level.settings.name.clone()).filter(|name| !name.trim().is_empty());
    (level.is_some() || may_be_level).then_some(UserLevel {
        key: folder.key_of(&path)?,
        title: name.unwrap_or(path.file_stem()?.to_string_lossy().into()),
        author: level.as_ref().map(|level| level.settings.author.clone()).unwrap_or_default(),
        sparks: level.as_ref().map(sparks_in),
        path,
    })
}
