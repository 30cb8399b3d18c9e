//! Writes one file on a thread of its own, so that a slow disk never holds up a frame.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use super::atomic::{ensure_writable, name_to_keep, write_atomically};

pub struct BackgroundWriter<T> {
    values: Option<Sender<T>>,
    failures: Receiver<String>,
    thread: Option<JoinHandle<()>>,
}

impl<T: Send + 'static> BackgroundWriter<T> {
    /// `write` is given the newest value whenever it is free.
    pub fn new(path: PathBuf, mut write: impl FnMut(&Path, T) -> io::Result<()> + Send + 'static) -> Self {
        let (values, queued) = mpsc::channel::<T>();
        let (report, failures) = mpsc::channel();
        let thread = thread::spawn(move || {
            let mut was_failing = false;
            while let Ok(first) = queued.recv() {
                let result = write(&path, queued.try_iter().last().unwrap_or(first));
                if let (Err(error), false) = (&result, was_failing) {
                    let message = format!("cannot write {}: {error}", path.display());
                    eprintln!("warning: {message}");
                    report.send(message).ok();
                }
                was_failing = result.is_err();
            }
        });
        Self { values: Some(values), failures, thread: Some(thread) }
    }
}

impl BackgroundWriter<String> {
    /// Fails now if the file cannot be written. A new one starts as `blank`. An old one stays until there is text to
    /// take its place, and is then kept under another name.
    pub fn replacing(path: &Path, blank: String) -> io::Result<Self> {
        ensure_writable(path, &blank)?;
        let mut old = Some(std::fs::read(path)?).filter(|old| !old.is_empty() && old != blank.as_bytes());
        Ok(Self::new(path.into(), move |path, text: String| {
            if let Some(bytes) = &old {
                let kept = name_to_keep(path);
                write_atomically(&kept, bytes)?;
                eprintln!("what was in {} is kept as {}", path.display(), kept.display());
                old = None;
            }
            write_atomically(path, text.as_bytes())
        }))
    }
}

impl<T> BackgroundWriter<T> {
    pub fn write(&self, value: T) {
        if let Some(values) = &self.values {
            values.send(value).ok();
        }
    }

    /// Waits for the last write, and takes no more.
    pub fn close(&mut self) {
        self.values = None;
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }

    pub fn failure(&self) -> Option<String> {
        self.failures.try_recv().ok()
    }
}

impl<T> Drop for BackgroundWriter<T> {
    fn drop(&mut self) {
        self.close();
    }
}
