//! The folder in which players keep their own levels, and those that they were given.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

/// Built-in levels' names hold no `/`, so no key with this start can be one of theirs.
const KEY_PREFIX: &str = "levels/";

/// The default is nowhere, and lists nothing.
#[derive(Default)]
pub struct LevelFolder(pub Option<PathBuf>);

impl LevelFolder {
    /// The TOML files in it and in its folders, since a level may come in a folder with its models.
    pub fn files(&self) -> Vec<PathBuf> {
        let inside = |folder: &PathBuf| -> Vec<PathBuf> {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            // macOS leaves a hidden `._name.toml` beside each file that it copies.
            let shown = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
            shown.map(|entry| entry.path()).collect()
        };
        let top: Vec<PathBuf> = self.0.iter().flat_map(inside).collect();
        let all = top.iter().flat_map(inside).chain(top.iter().cloned());
        all.filter(|path| is_toml(path) && path.is_file()).collect()
    }

    /// The key of a file's record in the save, if the file is in this folder. It outlasts a move of the folder.
    pub fn key_of(&self, file: &Path) -> Option<String> {
        // The file itself may be a link to wherever its author works on it.
        let (folder, parent) = (self.0.as_ref()?, file.parent()?);
        let within = |folder: &Path, parent: &Path| Some(parent.strip_prefix(folder).ok()?.to_owned());
        let is_plain = |path: &PathBuf| path.components().all(|part| matches!(part, Component::Normal(_)));
        let parent = within(folder, parent)
            .filter(is_plain)
            .or_else(|| within(&folder.canonicalize().ok()?, &parent.canonicalize().ok()?))?;
        let names: Vec<_> = parent.iter().chain(file.file_name()).map(|name| name.to_string_lossy()).collect();
        Some(format!("{KEY_PREFIX}{}", names.join("/")))
    }

    /// Gives its path, and makes it if it is not there yet.
    pub fn create(&self) -> io::Result<&Path> {
        let folder = self.0.as_deref().ok_or_else(|| io::Error::other("there is no home folder"))?;
        let explain = |error| io::Error::other(format!("cannot create {}: {error}", folder.display()));
        fs::create_dir_all(folder).map(|()| folder).map_err(explain)
    }

    /// Writes `level-1.toml`, or the first such file that is not there and whose key `is_free`.
    pub fn add(&self, text: &str, is_free: impl Fn(&str) -> bool) -> io::Result<PathBuf> {
        let folder = self.create()?;
        let mut number = 0;
        loop {
            number += 1;
            let name = format!("level-{number}.toml");
            if is_free(&format!("{KEY_PREFIX}{name}")) {
                let path = folder.join(name);
                match File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
                    Ok(()) => return Ok(path),
                    Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                    Err(error) => return Err(io::Error::other(format!("cannot write {}: {error}", path.display()))),
                }
            }
        }
    }
}

pub fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}
