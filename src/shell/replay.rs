//! Keeps a recording's file up to date while the game goes on.

use std::path::Path;

use anyhow::{Context, Result};

use crate::script::Recording;
use crate::sim::TICK_RATE;
use crate::store::BackgroundWriter;

pub struct ReplayWriter {
    pub recording: Recording,
    writer: BackgroundWriter<String>,
    next_write: u64,
}

impl ReplayWriter {
    /// Fails now, rather than after the play, if the file cannot be written.
    pub fn create(path: &Path) -> Result<Self> {
        let recording = Recording::default();
        let writer = BackgroundWriter::replacing(path, recording.to_script());
        let writer = writer.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { recording, writer, next_write: 0 })
    }

    /// Writes every half second at first, and less often as the file grows, so that a crash loses little.
    pub fn write_if_due(&mut self, tick: u64) {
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

    /// Waits for the last write, and makes no more.
    pub fn close(&mut self) {
        self.writer.close();
    }
}

impl Drop for ReplayWriter {
    fn drop(&mut self) {
        self.write();
    }
}
