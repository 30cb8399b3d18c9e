//! The level's file, as it was when last read or written.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::level::source::{MAX_TEXT_BYTES, read_limited};
use crate::store::write_atomically;

#[derive(Clone, PartialEq)]
pub struct SavedFile {
    pub path: PathBuf,
    pub text: String,
    /// The encoding that its byte order mark names, if it has one.
    bom: Option<&'static Encoding>,
}

impl SavedFile {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = read_limited(path, MAX_TEXT_BYTES).with_context(|| format!("cannot read {}", path.display()))?;
        let (text, _, is_malformed) = UTF_8.decode(&bytes);
        ensure!(!is_malformed, "{} is not UTF-8: save it with that encoding", path.display());
        Ok(Self { path: path.into(), text: text.into(), bom: Encoding::for_bom(&bytes).map(|(bom, _)| bom) })
    }

    /// Fails if the file exists.
    pub fn create(path: &Path, text: &str) -> Result<Self> {
        ensure!(path.symlink_metadata().is_err(), "{} is there already: choose another name", path.display());
        let mut saved = Self { path: path.into(), text: String::new(), bom: None };
        saved.write(text).map(|()| saved)
    }

    /// The file as it is now, or None if it is gone.
    pub fn reread(&self) -> Result<Option<Self>> {
        let is_gone = self.path.metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound);
        (!is_gone).then(|| Self::read(&self.path)).transpose()
    }

    pub fn write(&mut self, text: &str) -> Result<()> {
        let with_bom = || format!("\u{feff}{text}");
        let bytes = match self.bom {
            Some(encoding) if encoding == UTF_16LE => with_bom().encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(encoding) if encoding == UTF_16BE => with_bom().encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Some(_) => with_bom().into_bytes(),
            None => text.as_bytes().to_vec(),
        };
        write_atomically(&self.path, &bytes).with_context(|| format!("cannot write {}", self.path.display()))?;
        self.text = text.into();
        Ok(())
    }
}

/// `stem.toml`, or the first of `stem-2.toml` and so on that is not there.
pub fn free_path(stem: &str) -> String {
    let mut paths = [format!("{stem}.toml")].into_iter().chain((2..).map(|number| format!("{stem}-{number}.toml")));
    paths.find(|path| Path::new(path).symlink_metadata().is_err()).unwrap_or_default()
}
