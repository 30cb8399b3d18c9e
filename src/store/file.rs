//! Files that belong to the player: read with care, and written whole or not at all.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// What a player's file holds.
pub trait Versioned: Default + Serialize + DeserializeOwned {
    /// The first takes version 1 of the file to version 2, and so on.
    const MIGRATIONS: &[fn(&mut toml::Table)];
    const VERSION: usize = Self::MIGRATIONS.len() + 1;
}

/// Writes a file beside its place and renames it in, so that a kill leaves either the old or the new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Through a link, and not over it.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let create = |name: &Path| std::fs::File::create_new(name);
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), create)?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    // Unlike tempfile's `persist`, this works on Windows while another program has the old file open.
    std::fs::rename(file.into_temp_path(), path)
}

/// Fails unless the file can be written. An old file keeps its contents, and a new one gets `blank`.
pub fn ensure_writable(path: &Path, blank: String) -> io::Result<()> {
    write_atomically(path, &std::fs::read(path).unwrap_or(blank.into_bytes()))
}

/// Writes one file on a thread of its own, so that a slow disk never holds up a frame.
pub struct BackgroundWriter {
    texts: Option<Sender<String>>,
    failures: Receiver<String>,
    thread: Option<JoinHandle<()>>,
}

impl BackgroundWriter {
    pub fn new(path: PathBuf) -> Self {
        let (texts, queued) = mpsc::channel::<String>();
        let (report, failures) = mpsc::channel();
        let thread = thread::spawn(move || {
            let mut was_failing = false;
            while let Ok(first) = queued.recv() {
                let newest = queued.try_iter().last().unwrap_or(first);
                let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
                let result = folder.and_then(|()| write_atomically(&path, newest.as_bytes()));
                if let (Err(error), false) = (&result, was_failing) {
                    let message = format!("cannot write {}: {error}", path.display());
                    eprintln!("warning: {message}");
                    report.send(message).ok();
                }
                was_failing = result.is_err();
            }
        });
        Self { texts: Some(texts), failures, thread: Some(thread) }
    }

    pub fn write(&self, text: String) {
        if let Some(texts) = &self.texts {
            texts.send(text).ok();
        }
    }

    /// Waits for the last write, and takes no more.
    pub fn close(&mut self) {
        self.texts = None;
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }

    pub fn failure(&self) -> Option<String> {
        self.failures.try_recv().ok()
    }
}

impl Drop for BackgroundWriter {
    fn drop(&mut self) {
        self.close();
    }
}

/// A value that is kept in a TOML file with a version.
#[derive(Default)]
pub struct Stored<T> {
    pub value: T,
    /// None if there is no file, or one that must not be overwritten.
    writer: Option<BackgroundWriter>,
    warning: Option<String>,
}

impl<T: Versioned> Stored<T> {
    /// A file that cannot be understood is moved aside, and the value starts afresh.
    pub fn open(path: PathBuf) -> Self {
        let (value, warning, may_write) = match std::fs::read(&path).map(|bytes| parse(&bytes)) {
            Ok(Ok(value)) => (value, None, true),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                (T::default(), None, true)
            }
            Err(error) => (T::default(), Some(format!("cannot be read ({error}), so nothing will be saved")), false),
            Ok(Err(why)) => match set_aside(&path) {
                Ok(kept) => (
                    T::default(),
                    Some(format!(
                        "{why}, so a new one is begun. The old one is kept as {}",
                        kept.file_name().unwrap_or_default().display()
                    )),
                    true,
                ),
                Err(error) => (
                    T::default(),
                    Some(format!("{why} and cannot be moved ({error}), so nothing will be saved")),
                    false,
                ),
            },
        };
        if let Some(warning) = &warning {
            eprintln!("warning: {} {warning}", path.display());
        }
        let warning =
            warning.map(|warning| format!("Your {} {warning}", path.file_name().unwrap_or_default().display()));
        Self { value, writer: may_write.then(|| BackgroundWriter::new(path)), warning }
    }

    pub fn write(&self) {
        if let (Some(writer), Ok(body)) = (&self.writer, toml::to_string(&self.value)) {
            writer.write(format!("version = {}\n{body}", T::VERSION));
        }
    }

    /// Waits for the last write, and makes no more.
    pub fn close(&mut self) {
        self.writer = None;
    }

    /// Something that the player should be told, once.
    pub fn take_warning(&mut self) -> Option<String> {
        self.warning.take().or_else(|| self.writer.as_ref()?.failure())
    }
}

fn parse<T: Versioned>(bytes: &[u8]) -> Result<T> {
    let mut table: toml::Table = encoding_rs::UTF_8.decode(bytes).0.parse().context("is damaged")?;
    let version = table.remove("version").and_then(|version| version.as_integer()).context("is damaged")?;
    ensure!(version <= T::VERSION as i64, "was written by a newer Inkfall");
    T::MIGRATIONS.iter().skip(version.max(1) as usize - 1).for_each(|migrate| migrate(&mut table));
    table.try_into().map_err(|error: toml::de::Error| anyhow::anyhow!("is damaged ({})", error.message()))
}

fn set_aside(path: &Path) -> io::Result<PathBuf> {
    let mut names = (1..).map(|number| path.with_extension(format!("kept-{number}.toml")));
    let free = names.find(|name| !name.exists()).unwrap_or_default();
    std::fs::rename(path, &free).map(|()| free)
}
