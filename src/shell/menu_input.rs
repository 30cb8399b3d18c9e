//! Turns keys, buttons and the stick into menu input, with key repeat.

use gilrs::Button;
use glam::Vec2;
use winit::keyboard::KeyCode;

use super::menu::MenuAction;
use crate::input::{Action, Bindings, Controls, InputEvent};

/// Seconds before a held direction repeats in a menu, and between repeats.
const REPEAT_DELAY: f32 = 0.4;
const REPEAT_INTERVAL: f32 = 0.1;
/// Share of full tilt at which a stick counts as pushed.
const STICK_PUSH: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MenuInput {
    Up,
    Down,
    Left,
    Right,
    Accept,
    Back,
    /// The pointer has moved onto this item, clicked it, or dragged its slider to a share of its range.
    Hover(usize),
    Click(usize),
    Drag(usize, f32),
}

#[derive(Default)]
pub struct MenuControls {
    /// A direction that is being held, and the seconds until it repeats.
    held: Option<(MenuInput, f32)>,
    stick: Option<MenuInput>,
}

impl MenuControls {
    /// A stick that is still pushed from play must move again before it counts in a menu.
    pub fn new(stick: Vec2) -> Self {
        Self { held: None, stick: stick_in_menu(stick) }
    }

    /// `controls` must have had the event already. Left and right repeat only on a slider.
    pub fn translate(&mut self, event: &InputEvent, controls: &Controls, is_on_slider: bool) -> Option<MenuInput> {
        let pressed = match event {
            InputEvent::Axis { .. } | InputEvent::Unplugged { .. } => {
                let pushed = stick_in_menu(controls.left_stick());
                if std::mem::replace(&mut self.stick, pushed) == pushed {
                    return None;
                }
                pushed
            }
            InputEvent::MouseMotion(_) | InputEvent::RightMouse { .. } | InputEvent::Wheel(_) => return None,
            InputEvent::Key { .. } => event.pressed_key().and_then(|key| key_in_menu(key, &controls.settings.bindings)),
            InputEvent::Button { .. } => event.pressed_button().and_then(button_in_menu),
        };
        let repeats = |input: &MenuInput| match input {
            MenuInput::Left | MenuInput::Right => is_on_slider,
            _ => matches!(input, MenuInput::Up | MenuInput::Down),
        };
        self.held = pressed.filter(repeats).map(|input| (input, REPEAT_DELAY));
        pressed
    }

    /// Gives the held direction each time that it repeats.
    pub fn repeat(&mut self, dt: f32) -> Option<MenuInput> {
        let (input, wait) = self.held?;
        self.held = Some((input, if wait > dt { wait - dt } else { REPEAT_INTERVAL }));
        (wait <= dt).then_some(input)
    }

    pub fn is_repeating(&self) -> bool {
        self.held.is_some()
    }
}

impl MenuInput {
    /// Which of `count` items is selected after this input.
    pub(super) fn select(self, selected: usize, count: usize) -> usize {
        match self {
            Self::Up => (selected + count - 1) % count,
            Self::Down => (selected + 1) % count,
            Self::Hover(index) | Self::Click(index) | Self::Drag(index, _) => index,
            _ => selected,
        }
        .min(count - 1)
    }

    /// What this input does while an item with the action `selected` is selected.
    pub(super) fn triggers(self, selected: MenuAction) -> Option<MenuAction> {
        match (self, selected) {
            (Self::Back, _) => Some(MenuAction::Back),
            (Self::Left, MenuAction::StepQuality(steps)) => Some(MenuAction::StepQuality(-steps)),
            (Self::Left | Self::Right, MenuAction::Toggle(_) | MenuAction::StepQuality(_))
            | (Self::Accept | Self::Click(_), _) => Some(selected),
            _ => None,
        }
    }
}

/// Whether the event shows that the player wants to play: a bound key, any button, or a pushed stick.
pub fn is_play_input(event: &InputEvent, controls: &Controls) -> bool {
    event.pressed_key().is_some_and(|key| controls.settings.bindings.action_of_key(key).is_some())
        || event.pressed_button().is_some()
        || matches!(event, InputEvent::Axis { .. }) && stick_in_menu(controls.left_stick()).is_some()
}

fn key_in_menu(key: KeyCode, bindings: &Bindings) -> Option<MenuInput> {
    Some(match (key, bindings.action_of_key(key)) {
        (KeyCode::Enter | KeyCode::NumpadEnter | KeyCode::Space, _) => MenuInput::Accept,
        (KeyCode::Escape | KeyCode::Backspace, _) => MenuInput::Back,
        (KeyCode::ArrowUp, _) => MenuInput::Up,
        (KeyCode::ArrowDown | KeyCode::Tab, _) => MenuInput::Down,
        (KeyCode::ArrowLeft, _) => MenuInput::Left,
        (KeyCode::ArrowRight, _) => MenuInput::Right,
        (_, Some(Action::Forward)) => MenuInput::Up,
        (_, Some(Action::Back)) => MenuInput::Down,
        (_, Some(Action::Left)) => MenuInput::Left,
        (_, Some(Action::Right)) => MenuInput::Right,
        _ => return None,
    })
}

fn button_in_menu(button: Button) -> Option<MenuInput> {
    Some(match button {
        Button::South | Button::Start => MenuInput::Accept,
        Button::East => MenuInput::Back,
        Button::DPadUp => MenuInput::Up,
        Button::DPadDown => MenuInput::Down,
        Button::DPadLeft => MenuInput::Left,
        Button::DPadRight => MenuInput::Right,
        _ => return None,
    })
}

fn stick_in_menu(stick: Vec2) -> Option<MenuInput> {
    (stick.length() > STICK_PUSH).then(|| match (stick.y.abs() > stick.x.abs(), stick.y > 0.0, stick.x > 0.0) {
        (true, true, _) => MenuInput::Up,
        (true, false, _) => MenuInput::Down,
        (false, _, true) => MenuInput::Right,
        (false, _, false) => MenuInput::Left,
    })
}
