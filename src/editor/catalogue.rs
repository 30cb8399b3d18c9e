//! What a level can draw on beyond its own text: the kits' prefabs, and the files beside it.

use std::path::Path;
use std::sync::LazyLock;

use super::text::{self, Toml};
use crate::level::KITS;

/// A level may be kept in a home folder, which is too large to go through.
const MAX_ENTRIES: usize = 5000;

pub struct Kit {
    /// As `include` takes it.
    pub name: &'static str,
    /// Each one's name, and the comment beside that.
    pub prefabs: Vec<(String, &'static str)>,
}

pub static KIT_PREFABS: LazyLock<Vec<Kit>> = LazyLock::new(|| {
    let kit = |&(name, source): &(&'static str, &'static str)| {
        let toml = Toml::parse(source.to_owned()).unwrap_or_else(|_| text::empty());
        let prefabs = toml.get("prefab").into_iter().flat_map(text::items).filter_map(|prefab| {
            let name = prefab.get("name")?;
            let comment = source[name.span()?.end..].lines().next()?.trim_start_matches([' ', '#']);
            Some((name.as_str()?.to_owned(), comment))
        });
        Kit { name, prefabs: prefabs.collect() }
    };
    KITS.iter().map(kit).collect()
});

pub fn kit_with(prefab: &str) -> Option<&'static str> {
    KIT_PREFABS.iter().find(|kit| kit.prefabs.iter().any(|(name, _)| name == prefab)).map(|kit| kit.name)
}

/// The other files in a level's folder and in the folders directly inside it, sorted, as the level would spell them.
pub fn files_beside(level: &Path) -> Vec<String> {
    let names_in = |folder: &str| {
        let entries = std::fs::read_dir(level.with_file_name(".").join(folder)).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).filter(|name| !name.starts_with('.'))
    };
    let own = names_in(".").filter(|name| level.file_name() != Some(name.as_ref())).take(MAX_ENTRIES);
    let (folders, mut files): (Vec<String>, Vec<_>) = own.partition(|name| level.with_file_name(name).is_dir());
    let inner = folders.iter().flat_map(|folder| names_in(folder).map(move |name| format!("{folder}/{name}")));
    files.extend(inner.take(MAX_ENTRIES));
    files.sort();
    files
}
