//! Files that belong to the player: read with care, and shared with any other running copy of the game.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::atomic::{name_to_keep, remove_strays, write_atomically};
use super::writer::BackgroundWriter;
use crate::level::source::{MAX_TEXT_BYTES, read_limited};

/// What a player's file holds.
pub trait Versioned: Clone + Default + Send + Serialize + DeserializeOwned + 'static {
    /// The first takes version 1 of the file to version 2, and so on.
    const MIGRATIONS: &[fn(&mut toml::Table)];
    const VERSION: usize = Self::MIGRATIONS.len() + 1;

    /// A three-way merge: `theirs`, which is in the file now, with the changes that led from `base` to `self`.
    fn merge(self, base: &Self, theirs: Self) -> Self;
}

/// A value that is kept in a TOML file with a version.
#[derive(Default)]
pub struct Stored<T> {
    pub value: T,
    /// None if there is no file, or one that must not be overwritten.
    file: Option<SharedFile<T>>,
    warning: Option<String>,
}

struct SharedFile<T> {
    path: PathBuf,
    /// The value as it was when this copy of the game last read or wrote it.
    base: Arc<Mutex<T>>,
    writer: BackgroundWriter<T>,
}

impl<T: Versioned> SharedFile<T> {
    fn new(path: PathBuf, base: T) -> Self {
        let base = Arc::new(Mutex::new(base));
        let shared = base.clone();
        let writer = BackgroundWriter::new(path.clone(), move |path, value: T| {
            let mut base = shared.lock().map_err(|_| io::Error::other("an earlier write failed"))?;
            merge_into(path, value.clone(), &base).map(|()| *base = value)
        });
        Self { path, base, writer }
    }
}

impl<T: Versioned> Stored<T> {
    /// A file that cannot be understood is moved aside, and the value starts afresh.
    pub fn open(path: PathBuf) -> Self {
        remove_strays(&path);
        let name = path.file_name().unwrap_or_default().display().to_string();
        match read_or_set_aside::<T>(&path) {
            Ok((value, warning)) => {
                let (value, warning) = (value.unwrap_or_default(), warning.map(|why| format!("Your {name} {why}")));
                Self { file: Some(SharedFile::new(path, value.clone())), value, warning }
            }
            Err(error) => {
                eprintln!("warning: {} {error}, so nothing will be saved", path.display());
                Self { warning: Some(format!("Your {name} {error}, so nothing will be saved")), ..Self::default() }
            }
        }
    }

    pub fn write(&self) {
        if let Some(file) = &self.file {
            file.writer.write(self.value.clone());
        }
    }

    /// Takes in what other copies of the game have saved. It waits for this one's last write.
    pub fn refresh(&mut self) {
        let Some(SharedFile { path, base, mut writer }) = self.file.take() else { return };
        writer.close();
        self.warning = self.warning.take().or(writer.failure());
        let mut base = base.lock().map(|base| base.clone()).unwrap_or_default();
        if let Ok(theirs) = read::<T>(&path) {
            self.value = std::mem::take(&mut self.value).merge(&base, theirs.clone());
            base = theirs;
        }
        self.file = Some(SharedFile::new(path, base));
    }

    /// Waits for the last write, and makes no more.
    pub fn close(&mut self) {
        self.file = None;
    }

    /// Something that the player should be told, once.
    pub fn take_warning(&mut self) -> Option<String> {
        self.warning.take().or_else(|| self.file.as_ref()?.writer.failure())
    }
}

fn merge_into<T: Versioned>(path: &Path, mine: T, base: &T) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    // The file itself is replaced by each write, so it cannot carry the lock. Windows cannot lock a folder.
    let lock = if cfg!(windows) { File::create(path.with_extension("lock")) } else { File::open(folder) }?;
    // A file system with no locks still saves.
    _ = lock.lock();
    let merged = match read_or_set_aside(path)?.0 {
        Some(theirs) => mine.merge(base, theirs),
        None => mine,
    };
    let body = toml::to_string(&merged).map_err(io::Error::other)?;
    write_atomically(path, format!("version = {}\n{body}", T::VERSION).as_bytes())
}

/// Reads a file, and changes nothing.
pub fn read<T: Versioned>(path: &Path) -> Result<T> {
    let bytes = read_limited(path, MAX_TEXT_BYTES).with_context(|| format!("cannot read {}", path.display()))?;
    parse(&bytes).map_err(|why| anyhow::anyhow!("{} {why:#}", path.display()))
}

/// Gives no value if there is no file, or if it had to be moved aside, and then says why.
fn read_or_set_aside<T: Versioned>(path: &Path) -> io::Result<(Option<T>, Option<String>)> {
    match fs::read(path).map(|bytes| parse(&bytes)) {
        Ok(Ok(value)) => Ok((Some(value), None)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok((None, None)),
        Err(error) => Err(io::Error::other(format!("cannot be read ({error})"))),
        Ok(Err(why)) => {
            let kept = name_to_keep(path);
            fs::rename(path, &kept)
                .map_err(|error| io::Error::other(format!("{why} and cannot be moved ({error})")))?;
            let name = kept.file_name().unwrap_or_default().display();
            let warning = format!("{why}, so a new one is begun. The old one is kept as {name}");
            eprintln!("warning: {} {warning}", path.display());
            Ok((None, Some(warning)))
        }
    }
}

fn parse<T: Versioned>(bytes: &[u8]) -> Result<T> {
    let mut table: toml::Table = encoding_rs::UTF_8.decode(bytes).0.parse().context("is damaged")?;
    let version = table.remove("version").and_then(|version| version.as_integer()).context("is damaged")?;
    ensure!(version <= T::VERSION as i64, "was written by a newer Inkfall");
    T::MIGRATIONS.iter().skip(version.max(1) as usize - 1).for_each(|migrate| migrate(&mut table));
    table.try_into().map_err(|error: toml::de::Error| anyhow::anyhow!("is damaged ({})", error.message()))
}
