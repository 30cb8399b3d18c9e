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
    Jet,
    LookLeft,
    LookRight,
    Recenter,
    Respawn,
}

const DEFAULTS: [(Action, KeyCode, Option<Button>); 10] = [
    (Action::Forward, KeyCode::KeyW, None),
    (Action::Back, KeyCode::KeyS, None),
    (Action::Left, KeyCode::KeyA, None),
    (Action::Right, KeyCode::KeyD, None),
    (Action::Jump, KeyCode::Space, Some(Button::South)),
    (Action::Jet, KeyCode::ShiftLeft, Some(Button::West)),
    (Action::LookLeft, KeyCode::KeyQ, None),
    (Action::LookRight, KeyCode::KeyE, None),
    (Action::Recenter, KeyCode::KeyC, Some(Button::LeftTrigger)),
    (Action::Respawn, KeyCode::KeyR, Some(Button::Select)),
];

/// These work too, for as long as nothing else is bound to them.
const SECOND_KEYS: [(Action, KeyCode); 5] = [
    (Action::Jet, KeyCode::ShiftRight),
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
            Self::Jet => "Jet",
            Self::LookLeft => "Look left",
            Self::LookRight => "Look right",
            Self::Recenter => "Recentre camera",
            Self::Respawn => "Back to checkpoint",
        }
    }
}

impl Bindings {
    pub fn key(&self, action: Action) -> KeyCode {
        control(&self.keys, action, |action| Some(DEFAULTS[action as usize].1)).unwrap_or(DEFAULTS[action as usize].1)
    }

    /// None for what the sticks do.
    pub fn button(&self, action: Action) -> Option<Button> {
        control(&self.buttons, action, |action| DEFAULTS[action as usize].2)
    }

    pub fn action_of_key(&self, key: KeyCode) -> Option<Action> {
        let second = SECOND_KEYS.into_iter().find(|&(_, second)| second == key).map(|(action, _)| action);
        Action::all().find(|&action| self.key(action) == key).or(second)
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

/// The player may have given an action's default away before the action existed. It then takes one that they freed.
fn control<T: Copy + PartialEq>(
    chosen: &BTreeMap<Action, T>,
    action: Action,
    default: fn(Action) -> Option<T>,
) -> Option<T> {
    let is_free = |control: &T| !chosen.values().any(|taken| taken == control);
    let freed = chosen.keys().filter_map(|&other| default(other));
    chosen.get(&action).copied().or_else(|| [default(action)?].into_iter().chain(freed).find(is_free))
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
