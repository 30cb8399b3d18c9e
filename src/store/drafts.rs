//! Copies of edit mode's unsaved work, written as it is done, so that no crash or kill can lose it.
//!
//! A draft is the level's text under one line of comment that says whose it is.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::atomic::{remove_strays, write_atomically};
use super::writer::BackgroundWriter;

const HEADING: &str = "# Unsaved edits to ";

/// The folders for drafts, the best first. The default has none, and keeps nothing.
#[derive(Clone, Default)]
pub struct Drafts(pub Vec<PathBuf>);

pub struct Draft {
    pub path: PathBuf,
    /// The level's file, where it then was.
    pub level: PathBuf,
    pub text: String,
    written: SystemTime,
}

impl Drafts {
    /// The newest first.
    pub fn list(&self) -> Vec<Draft> {
        self.0.iter().for_each(|folder| remove_strays(&folder.join("any")));
        let entries = self.0.iter().flat_map(fs::read_dir).flatten().flatten();
        let mut drafts: Vec<Draft> = entries.filter_map(|entry| Draft::read(entry.path())).collect();
        drafts.sort_by_key(|draft| Reverse(draft.written));
        drafts
    }

    /// Keeps each text that it is given as a new draft of `level`, in the first folder that will take it. None
    /// removes the draft. The `replaced` one goes as soon as it is no longer needed.
    pub fn writer(&self, level: &Path, mut replaced: Option<PathBuf>) -> BackgroundWriter<Option<String>> {
        let level = level.canonicalize().or_else(|_| std::path::absolute(level)).unwrap_or(level.into());
        // Two copies of the game may be editing one level.
        let name =
            format!("{:.40}-{:08x}.toml", level.file_stem().unwrap_or_default().to_string_lossy(), fastrand::u32(..));
        let paths: Vec<PathBuf> = self.0.iter().map(|folder| folder.join(&name)).collect();
        BackgroundWriter::new(paths.first().cloned().unwrap_or_default(), move |_, text: Option<String>| {
            let mut written = None;
            if let Some(text) = text {
                let text = format!("{HEADING}{}\n{text}", level.display());
                let mut result = Ok(None);
                for path in &paths {
                    result = fs::create_dir_all(path.with_file_name(""))
                        .and_then(|()| write_atomically(path, text.as_bytes()))
                        .map(|()| Some(path.clone()));
                    if result.is_ok() {
                        break;
                    }
                }
                written = result?;
            }
            if let Some(old) = std::mem::replace(&mut replaced, written).filter(|old| Some(old) != replaced.as_ref()) {
                _ = fs::remove_file(old);
            }
            Ok(())
        })
    }
}

impl Draft {
    fn read(path: PathBuf) -> Option<Self> {
        path.extension().filter(|&extension| extension == "toml")?;
        let (whole, written) = (fs::read_to_string(&path).ok()?, path.metadata().ok()?.modified().ok()?);
        let (level, text) = whole.strip_prefix(HEADING)?.split_once('\n')?;
        Some(Self { level: level.into(), text: text.into(), path, written })
    }

    /// A level whose folder has been moved or renamed is known by its file's name.
    pub fn belongs_to(&self, level: &Path) -> bool {
        match self.level.canonicalize() {
            Ok(own) => level.canonicalize().is_ok_and(|level| level == own),
            Err(_) => level.canonicalize().is_ok_and(|level| level.file_name() == self.level.file_name()),
        }
    }

    pub fn is_older_than(&self, file: &Path) -> bool {
        file.metadata().and_then(|file| file.modified()).is_ok_and(|saved| saved > self.written)
    }

    pub fn discard(self) {
        _ = fs::remove_file(self.path);
    }
}
