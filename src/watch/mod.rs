//! Live reload: follows files on a thread of its own, and reloads when a save is complete.
//!
//! The debouncing is our own because `notify`'s debouncers time each path by itself, with one fixed delay, and report
//! only when it is over. A level needs one delay across all its files, a longer one while it is missing, and to load
//! during the delay.

mod paths;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use self::paths::WatchedPaths;
use crate::level::assets::Assets;
use crate::level::{Level, Report, Source};

/// A save is complete after this much quiet: longer than an editor pauses within one, too short to feel.
const DEBOUNCE: Duration = Duration::from_millis(65);
/// A level or included file that is gone or empty is most likely being saved, and is given this many times as long.
const MISSING_FILE_FACTOR: u32 = 8;

/// Follows a level and every included file, model and texture that it names.
pub struct LevelWatcher(Reloader<Result<Level, Report>>);

impl LevelWatcher {
    /// `files` are the running level's `assets.files`. `wake` is called whenever `poll` has something new.
    pub fn new(path: &Path, files: &BTreeSet<PathBuf>, wake: impl Fn() + Send + 'static) -> Result<Self> {
        Self::with_debounce(path, files, DEBOUNCE, wake)
    }

    fn with_debounce(
        path: &Path,
        files: &BTreeSet<PathBuf>,
        debounce: Duration,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self> {
        let path = path.to_owned();
        let files = files.iter().chain([&path]).cloned().collect();
        let load = move || {
            let mut assets = Assets::default();
            let value = Source::read(&path).and_then(|source| Level::parse_with(source, &mut assets));
            assets.files.insert(path.clone());
            let is_text = |file: &&PathBuf| **file == path || file.extension().is_some_and(|end| end == "toml");
            let is_blank =
                assets.files.iter().filter(is_text).any(|file| !file.metadata().is_ok_and(|file| file.len() > 0));
            Watched {
                value,
                files: assets.files,
                debounce: if is_blank { debounce * MISSING_FILE_FACTOR } else { debounce },
            }
        };
        Reloader::new(files, load, wake).map(Self)
    }

    /// The result of the newest save, once. It never waits.
    pub fn poll(&self) -> Option<Result<Level, Report>> {
        self.0.take()
    }
}

/// Follows the `.wgsl` files in one folder.
pub struct ShaderWatcher(Reloader<()>);

impl ShaderWatcher {
    pub fn new(folder: &Path, wake: impl Fn() + Send + 'static) -> Result<Self> {
        let files = BTreeSet::from([folder.join("*.wgsl")]);
        Reloader::new(files.clone(), move || Watched { value: (), files: files.clone(), debounce: DEBOUNCE }, wake)
            .map(Self)
    }

    /// Whether one was saved since the last call.
    pub fn changed(&self) -> bool {
        self.0.take().is_some()
    }
}

struct Watched<T> {
    value: T,
    /// What it was made from. `*.extension` stands for all such files in a folder.
    files: BTreeSet<PathBuf>,
    /// How long the files must stay unchanged for it to count.
    debounce: Duration,
}

enum Message {
    Event(Instant, Event),
    Stop,
}

/// Makes a `T` afresh whenever one of its files changes.
struct Reloader<T> {
    newest: Arc<Mutex<Option<T>>>,
    messages: Sender<Message>,
}

impl<T: Send + 'static> Reloader<T> {
    fn new(
        files: BTreeSet<PathBuf>,
        load: impl Fn() -> Watched<T> + Send + 'static,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self> {
        let (messages, inbox) = mpsc::channel();
        let sender = messages.clone();
        let forward = move |event: notify::Result<Event>| {
            if let Ok(event) = event {
                _ = sender.send(Message::Event(Instant::now(), event));
            }
        };
        // `CORE` leaves out reads, so loading cannot set off another load.
        let watcher = RecommendedWatcher::new(forward, Config::default().with_event_kinds(EventKindMask::CORE))?;
        let mut debouncer = Debouncer { watcher, inbox, files, paths: WatchedPaths::default() };
        debouncer.watch()?;

        let newest = Arc::new(Mutex::new(None));
        let slot = Arc::clone(&newest);
        thread::Builder::new().name("reload".into()).spawn(move || {
            while let Ok(value) = debouncer.next_save(&load) {
                let Ok(mut newest) = slot.lock() else { return };
                // Freeing a level that nobody took is slow, so it waits until the game can have the lock.
                let _unseen = newest.replace(value);
                drop(newest);
                wake();
            }
        })?;
        Ok(Self { newest, messages })
    }

    fn take(&self) -> Option<T> {
        self.newest.lock().ok()?.take()
    }
}

impl<T> Drop for Reloader<T> {
    fn drop(&mut self) {
        _ = self.messages.send(Message::Stop);
    }
}

struct Stopped;

struct Debouncer {
    watcher: RecommendedWatcher,
    inbox: Receiver<Message>,
    files: BTreeSet<PathBuf>,
    paths: WatchedPaths,
}

impl Debouncer {
    /// Loads at the first sign of a save, so that loading and waiting for quiet overlap.
    fn next_save<T>(&mut self, load: impl Fn() -> Watched<T>) -> Result<T, Stopped> {
        let mut changed = self.wait(None)?.unwrap_or_else(Instant::now);
        loop {
            while let Some(later) = self.wait(Some(Instant::now()))? {
                changed = later;
            }
            if let Err(error) = self.watch() {
                eprintln!("warning: {error:#}");
            }
            let loaded = load();
            if loaded.files != self.files {
                // A newly named file was read before it was watched, and may have changed in between.
                self.files = loaded.files;
                continue;
            }
            match self.wait(Some(changed + loaded.debounce))? {
                Some(later) => changed = later,
                None => return Ok(loaded.value),
            }
        }
    }

    /// The time of the next change to one of the files, unless the deadline comes first.
    fn wait(&self, deadline: Option<Instant>) -> Result<Option<Instant>, Stopped> {
        loop {
            let left = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
            match self.inbox.recv_timeout(left) {
                Ok(Message::Event(time, event)) if self.paths.are_changed_by(&event) => return Ok(Some(time)),
                Ok(Message::Event(..)) => {}
                Err(RecvTimeoutError::Timeout) => return Ok(None),
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return Err(Stopped),
            }
        }
    }

    /// Watches folders, not files, because many editors save by replacing the file.
    fn watch(&mut self) -> Result<()> {
        loop {
            let old = std::mem::replace(&mut self.paths, WatchedPaths::of(&self.files)?);
            for folder in old.folders.difference(&self.paths.folders) {
                // This fails only if the folder is gone, and its watch with it.
                _ = self.watcher.unwatch(folder);
            }
            // One that was watched before may be a new folder of the same name.
            let mut result = Ok(());
            for folder in &self.paths.folders {
                let watched = self.watcher.watch(folder, RecursiveMode::NonRecursive);
                result = result.and(watched.with_context(|| format!("cannot watch {}", folder.display())));
            }
            if WatchedPaths::of(&self.files)? == self.paths {
                return result;
            }
        }
    }
}
