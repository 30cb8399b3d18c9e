//! Simulated input, for the tests of the shell, the input and the menus.

mod menus;
mod progress;
pub mod sharing;

use gilrs::{Axis, Button};
use glam::Vec2;
use winit::keyboard::KeyCode;

use super::Shell;
use crate::input::InputEvent;
use crate::sim::fixture::{FLOOR, level};
use crate::sim::ticks;
use crate::store::Store;

pub fn key(code: KeyCode, is_down: bool) -> InputEvent {
    InputEvent::Key { code, is_down, label: None }
}

pub fn button(button: Button, is_down: bool) -> InputEvent {
    InputEvent::Button { pad: 0, button, is_down }
}

pub fn on_floor(objects: &str) -> Shell {
    Shell::playing(level([0.0; 3], &format!("{FLOOR}{objects}")), Store::default())
}

impl Shell {
    pub fn pass(&mut self, seconds: f32) {
        (0..ticks(seconds)).for_each(|_| self.update(1.0 / 60.0));
    }

    pub fn press(&mut self, code: KeyCode) {
        [true, false].into_iter().for_each(|is_down| self.input(&key(code, is_down)));
    }

    pub fn press_button(&mut self, which: Button) {
        [true, false].into_iter().for_each(|is_down| self.input(&button(which, is_down)));
    }

    /// From the centre, as a real stick goes.
    pub fn tilt(&mut self, pad: usize, axes: [Axis; 2], tilt: Vec2) {
        for values in [Vec2::ZERO, tilt] {
            axes.into_iter()
                .zip(values.to_array())
                .for_each(|(axis, value)| self.input(&InputEvent::Axis { pad, axis, value }));
        }
    }

    pub fn push_stick(&mut self, pad: usize, tilt: Vec2) {
        self.tilt(pad, [Axis::LeftStickX, Axis::LeftStickY], tilt);
    }

    pub fn labels(&self) -> Vec<String> {
        self.menu().iter().flat_map(|menu| &menu.items).map(|item| item.label.clone()).collect()
    }

    pub fn index_of(&self, label: &str) -> usize {
        self.labels()
            .iter()
            .position(|shown| shown == label)
            .unwrap_or_else(|| panic!("no {label} in {:?}", self.labels()))
    }

    /// Goes through menus with the arrow keys and Enter, and waits out any fade.
    pub fn choose(&mut self, labels: &[&str]) {
        for label in labels {
            (0..self.index_of(label) + self.labels().len() - self.selected())
                .for_each(|_| self.press(KeyCode::ArrowDown));
            self.press(KeyCode::Enter);
            for tenths in 0.. {
                if !self.fade.is_fading_out() {
                    break;
                }
                assert!(tenths < 100, "the fade never ends");
                self.update(0.1);
            }
        }
    }

    /// Ends the level as its goal would, without the walk there.
    pub fn skip_to_results(&mut self) {
        use crate::sim::{Event, EventKind};
        self.game.sim.finished = true;
        self.on_game_event(&Event::new(EventKind::GOAL));
        (0..5).for_each(|_| self.update(0.2));
    }
}
