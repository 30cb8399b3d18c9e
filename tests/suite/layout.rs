//! Holds the directions in which the modules may depend on one another, which `docs/architecture.md` draws.

use std::fs;
use std::path::{Path, PathBuf};

const WORLD: &str = "hecs rapier3d";
const GRAPHICS: &str = "wgpu egui egui_wgpu";
const DEVICES: &str = "winit egui_winit gilrs kira alsa notify";
const CLOCK: &str = "Instant SystemTime thread";
const FILES: &str = "fs File stdin stdout println eprintln";

/// A module, the only others that it may use, and the names that it must never mention.
const RULES: &[(&str, &str, &[&str])] = &[
    ("level", "", &[WORLD, GRAPHICS, DEVICES, CLOCK]),
    ("sim", "level scene", &[GRAPHICS, DEVICES, CLOCK, FILES]),
    ("check", "level sim", &[GRAPHICS, DEVICES, CLOCK, FILES]),
    ("scene", "level", &[WORLD, GRAPHICS, DEVICES, CLOCK, FILES]),
    ("view", "level sim scene", &[GRAPHICS, DEVICES, CLOCK, FILES]),
    ("game", "level sim scene view", &[GRAPHICS, DEVICES, CLOCK, FILES]),
    ("script", "level sim view game", &[GRAPHICS, DEVICES, CLOCK, FILES]),
    ("render", "level scene", &[WORLD, "gilrs kira"]),
    ("audio", "level scene", &[WORLD, GRAPHICS, "winit gilrs"]),
    ("input", "sim view game", &[WORLD, GRAPHICS, CLOCK, "kira fs File"]),
    ("store", "level scene sim input audio", &[WORLD, GRAPHICS, DEVICES]),
    // It may name a key or a button, but opens no device.
    ("shell", "level sim scene view game script input store", &[WORLD, GRAPHICS, CLOCK, FILES, "kira Gilrs Window"]),
    ("ui", "level sim scene view game shell", &[WORLD, DEVICES, CLOCK, FILES, "wgpu egui_wgpu"]),
    ("watch", "level", &[WORLD, GRAPHICS, "winit gilrs kira"]),
    ("editor", "level sim check scene view game store shell ui", &[DEVICES, CLOCK, "wgpu egui_wgpu"]),
    ("app", "level scene game render audio input store shell ui watch editor", &[WORLD]),
    ("cli", "level sim check scene game script render store shell ui app", &[DEVICES]),
];

/// The Rust files at or under `path`, other than tests.
fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        _ if path.file_stem().is_some_and(|stem| stem == "tests") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => Some(path.with_extension("rs")).filter(|file| file.is_file()).into_iter().collect(),
    }
}

/// Each line of a module that is neither comment nor test, after its place.
fn code(module: &str) -> Vec<(String, String)> {
    let mut lines = Vec::new();
    for file in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module)) {
        let text = fs::read_to_string(&file).unwrap();
        for (number, line) in (1..).zip(text.lines().take_while(|line| *line != "mod tests {")) {
            lines.push((format!("{}:{number}", file.display()), line.split("//").next().unwrap().to_owned()));
        }
    }
    assert!(!lines.is_empty(), "there is no module `{module}`");
    lines
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !(letter.is_alphanumeric() || letter == '_'))
}

/// The top-level modules that a line names. `place` starts with the path of its file.
fn modules_used<'a>(place: &str, line: &'a str) -> Vec<&'a str> {
    let file = Path::new(place.rsplit_once(':').unwrap().0).strip_prefix(env!("CARGO_MANIFEST_DIR")).unwrap();
    let depth = file.iter().skip(1).filter(|part| *part != "mod.rs").count();
    // A group or a glob gives an empty name, and so cannot hide one.
    let roots = ["crate::".to_owned(), "super::".repeat(depth)];
    roots.iter().flat_map(|root| line.split(root.as_str()).skip(1)).filter_map(|path| words(path).next()).collect()
}

#[test]
fn a_module_is_seen_to_be_used_by_any_path() {
    for (file, line, used) in [
        ("sim/mod.rs", "use super::view::View;", &["view"][..]),
        ("game.rs", "use super::{app, ui};", &[""]),
        ("sim/player.rs", "let gpu = super::super::render::Gpu::new(crate::cli::size());", &["cli", "render"]),
        ("sim/player.rs", "use super::physics;", &[]),
    ] {
        assert_eq!(modules_used(&format!("{}/src/{file}:1", env!("CARGO_MANIFEST_DIR")), line), used);
    }
}

#[test]
fn each_module_uses_only_those_below_it() {
    for (module, allowed, _) in RULES {
        for (place, line) in code(module) {
            for used in modules_used(&place, &line) {
                let is_allowed = used == *module || allowed.split_whitespace().any(|name| name == used);
                assert!(is_allowed, "{place}: `{module}` must not use `crate::{used}`");
            }
        }
    }
}

#[test]
fn every_module_has_a_rule_and_only_the_window_knows_of_the_editor() {
    for module in
        include_str!("../../src/lib.rs").lines().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';'))
    {
        let (_, allowed, _) =
            RULES.iter().find(|rule| rule.0 == module).unwrap_or_else(|| panic!("no rule for {module}"));
        assert_eq!(words(allowed).any(|name| name == "editor"), module == "app", "{module}");
    }
}

#[test]
fn each_module_keeps_clear_of_the_libraries_and_devices_that_are_not_its_job() {
    for (module, _, banned) in RULES {
        let banned: Vec<&str> = banned.iter().flat_map(|names| names.split(' ')).collect();
        for (place, line) in code(module) {
            assert_eq!(words(&line).find(|word| banned.contains(word)), None, "{place}: `{module}` must not use this");
        }
    }
}

#[test]
fn only_spawning_reads_a_levels_objects() {
    for (place, line) in [code("sim"), code("view")].concat() {
        let reads_objects = line.contains("level.objects") || words(&line).any(|word| word == "Kind");
        assert!(!reads_objects || place.contains("spawn.rs:"), "{place}: use a component");
    }
}

#[test]
fn the_view_never_changes_the_simulation() {
    // hecs lends components mutably even from a shared world, so the compiler does not hold this one.
    for (place, line) in code("view") {
        let is_borrowing = ["query::<", "get::<", "query_one::<"].iter().any(|call| line.contains(call));
        let types = line.split_once("::<").map_or("", |(_, types)| types);
        assert!(!(line.contains("&mut Sim") || is_borrowing && types.contains("&mut ")), "{place}");
    }
}
