//! Undo and redo. A step holds only the stretch of text that changed.

use std::ops::Range;

use super::entry::Entry;

/// Turns one text into another, and says what was selected there.
struct Patch {
    range: Range<usize>,
    text: String,
    selection: Vec<Entry>,
}

impl Patch {
    fn between(from: &str, to: &str, selection: &[Entry]) -> Self {
        let head = from.floor_char_boundary(from.bytes().zip(to.bytes()).take_while(|(a, b)| a == b).count());
        let same = from[head..].bytes().rev().zip(to[head..].bytes().rev()).take_while(|(a, b)| a == b).count();
        let end = from.ceil_char_boundary(from.len() - same);
        Self { range: head..end, text: to[head..to.len() - (from.len() - end)].into(), selection: selection.into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Undo,
    Redo,
}

/// The steps that lie each way.
#[derive(Default)]
pub struct History([Vec<Patch>; 2]);

impl History {
    pub fn record(&mut self, old: &str, new: &str, selection: &[Entry]) {
        self.0[Way::Undo as usize].push(Patch::between(new, old, selection));
        self.0[Way::Redo as usize].clear();
    }

    pub fn can_go(&self, way: Way) -> bool {
        !self.0[way as usize].is_empty()
    }

    /// The text and selection one step away.
    pub fn go(&mut self, way: Way, now: &str, selection: &[Entry]) -> Option<(String, Vec<Entry>)> {
        let patch = self.0[way as usize].pop()?;
        let text = [&now[..patch.range.start], &patch.text, &now[patch.range.end..]].concat();
        self.0[1 - way as usize].push(Patch::between(&text, now, selection));
        Some((text, patch.selection))
    }
}
