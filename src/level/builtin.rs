//! The levels and kits inside the binary.

use std::path::Path;

use super::assets::resolve_path;
use super::settings::NextLevel;
use super::validate::unknown;
use super::{Level, Report, Source};

macro_rules! embed {
    ($folder:literal, $prefix:literal: $($name:literal),*) => {
        &[$((concat!($prefix, $name), include_str!(concat!("../../", $folder, "/", $name, ".toml")))),*]
    };
}

/// Names and texts: the story's levels in order, and then the gallery.
pub const BUILT_IN: &[(&str, &str)] =
    embed!["levels", "": "cloisters", "aqueducts", "planes", "lenses", "tower", "gallery"];

/// Names, as `include` takes them, and texts. Each kit is also a level that shows its prefabs.
pub const KITS: &[(&str, &str)] = embed!["kits", "inkfall:": "garden", "stonework", "machines", "traps"];
const KIT_PREFIX: &str = "inkfall:";

/// What `inkfall new` writes.
pub const TEMPLATE: &str = include_str!("../../assets/new-level.toml");

/// The kit of that name, or None if it is the name of a file.
pub(super) fn kit(name: &str) -> Option<Result<Source, String>> {
    let found = KITS.iter().find(|(kit, _)| *kit == name).map(|&(name, text)| Source::new(name, text));
    name.starts_with(KIT_PREFIX).then(|| found.ok_or_else(|| unknown("kit", name, KITS.iter().map(|(kit, _)| *kit))))
}

/// What to add to the error about a missing file, if a kit has its name.
pub(super) fn kit_hint(file: &str) -> String {
    let name = format!("{KIT_PREFIX}{}", file.trim_end_matches(".toml"));
    if let Some(Ok(_)) = kit(&name) { format!(". For the built-in kit, write `{name}`") } else { String::new() }
}

/// The kit that has a prefab of this name.
pub(super) fn kit_with(prefab: &str) -> Option<&'static str> {
    let line = format!("name = \"{prefab}\"");
    let has_it = |text: &str| text.split("[[prefab]]").skip(1).any(|table| table.trim_start().starts_with(&line));
    KITS.iter().find(|(_, text)| has_it(text)).map(|(name, _)| *name)
}

/// The level file at `path`, or else the built-in level or kit of that name.
pub fn find(path: &Path) -> Result<Source, Report> {
    if let Some(kit) = path.to_str().and_then(kit) {
        return kit.map_err(Report::plain);
    }
    if !path.is_file()
        && let Some((_, text)) = BUILT_IN.iter().find(|(name, _)| path == Path::new(name))
    {
        return Ok(Source::new(path, *text));
    }
    if !path.exists() {
        let names: Vec<&str> = BUILT_IN.iter().map(|(name, _)| *name).collect();
        return Err(Report::plain(format!(
            "no such file or built-in level: {}. The built-in levels are {}",
            path.display(),
            names.join(", ")
        )));
    }
    Source::read(path)
}

impl Level {
    /// As in [`find`], a file wins over a built-in level of its name.
    pub fn next(&self) -> Option<NextLevel> {
        let name = self.settings.next.as_deref()?;
        let path = resolve_path(&self.source.path, name);
        let built_in = BUILT_IN.iter().position(|(own, _)| *own == name).filter(|_| !path.is_file());
        Some(built_in.map_or(NextLevel::At(path), NextLevel::BuiltIn))
    }
}
