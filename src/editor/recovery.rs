//! Keeps a draft of unsaved work as it is done, and finds the drafts that an earlier run has left.

use std::fs;
use std::path::{Path, PathBuf};

use super::entry::Change;
use super::session::EditSession;
use super::text;
use crate::store::{BackgroundWriter, Draft, Drafts, remove_strays};

#[derive(Default)]
pub struct Recovery {
    pub drafts: Drafts,
    /// An earlier run's work on this level, until the author has said what to do with it.
    pub offer: Option<Draft>,
    /// The level that was last looked up, which is None for a built-in one.
    looked_up: Option<Option<PathBuf>>,
    writer: Option<BackgroundWriter<Option<String>>>,
    /// The text and the pending changes that the draft holds.
    drafted: Option<(String, Vec<Change>)>,
    has_failed: bool,
}

impl Recovery {
    /// Looks for a draft whenever the level is a new one. The first time, it gives a word about other levels' drafts.
    pub fn look_up(&mut self, level: Option<&Path>) -> Option<String> {
        if self.looked_up.as_ref().is_some_and(|last| last.as_deref() == level) {
            return None;
        }
        let is_start = self.looked_up.replace(level.map(Path::to_owned)).is_none();
        level.inspect(|level| remove_strays(level));
        let (own, others): (Vec<Draft>, Vec<Draft>) =
            self.drafts.list().into_iter().partition(|draft| level.is_some_and(|level| draft.belongs_to(level)));
        let saved = level.and_then(|level| fs::read_to_string(level).ok());
        let (needless, own): (Vec<Draft>, Vec<Draft>) =
            own.into_iter().partition(|own| Some(&own.text) == saved.as_ref());
        needless.into_iter().for_each(Draft::discard);
        self.offer = own.into_iter().next();
        let other = others.first().filter(|_| is_start)?;
        let (level, kept) = (other.level.display(), other.path.display());
        Some(match other.level.exists() {
            true => format!("{level} has unsaved edits. Open it to get them back"),
            false => format!("{level} is gone. Your unsaved edits to it are in {kept}"),
        })
    }

    /// Gives the text on offer. Its draft stays until a newer one is on disk.
    pub fn accept(&mut self, level: &Path) -> Option<String> {
        let offer = self.offer.take()?;
        (self.writer, self.drafted) = (Some(self.drafts.writer(level, Some(offer.path))), None);
        Some(offer.text)
    }

    /// Brings the draft up to date, or removes it if no work is unsaved. Gives a warning if it cannot be written.
    pub fn follow(&mut self, session: Option<&EditSession>) -> Option<String> {
        match session.filter(|session| session.is_unsaved()) {
            Some(EditSession { document, saved, .. }) => {
                let now = (&document.source.text, &document.pending);
                if self.drafted.as_ref().is_none_or(|(text, pending)| (text, pending) != now) {
                    let has_pending = !now.1.is_empty() && document.toml.raw() == now.0;
                    let text = if has_pending { text::apply(&document.toml, now.1) } else { now.0.clone() };
                    self.writer.get_or_insert_with(|| self.drafts.writer(&saved.path, None)).write(Some(text));
                    self.drafted = Some((now.0.clone(), now.1.clone()));
                }
            }
            None => {
                self.drafted = None;
                self.writer.take().inspect(|writer| writer.write(None));
            }
        }
        let failure = self.writer.as_ref()?.failure()?;
        self.has_failed = true;
        Some(format!("A crash would lose your unsaved changes: {failure}"))
    }

    /// Waits for the last write, and gives whether there is a draft.
    pub fn close(&mut self) -> bool {
        self.writer.take().is_some_and(|mut writer| {
            writer.close();
            !self.has_failed && writer.failure().is_none()
        })
    }
}
