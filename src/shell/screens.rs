//! The stack of screens. Each menu opens over the one that led to it.

use super::menu::SettingsPage;
use crate::input::Device;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Screen {
    Title,
    Levels,
    Playing,
    /// Paused because another window has the keyboard. It has no menu, so an author still sees the level.
    Unfocused,
    Paused,
    Lamps,
    ConfirmRestart,
    Settings,
    Options(SettingsPage),
    Bindings(Device),
    Results,
    Ending,
    /// Says why a level did not load.
    LoadFailed,
}

/// From the bottom up, each with the index of its selected item. It is never empty.
pub struct ScreenStack(Vec<(Screen, usize)>);

impl ScreenStack {
    pub fn new(bottom: Screen) -> Self {
        Self(vec![(bottom, 0)])
    }

    pub fn top(&self) -> Screen {
        self.0[self.0.len() - 1].0
    }

    pub fn selected(&self) -> usize {
        self.0[self.0.len() - 1].1
    }

    pub fn select(&mut self, index: usize) {
        if let Some((_, selected)) = self.0.last_mut() {
            *selected = index;
        }
    }

    pub fn is_at_bottom(&self) -> bool {
        self.0.len() == 1
    }

    pub fn contains(&self, screen: Screen) -> bool {
        self.0.iter().any(|&(open, _)| open == screen)
    }

    /// Takes the place of `Unfocused`, so that closing the new screen goes back to play.
    pub fn push(&mut self, screen: Screen) {
        self.0.retain(|&(open, _)| open != Screen::Unfocused);
        self.0.push((screen, 0));
    }

    /// The bottom screen stays.
    pub fn pop(&mut self) {
        if !self.is_at_bottom() {
            self.0.pop();
        }
    }

    /// The ending may be opened from the pause menu, and the game runs behind it even so.
    pub fn is_paused(&self) -> bool {
        [Screen::Paused, Screen::Unfocused, Screen::LoadFailed].into_iter().any(|screen| self.contains(screen))
            && self.top() != Screen::Ending
    }
}
