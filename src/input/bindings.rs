//! Which keys and pad buttons do what. Keys are physical, so WASD is in the same place on any layout.

use std::collections::BTreeMap;

use gilrs::Button;
use serde::{Deserialize, Serialize};
use winit::keyboard::KeyCode;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Forward,
    Back,
    Left,
    Right,
    Jump,
    LookLeft,
    LookRight,
    Recenter,
    Respawn,
}

const DEFAULTS: [(Action, KeyCode, Option<Button>); 9] = [
    (Action::Forward, KeyCode::KeyW, None),
    (Action::Back, KeyCode::KeyS, None),
    (Action::Left, KeyCode::KeyA, None),
    (Action::Right, KeyCode::KeyD, None),
    (Action::Jump, KeyCode::Space, Some(Button::South)),
    (Action::LookLeft, KeyCode::KeyQ, None),
    (Action::LookRight, KeyCode::KeyE, None),
    (Action::Recenter, KeyCode::KeyC, Some(Button::LeftTrigger)),
    (Action::Respawn, KeyCode::KeyR, Some(Button::Select)),
];

/// These move the robot too, for as long as nothing else is bound to them.
const ARROWS: [(Action, KeyCode); 4] = [
    (Action::Forward, KeyCode::ArrowUp),
    (Action::Back, KeyCode::ArrowDown),
    (Action::Left, KeyCode::ArrowLeft),
    (Action::Right, KeyCode::ArrowRight),
];

/// Pause, the editor, the debug view and fullscreen, which cannot be rebound.
const RESERVED_KEYS: [KeyCode; 4] = [KeyCode::Escape, KeyCode::F2, KeyCode::F3, KeyCode::F11];

/// Only what the player has changed, so that an action added later gets its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bindings {
    keys: BTreeMap<Action, KeyCode>,
    buttons: BTreeMap<Action, Button>,
}

#[derive(Debug, PartialEq)]
pub enum RebindOutcome {
    Done,
    /// This action had that key or button, and has been given the old one in exchange.
    Swapped(Action),
    Reserved,
}

impl Action {
    pub fn all() -> impl Iterator<Item = Self> {
        DEFAULTS.into_iter().map(|(action, ..)| action)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Forward => "Forward",
            Self::Back => "Backward",
            Self::Left => "Left",
            Self::Right => "Right",
            Self::Jump => "Jump",
            Self::LookLeft => "Look left",
            Self::LookRight => "Look right",
            Self::Recenter => "Recentre camera",
            Self::Respawn => "Back to checkpoint",
        }
    }
}

impl Bindings {
    pub fn key(&self, action: Action) -> KeyCode {
        self.keys.get(&action).copied().unwrap_or(DEFAULTS[action as usize].1)
    }

    /// None for what the sticks do.
    pub fn button(&self, action: Action) -> Option<Button> {
        self.buttons.get(&action).copied().or(DEFAULTS[action as usize].2)
    }

    pub fn action_of_key(&self, key: KeyCode) -> Option<Action> {
        let arrow = ARROWS.into_iter().find(|&(_, arrow)| arrow == key).map(|(action, _)| action);
        Action::all().find(|&action| self.key(action) == key).or(arrow)
    }

    pub fn action_of_button(&self, button: Button) -> Option<Action> {
        Action::all().find(|&action| self.button(action) == Some(button))
    }

    pub fn bind_key(&mut self, action: Action, key: KeyCode) -> RebindOutcome {
        if RESERVED_KEYS.contains(&key) {
            return RebindOutcome::Reserved;
        }
        let (old, holder) = (self.key(action), Action::all().find(|&other| self.key(other) == key));
        bind_or_swap(&mut self.keys, (action, key), holder.zip(Some(old)))
    }

    pub fn bind_button(&mut self, action: Action, button: Button) -> RebindOutcome {
        if matches!(button, Button::Start | Button::Unknown) {
            return RebindOutcome::Reserved;
        }
        let displaced = self.action_of_button(button).zip(self.button(action));
        bind_or_swap(&mut self.buttons, (action, button), displaced)
    }
}

/// Swapping means that no action is ever left without a control, and no control does two things.
fn bind_or_swap<T>(
    map: &mut BTreeMap<Action, T>,
    (action, new): (Action, T),
    displaced: Option<(Action, T)>,
) -> RebindOutcome {
    map.insert(action, new);
    match displaced.filter(|(other, _)| *other != action) {
        Some((other, old)) => {
            map.insert(other, old);
            RebindOutcome::Swapped(other)
        }
        None => RebindOutcome::Done,
    }
}
