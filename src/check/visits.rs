//! Where the robot has been. A place is worth a second visit if the pack is full this time.

use std::collections::HashSet;

use super::spots::Cell;

#[derive(Default)]
pub struct Visits(HashSet<(Cell, bool)>);

impl Visits {
    /// Whether a visit with the pack like this would add nothing.
    pub fn contains(&self, cell: Cell, is_full: bool) -> bool {
        self.0.contains(&(cell, true)) || (!is_full && self.0.contains(&(cell, false)))
    }

    /// Gives true if it adds something.
    pub fn insert(&mut self, cell: Cell, is_full: bool) -> bool {
        !self.contains(cell, is_full) && self.0.insert((cell, is_full))
    }
}
