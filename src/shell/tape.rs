//! Keeps a recording's file up to date while the game goes on.

use std::path::Path;

use anyhow::{Context, Result};

use crate::script::Recording;
use crate::sim::TICK_RATE;
use crate::store::{Writer, claim};

pub struct Tape {
    pub recording: Recording,
    pub(super) writer: Writer,
    next_write: u64,
}

impl Tape {
    /// Fails now, rather than after the play, if the file cannot be written.
    pub fn create(path: &Path) -> Result<Self> {
        let recording = Recording::default();
        // An earlier recording stays until there is a new one to take its place.
        claim(path, recording.to_script()).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { recording, writer: Writer::new(path.into()), next_write: 0 })
    }

    /// Writes every half second at first, and less often as the file grows, so that a crash loses little.
    pub fn keep_up(&mut self, tick: u64) {
        if tick >= self.next_write {
            self.next_write = tick + (tick / 100).max(u64::from(TICK_RATE) / 2);
            self.write();
        }
    }

    pub fn write(&self) {
        if !self.recording.is_empty() {
            self.writer.write(self.recording.to_script());
        }
    }
}

impl Drop for Tape {
    fn drop(&mut self) {
        self.write();
    }
}
