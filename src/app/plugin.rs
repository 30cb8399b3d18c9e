//! Code that runs in the window loop beside the game: the tools, or an example's own.

use std::sync::Arc;

use winit::keyboard::KeyCode;

use super::display::Display;
use crate::game::Game;
use crate::scene::{Frame, StaticScene};
use crate::shell::{Screen, Shell};

/// Each hook does nothing unless it is overridden.
pub trait Plugin {
    /// While this is true the game is paused, gets no input, and the plugin draws in its place.
    fn is_modal(&self) -> bool {
        false
    }

    fn window_title(&self) -> Option<String> {
        None
    }

    /// Gives true to keep the key from the game.
    fn key_pressed(&mut self, _: &mut Shell, _: KeyCode) -> bool {
        false
    }

    /// Runs once a frame, before the game's ticks.
    fn update(&mut self, _: &mut Shell) {}

    /// What to draw in place of the game, this many seconds after the last frame.
    fn scene(&mut self, _seconds: f64) -> Option<(Arc<StaticScene>, Frame)> {
        None
    }

    /// Draws in place of the HUD and menus, while the plugin is modal.
    fn ui(&mut self, _: &mut egui::Ui, _: &mut Shell) {}

    /// Another thread has woken the loop.
    fn woken(&mut self, _: &mut Shell, _: &mut Display) {}

    /// Runs after each batch of events, and may cancel the shell's wish to quit.
    fn after_events(&mut self, _: &mut Shell) {}

    /// The last chance to write anything. It may be called twice.
    fn shut_down(&mut self) {}
}

/// The game alone.
#[cfg_attr(feature = "tools", allow(dead_code))]
pub struct NoPlugin;

impl Plugin for NoPlugin {}

/// Calls a function in each frame of play, with the keys pressed since the last.
pub struct FrameCallback<F> {
    callback: F,
    pressed: Vec<KeyCode>,
}

impl<F> FrameCallback<F> {
    pub fn new(callback: F) -> Self {
        Self { callback, pressed: Vec::new() }
    }
}

impl<F: FnMut(&mut Game, &[KeyCode])> Plugin for FrameCallback<F> {
    fn key_pressed(&mut self, shell: &mut Shell, key: KeyCode) -> bool {
        if shell.menu().is_none() {
            self.pressed.push(key);
        }
        false
    }

    fn update(&mut self, shell: &mut Shell) {
        if shell.screen() == Screen::Playing {
            (self.callback)(&mut shell.game, &self.pressed);
        }
        self.pressed.clear();
    }
}
