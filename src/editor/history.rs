//! Undo and redo. A step holds only the stretch of text that changed.

use std::ops::Range;

use super::entry::EntryId;
use super::scope::Scope;

/// What was selected, and inside which placement.
pub type Focus = (Scope, Vec<EntryId>);

/// Turns one text into another, and says what was selected there.
struct UndoStep {
    range: Range<usize>,
    text: String,
    focus: Focus,
}

impl UndoStep {
    fn between(from: &str, to: &str, focus: Focus) -> Self {
        let head = from.floor_char_boundary(from.bytes().zip(to.bytes()).take_while(|(a, b)| a == b).count());
        let same = from[head..].bytes().rev().zip(to[head..].bytes().rev()).take_while(|(a, b)| a == b).count();
        let end = from.ceil_char_boundary(from.len() - same);
        Self { range: head..end, text: to[head..to.len() - (from.len() - end)].into(), focus }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Undo,
    Redo,
}

/// The undo stack and the redo stack.
#[derive(Default)]
pub struct History([Vec<UndoStep>; 2]);

impl History {
    pub fn record(&mut self, old: &str, new: &str, focus: Focus) {
        self.0[Direction::Undo as usize].push(UndoStep::between(new, old, focus));
        self.0[Direction::Redo as usize].clear();
    }

    pub fn can_step(&self, direction: Direction) -> bool {
        !self.0[direction as usize].is_empty()
    }

    /// The text and selection one step away.
    pub fn step(&mut self, direction: Direction, now: &str, focus: Focus) -> Option<(String, Focus)> {
        let step = self.0[direction as usize].pop()?;
        let text = [&now[..step.range.start], &step.text, &now[step.range.end..]].concat();
        self.0[1 - direction as usize].push(UndoStep::between(&text, now, focus));
        Some((text, step.focus))
    }
}
