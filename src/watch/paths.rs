//! Which folders to watch for some files, and which events matter. The files may lie behind symbolic links, or in
//! folders that do not exist yet.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use notify::event::ModifyKind;
use notify::{Event, EventKind};

/// A longer chain of symbolic links is taken to be a loop.
const MAX_LINKS: usize = 40;

#[derive(Default, PartialEq)]
pub struct WatchedPaths {
    /// Every folder, link and file along the files' paths.
    relevant: BTreeSet<PathBuf>,
    /// The folders to watch: those that hold a link, a file, or the first missing part of a path.
    pub folders: BTreeSet<PathBuf>,
}

impl WatchedPaths {
    pub fn of(files: &BTreeSet<PathBuf>) -> Result<Self> {
        let mut paths = Self::default();
        for file in files {
            let mut next = Some(std::path::absolute(file)?);
            for _ in 0..MAX_LINKS {
                next = next.and_then(|path| paths.walk(&path));
            }
        }
        Ok(paths)
    }

    /// Goes as far as the first link, and gives the path with that link resolved.
    fn walk(&mut self, path: &Path) -> Option<PathBuf> {
        let mut folder = PathBuf::new();
        let mut ahead = path.components();
        while let Some(component) = ahead.next() {
            match component {
                Component::ParentDir => _ = folder.pop(),
                Component::Normal(name) => {
                    let mut step = folder.join(name);
                    let link = fs::read_link(&step).ok();
                    // Where case does not count, events spell a name as the disk does.
                    if let (None, Ok(real)) = (&link, step.canonicalize()) {
                        step.set_file_name(real.file_name().unwrap_or(name));
                    }
                    self.relevant.insert(step.clone());
                    if link.is_some() || !step.is_dir() || ahead.as_path().as_os_str().is_empty() {
                        self.folders.insert(folder.clone());
                        return link.map(|target| folder.join(target).components().chain(ahead).collect());
                    }
                    folder = step;
                }
                root => folder.push(root),
            }
        }
        None
    }

    pub fn are_changed_by(&self, event: &Event) -> bool {
        let is_edit = matches!(event.kind, EventKind::Modify(kind) if !matches!(kind, ModifyKind::Name(_)));
        let touches = |path: &PathBuf| {
            let wildcard = path.with_file_name("*").with_extension(path.extension().unwrap_or_default());
            // Some systems count any change within a folder as an edit of the folder.
            (self.relevant.contains(path) || self.relevant.contains(&wildcard)) && !(is_edit && path.is_dir())
        };
        event.need_rescan() || event.paths.iter().any(touches)
    }
}
