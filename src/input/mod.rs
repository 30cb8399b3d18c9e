//! Turns keys, mouse and pads into actions. Devices are translated to [`InputEvent`]s at the edge, so tests
//! can feed all of this.

mod analogue;
mod bindings;
mod names;
pub mod pads;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap, HashSet};

use gilrs::{Axis, Button};
use glam::Vec2;
use serde::{Deserialize, Serialize};
use winit::keyboard::KeyCode;

use self::analogue::{Mouse, Sticks};
pub use self::bindings::{Action, Bindings, RebindOutcome};
use crate::game::{Command, InputSource};
use crate::sim::character::Character;
use crate::sim::{Event, EventKind, Sim};
use crate::view::camera::assist::Assist;
use crate::view::camera::{Aim, degrees_between};
use crate::view::{View, damp};

/// Degrees for each count of the mouse.
const MOUSE_TURN: f32 = 0.11;
/// Counts in a frame. Less is a knock on the desk, and does not switch the prompts from pad to keyboard.
const MOUSE_THRESHOLD: f32 = 8.0;
/// Degrees a second at full tilt, sideways and up or down.
const STICK_TURN: Vec2 = Vec2::new(200.0, 110.0);
const KEY_TURN: f32 = 140.0;
/// Degrees, and metres.
const PITCH_RANGE: (f32, f32) = (-40.0, 80.0);
const ZOOM_RANGE: (f32, f32) = (2.0, 16.0);
/// The boom's growth for each notch of the wheel.
const ZOOM_STEP: f32 = 1.12;
/// Seconds.
const RECENTER_LAG: f32 = 0.09;

#[derive(Clone, Debug, PartialEq)]
pub enum InputEvent {
    /// `label` is the letter on the key, if it has one.
    Key {
        code: KeyCode,
        is_down: bool,
        label: Option<String>,
    },
    MouseMotion(Vec2),
    /// It always works the jet.
    RightMouse {
        is_down: bool,
    },
    /// Notches away from the player.
    Wheel(f32),
    Button {
        pad: usize,
        button: Button,
        is_down: bool,
    },
    Axis {
        pad: usize,
        axis: Axis,
        value: f32,
    },
    Unplugged {
        pad: usize,
    },
}

impl InputEvent {
    pub fn pressed_key(&self) -> Option<KeyCode> {
        if let Self::Key { code, is_down: true, .. } = *self { Some(code) } else { None }
    }

    pub fn pressed_button(&self) -> Option<Button> {
        if let Self::Button { button, is_down: true, .. } = *self { Some(button) } else { None }
    }

