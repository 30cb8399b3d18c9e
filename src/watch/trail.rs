//! The way to some files, through links, as far as it exists.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use notify::event::ModifyKind;
use notify::{Event, EventKind};

/// Links that go on for longer than this go round in a circle.
const MAX_LINKS: usize = 40;

#[derive(Default, PartialEq)]
pub struct Trail {
    /// Every folder, link and file on the way.
    steps: BTreeSet<PathBuf>,
    /// The folders that hold the links and the last steps.
    pub folders: BTreeSet<PathBuf>,
}

impl Trail {
    pub fn to(files: &BTreeSet<PathBuf>) -> Result<Self> {
        let mut trail = Self::default();
        for file in files {
            let mut next = Some(std::path::absolute(file)?);
            for _ in 0..MAX_LINKS {
                next = next.and_then(|path| trail.walk(&path));
            }
        }
        Ok(trail)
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
                    self.steps.insert(step.clone());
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

    pub fn is_touched_by(&self, event: &Event) -> bool {
        let is_edit = matches!(event.kind, EventKind::Modify(kind) if !matches!(kind, ModifyKind::Name(_)));
        let touches = |path: &PathBuf| {
            let its_like = path.with_file_name("*").with_extension(path.extension().unwrap_or_default());
            // Some systems count any change within a folder as an edit of the folder.
            (self.steps.contains(path) || self.steps.contains(&its_like)) && !(is_edit && path.is_dir())
        };
        event.need_rescan() || event.paths.iter().any(touches)
    }
}
