//! Routes the player's input: to the robot in play, and to the menu otherwise.

use gilrs::Button;
use glam::Vec2;
use winit::keyboard::KeyCode;

use super::menu::Act;
use super::settings::{SLIDERS, TOGGLES};
use super::{Screen, Shell};
use crate::input::{Action, Bindings, Device, Raw, Rebound};
use crate::scene::sound::Cue;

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

/// A direction that is being held in a menu, and the seconds until it repeats.
#[derive(Default)]
pub struct Repeater {
    held: Option<(MenuInput, f32)>,
    stick: Option<MenuInput>,
}

impl Repeater {
    /// A stick that is still pushed from play must move again before it counts in a menu.
    pub fn at_rest(stick: Vec2) -> Self {
        Self { held: None, stick: stick_in_menu(stick) }
    }
}

impl Shell {
    pub fn input(&mut self, raw: &Raw) {
        self.controls.feed(raw);
        let key = match *raw {
            Raw::Key { code, is_down: true, .. } => Some(code),
            _ => None,
        };
        let button = match *raw {
            Raw::Button { button, is_down: true, .. } => Some(button),
            _ => None,
        };
        let wants_pause = key == Some(KeyCode::Escape) || button == Some(Button::Start);
        let wants_play = key.is_some_and(|key| self.controls.options.bindings.action_of_key(key).is_some())
            || button.is_some()
            || matches!(raw, Raw::Axis { .. }) && stick_in_menu(self.controls.left_stick()).is_some();
        if self.listening.is_some() {
            return self.listen(key, button);
        }
        match (self.screen(), key) {
            (_, Some(KeyCode::F3)) => self.shows_debug = !self.shows_debug,
            (_, Some(KeyCode::F11)) => self.change_settings(|settings| settings.fullscreen = !settings.fullscreen),
            (Screen::Playing | Screen::Away, _) if wants_pause => self.pause(),
            (Screen::Away, _) if wants_play => {
                // The press counts, but not the mouse's way back to the window.
                self.come_back();
                self.controls.feed(raw);
            }
            (Screen::Playing | Screen::Away, _) => {}
            (Screen::Paused, _) if wants_pause => self.navigate(MenuInput::Back),
            _ => self.menu_key(raw, key.and_then(|key| self.key_in_menu(key)).or(button.and_then(button_in_menu))),
        }
    }

    fn key_in_menu(&self, key: KeyCode) -> Option<MenuInput> {
        Some(match (key, self.controls.options.bindings.action_of_key(key)) {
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

    fn menu_key(&mut self, raw: &Raw, mut pressed: Option<MenuInput>) {
        match raw {
            Raw::Axis { .. } | Raw::Unplugged { .. } => {
                let pushed = stick_in_menu(self.controls.left_stick());
                if std::mem::replace(&mut self.repeater.stick, pushed) == pushed {
                    return;
                }
                pressed = pushed;
            }
            Raw::MouseMotion(_) | Raw::Wheel(_) => return,
            Raw::Key { .. } | Raw::Button { .. } => {}
        }
        let is_on_slider = self
            .menu()
            .is_some_and(|menu| menu.items.get(self.selected()).is_some_and(|item| matches!(item.act, Act::Slide(_))));
        let repeats = |input: &MenuInput| match input {
            MenuInput::Left | MenuInput::Right => is_on_slider,
            _ => matches!(input, MenuInput::Up | MenuInput::Down),
        };
        self.repeater.held = pressed.filter(repeats).map(|input| (input, REPEAT_DELAY));
        if let Some(input) = pressed {
            self.navigate(input);
        }
    }

    pub(super) fn repeat_held(&mut self, dt: f32) {
        if let Some((input, wait)) = self.repeater.held {
            self.repeater.held = Some((input, if wait > dt { wait - dt } else { REPEAT_INTERVAL }));
            if wait <= dt {
                self.navigate(input);
            }
        }
    }

    /// Whether the next press is to be bound to an action.
    pub fn is_listening(&self) -> bool {
        self.listening.is_some()
    }

    pub(super) fn is_repeating(&self) -> bool {
        self.repeater.held.is_some()
    }

    pub fn navigate(&mut self, input: MenuInput) {
        let Some(menu) = self.menu().filter(|_| !self.curtain.is_closing()) else { return };
        let (count, before) = (menu.items.len(), self.selected());
        let selected = match input {
            MenuInput::Up => (before + count - 1) % count,
            MenuInput::Down => (before + 1) % count,
            MenuInput::Hover(_) if self.listening.is_some() => before,
            MenuInput::Hover(index) | MenuInput::Click(index) | MenuInput::Drag(index, _) => index,
            _ => before,
        }
        .min(count - 1);
        if let Some((_, selection)) = self.screens.last_mut() {
            *selection = selected;
        }
        if selected != before {
            self.cues.push(Cue::MenuMove);
        }
        match (input, menu.items[selected].act) {
            (MenuInput::Back, _) => self.act(Act::Back),
            (MenuInput::Drag(_, share), Act::Slide(index)) => {
                self.change_settings(|settings| SLIDERS[index].set(settings, Some(share), 0.0))
            }
            (MenuInput::Left | MenuInput::Right, Act::Slide(index)) => {
                let steps = if input == MenuInput::Left { -1.0 } else { 1.0 };
                self.change_settings(|settings| SLIDERS[index].set(settings, None, steps));
            }
            (MenuInput::Left | MenuInput::Right, act @ Act::Toggle(_))
            | (MenuInput::Accept | MenuInput::Click(_), act) => self.act(act),
            _ => {}
        }
    }

    fn act(&mut self, act: Act) {
        self.cues.push(if act == Act::Back { Cue::MenuBack } else { Cue::MenuAccept });
        self.listening = None;
        match act {
            Act::Open(screen) => self.open(screen),
            Act::Back => self.close(),
            Act::Go(destination) => self.curtain.close(destination),
            Act::Respawn => {
                self.close();
                self.controls.tap(Action::Respawn);
            }
            Act::Quit => self.wants_quit = true,
            Act::Slide(_) => {}
            Act::Toggle(index) => self.change_settings(|settings| *(TOGGLES[index].value)(settings) ^= true),
            Act::Rebind(action, device) => self.listening = Some((action, device)),
            Act::ResetBindings => self.change_settings(|settings| settings.controls.bindings = Bindings::default()),
        }
    }

    /// Takes the next press as an action's new control. Pause, or the other device, calls it off.
    fn listen(&mut self, key: Option<KeyCode>, button: Option<Button>) {
        let Some((action, device)) = self.listening.take_if(|_| key.is_some() || button.is_some()) else { return };
        let mut bindings = self.controls.options.bindings.clone();
        let outcome = match (device, key, button) {
            (_, Some(KeyCode::Escape), _) | (_, _, Some(Button::Start)) => return,
            (Device::Keyboard, Some(key), _) => bindings.bind_key(action, key),
            (Device::Pad, _, Some(button)) => bindings.bind_button(action, button),
            _ => return,
        };
        self.change_settings(|settings| settings.controls.bindings = bindings);
        match outcome {
            Rebound::Done => {}
            Rebound::Swapped(other) => self.announce(format!(
                "\"{}\" had that, and is now on {}",
                other.label(),
                self.controls.name(other, device)
            )),
            Rebound::Reserved => self.announce("The game keeps that one for itself".into()),
        }
    }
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