    /// Escape or Start, which cannot be rebound.
    pub fn is_pause(&self) -> bool {
        self.pressed_key() == Some(KeyCode::Escape) || self.pressed_button() == Some(Button::Start)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Device {
    #[default]
    Keyboard,
    Pad,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ControlSettings {
    pub mouse_sensitivity: f32,
    pub stick_sensitivity: f32,
    pub invert_x: bool,
    pub invert_y: bool,
    /// Whether the camera steers itself.
    pub camera_assist: bool,
    pub rumble: f32,
    pub bindings: Bindings,
}

impl Default for ControlSettings {
    fn default() -> Self {
        Self {
            mouse_sensitivity: 1.0,
            stick_sensitivity: 1.0,
            invert_x: false,
            invert_y: false,
            camera_assist: true,
            rumble: 1.0,
            bindings: Bindings::default(),
        }
    }
}

#[derive(Default)]
pub struct Controls {
    pub settings: ControlSettings,
    /// What the player touched last.
    pub device: Device,
    /// Of all the pads, only the one used last counts.
    pub pad: Option<usize>,
    keys: HashSet<KeyCode>,
    buttons: HashSet<Button>,
    sticks: HashMap<usize, Sticks>,
    key_labels: HashMap<KeyCode, String>,
    /// Pressed since the last tick, and perhaps let go again.
    just_pressed: BTreeSet<Action>,
    /// What the last tick was given as held.
    last_held: BTreeSet<Action>,
    is_right_mouse_down: bool,
    mouse: Mouse,
    mouse_travel: Vec2,
    wheel: f32,
    /// Degrees that a recentring camera has still to turn.
    recenter_left: f32,
    assist: Assist,
    /// As of the last frame: how strongly the camera steers itself, and the degrees by which a wall has swung it.
    assistance: f32,
    swing: f32,
    /// Any key or button, since the last frame.
    has_pressed: bool,
}

impl Controls {
    pub fn handle_event(&mut self, event: &InputEvent) {
        match *event {
            InputEvent::Key { code, is_down: true, ref label } => {
                self.device = Device::Keyboard;
                self.key_labels.extend(label.as_ref().map(|label| (code, label.to_uppercase())));
                if self.keys.insert(code) {
                    self.has_pressed = true;
                    self.just_pressed.extend(self.settings.bindings.action_of_key(code));
                }
            }
            InputEvent::Key { code, .. } => {
                self.keys.remove(&code);
            }
            InputEvent::MouseMotion(reported) => {
                self.mouse_travel += self.mouse.motion(reported);
                if self.mouse_travel.length() > MOUSE_THRESHOLD {
                    self.device = Device::Keyboard;
                }
            }
            InputEvent::RightMouse { is_down } => {
                self.is_right_mouse_down = is_down;
                if is_down {
                    self.device = Device::Keyboard;
                    self.has_pressed = true;
                    self.just_pressed.insert(Action::Jet);
                }
            }
            InputEvent::Wheel(notches) => self.wheel += notches,
            InputEvent::Button { pad, button, is_down: true } => {
                self.select_pad(pad);
                self.has_pressed |= self.buttons.insert(button);
                self.just_pressed.extend(self.settings.bindings.action_of_button(button));
            }
            InputEvent::Button { pad, button, .. } => {
                if self.pad == Some(pad) {
                    self.buttons.remove(&button);
                }
            }
            InputEvent::Axis { pad, axis, value } => {
                let sticks = self.sticks.entry(pad).or_default();
                sticks.set(axis, value);
                if sticks.left() != Vec2::ZERO || sticks.right() != Vec2::ZERO {
                    self.select_pad(pad);
                }
            }
            InputEvent::Unplugged { pad } => {
                self.sticks.remove(&pad);
                if self.pad.take_if(|active| *active == pad).is_some() {
                    self.buttons.clear();
                    self.device = Device::Keyboard;
                }
            }
        }
    }

    fn select_pad(&mut self, pad: usize) {
        self.device = Device::Pad;
        if self.pad.replace(pad) != Some(pad) {
            self.buttons.clear();
        }
    }

    /// Forgets all that is held or pending. Once a menu or another window has the keyboard, the
    /// releases may never come.
    pub fn release_all(&mut self) {
        self.keys.clear();
        self.buttons.clear();
        self.just_pressed.clear();
        self.is_right_mouse_down = false;
        self.assist.release_course();
        (self.mouse_travel, self.wheel, self.recenter_left) = (Vec2::ZERO, 0.0, 0.0);
    }

    /// As if the action's key had been pressed and let go.
    pub fn tap(&mut self, action: Action) {
        self.just_pressed.insert(action);
    }

    fn is_held(&self, action: Action) -> bool {
        let bindings = &self.settings.bindings;
        self.keys.iter().any(|&key| bindings.action_of_key(key) == Some(action))
            || (action == Action::Jet && self.is_right_mouse_down)
            || bindings.button(action).is_some_and(|button| self.buttons.contains(&button))
    }

    fn axis(&self, negative: Action, positive: Action) -> f32 {
        let amount = |action: Action| f32::from(u8::from(self.is_held(action) || self.just_pressed.contains(&action)));
        amount(positive) - amount(negative)
    }

    fn pad_sticks(&self) -> Sticks {
        self.pad.and_then(|pad| self.sticks.get(&pad)).copied().unwrap_or_default()
    }

    pub fn left_stick(&self) -> Vec2 {
        self.pad_sticks().left()
    }

    /// Turns the camera, once for each display frame and before its ticks.
    pub fn look(&mut self, view: &mut View, robot: &Character, dt: f32) {
        let stick = self.pad_sticks().right();
        // Squaring gives fine aim near the centre.
        let by_stick =
            stick * stick.length() * STICK_TURN * Vec2::new(1.0, -1.0) * self.settings.stick_sensitivity * dt;
        let by_keys = Vec2::X * self.axis(Action::LookLeft, Action::LookRight) * KEY_TURN * dt;
        let by_mouse = std::mem::take(&mut self.mouse_travel) * MOUSE_TURN * self.settings.mouse_sensitivity;
        let flip = |is_inverted: bool| if is_inverted { -1.0 } else { 1.0 };
        let turn =
            (by_stick + by_mouse) * Vec2::new(flip(self.settings.invert_x), flip(self.settings.invert_y)) + by_keys;
        self.just_pressed.retain(|action| !matches!(action, Action::LookLeft | Action::LookRight));
        let recenters = self.just_pressed.remove(&Action::Recenter);

        let View { aim, rig, preferences, .. } = view;
        if std::mem::take(&mut self.has_pressed) {
            rig.skip_show();
        }
        if turn != Vec2::ZERO || recenters {
            rig.take_hold(aim);
        }
        (self.assistance, self.swing) = (preferences.assistance(), rig.swing());
        if recenters {
            self.recenter_left = degrees_between(aim.yaw, robot.heading.to_degrees());
        }
        let mut yaw_turn = -turn.x;
        if turn != Vec2::ZERO {
            self.recenter_left = 0.0;
            aim.pitch = clamp_keeping(PITCH_RANGE, aim.pitch, aim.pitch + turn.y);
        } else if self.recenter_left.abs() > 0.05 {
            yaw_turn = damp(0.0, self.recenter_left, RECENTER_LAG, dt);
            self.recenter_left -= yaw_turn;
        }
        aim.yaw += yaw_turn;
        self.assist.turn_course(yaw_turn);
        if aim.yaw.abs() > 360.0 {
            aim.yaw %= 360.0;
        }
        if self.wheel != 0.0 {
            aim.distance = clamp_keeping(
                ZOOM_RANGE,
                aim.distance,
                aim.distance * ZOOM_STEP.powf(-std::mem::take(&mut self.wheel)),
            );
        }
    }
}

/// Clamps to the range, widened to hold `now`: a level may start its camera outside it, and it must not jump in.
fn clamp_keeping((low, high): (f32, f32), now: f32, wanted: f32) -> f32 {
    wanted.clamp(low.min(now), high.max(now))
}

impl InputSource for Controls {
    fn command(&mut self, _: &Sim, aim: &mut Aim) -> Option<Command> {
        let keys = Vec2::new(self.axis(Action::Left, Action::Right), self.axis(Action::Back, Action::Forward));
        let stick = if keys == Vec2::ZERO { self.left_stick() } else { keys.normalize() };
        let respawn = self.just_pressed.contains(&Action::Respawn);
        // A fresh press while the last tick still had that button down waits a tick, so that both edges are seen.
        let waiting = &self.just_pressed & &self.last_held;
        let is_down = |action: &Action| {
            !waiting.contains(action) && (self.just_pressed.contains(action) || self.is_held(*action))
        };
        self.last_held = [Action::Jump, Action::Jet].into_iter().filter(is_down).collect();
        self.just_pressed = waiting;
        let [jump, jet] = [Action::Jump, Action::Jet].map(|action| self.last_held.contains(&action));
        Some(Command { stick: self.assist.hold_course(stick, *aim, self.swing), jump, jet, respawn })
    }

    fn after_tick(&mut self, sim: &Sim, events: &[Event], aim: &mut Aim) {
        if events.iter().any(|event| event.kind == EventKind::RESPAWN) {
            (self.recenter_left, self.swing) = (0.0, 0.0);
        }
        self.assist.after_tick(sim, events, aim, self.assistance);
    }
}
