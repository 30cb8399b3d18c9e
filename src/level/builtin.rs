//! The levels inside the binary.

use std::path::Path;

use super::{Report, Source};

macro_rules! embed {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../levels/", $name, ".toml")))),*] };
}

/// Names and texts: the story's levels in order, and then the gallery.
pub const BUILT_IN: &[(&str, &str)] = embed!["cloisters", "aqueducts", "planes", "lenses", "tower", "gallery"];

/// What `inkfall new` writes.
pub const TEMPLATE: &str = include_str!("../../assets/new-level.toml");

/// The level file at `path`, or else the built-in level of that name.
pub fn find(path: &Path) -> Result<Source, Report> {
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
