//! What each menu holds. `ui` draws it, and `navigation` carries it out.

use super::settings::{SLIDERS, TOGGLES};
use super::{Screen, Shell, clock};
use crate::input::{Action, Device};
use crate::level::BUILT_IN;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Destination {
    Title,
    /// A built-in level, from where it was left if it was.
    Level(usize),
    /// The same level, from its start.
    Again,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    Open(Screen),
    Back,
    Go(Destination),
    Respawn,
    Quit,
    /// Indices into the tables in `settings`.
    Slide(usize),
    Toggle(usize),
    Rebind(Action, Device),
    ResetBindings,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Detail {
    None,
    Text(String),
    Slider { share: f32, text: String },
    Toggle(bool),
    Score { sparks: u32, of: u32, note: String },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub label: String,
    pub detail: Detail,
    pub act: Act,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Menu {
    pub title: String,
    /// Lines under the title.
    pub notes: Vec<String>,
    pub items: Vec<Item>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    Camera,
    Sound,
    Display,
}

impl Group {
    fn label(self) -> &'static str {
        match self {
            Self::Camera => "Camera and comfort",
            Self::Sound => "Sound and rumble",
            Self::Display => "Display",
        }
    }
}

fn button(label: &str, act: Act) -> Item {
    Item { label: label.into(), detail: Detail::None, act }
}

impl Shell {
    pub fn menu(&self) -> Option<Menu> {
        let open = |label: &str, screen: Screen| button(label, Act::Open(screen));
        let back = || button("Back", Act::Back);
        let leave = if self.is_campaign {
            button("Title screen", Act::Go(Destination::Title))
        } else {
            button("Quit", Act::Quit)
        };
        let mut notes = Vec::new();
        let (title, items): (&str, Vec<Item>) = match self.screen() {
            Screen::Playing | Screen::Away => return None,
            Screen::Title => {
                let current = self.store.progress.value.current.as_deref();
                let start = match BUILT_IN.iter().position(|&(name, _)| Some(name) == current) {
                    Some(index) => button("Continue", Act::Go(Destination::Level(index))),
                    None => button("Play", Act::Go(Destination::Level(0))),
                };
                let quit = button("Quit", Act::Quit);
                ("Inkfall", vec![start, open("Levels", Screen::Levels), open("Settings", Screen::Settings), quit])
            }
            Screen::Levels => {
                ("Levels", (0..BUILT_IN.len()).map(|index| self.level_item(index)).chain([back()]).collect())
            }
            Screen::Paused => {
                let rest = [
                    button("Back to checkpoint", Act::Respawn),
                    open("Start level again", Screen::Restart),
                    open("Settings", Screen::Settings),
                    leave,
                ];
                ("Paused", [button("Resume", Act::Back)].into_iter().chain(self.onward_item()).chain(rest).collect())
            }
            Screen::Restart => {
                notes = vec!["Your sparks and checkpoint here will be lost.".into()];
                ("Start again?", vec![back(), button("Start again", Act::Go(Destination::Again))])
            }
            Screen::Settings => {
                let groups = [Group::Camera, Group::Sound, Group::Display]
                    .map(|group| open(group.label(), Screen::Options(group)));
                let bindings = [("Keyboard", Device::Keyboard), ("Gamepad", Device::Pad)]
                    .map(|(label, device)| open(label, Screen::Bindings(device)));
                ("Settings", groups.into_iter().chain(bindings).chain([back()]).collect())
            }
            Screen::Options(group) => (group.label(), self.option_items(group).chain([back()]).collect()),
            Screen::Bindings(device) => {
                let items =
                    self.binding_items(device).chain([button("Reset all controls", Act::ResetBindings), back()]);
                (if device == Device::Pad { "Gamepad" } else { "Keyboard" }, items.collect())
            }
            Screen::Results => {
                notes = self.results.clone();
                let rest =
                    [button("Keep exploring", Act::Back), button("Play it again", Act::Go(Destination::Again)), leave];
                ("Up and running!", self.onward_item().into_iter().chain(rest).collect())
            }
            Screen::Ending => {
                notes = self.ending_notes();
                ("The works sing", vec![leave])
            }
        };
        Some(Menu { title: title.into(), notes, items })
    }

    /// The way on from a finished level of the story.
    fn onward_item(&self) -> Option<Item> {
        match self.next_level() {
            _ if !self.game.sim.finished => None,
            Some(next) => Some(button("Next level", Act::Go(Destination::Level(next)))),
            None => self.is_last_level().then(|| button("Onward", Act::Open(Screen::Ending))),
        }
    }

    fn level_item(&self, index: usize) -> Item {
        let record = self.store.progress.value.levels.get(BUILT_IN[index].0).cloned().unwrap_or_default();
        let note = match record.best_seconds {
            Some(seconds) => clock(seconds),
            None if record.underway.is_some() => "begun".into(),
            None => "new".into(),
        };
        let (label, of) = super::campaign::SUMMARIES[index].clone();
        Item {
            label,
            detail: Detail::Score { sparks: record.sparks, of, note },
            act: Act::Go(Destination::Level(index)),
        }
    }

    fn option_items(&self, group: Group) -> impl Iterator<Item = Item> {
        let mut settings = self.store.settings.value.clone();
        let mut items: Vec<Item> = Vec::new();
        for (index, slider) in SLIDERS.iter().enumerate().filter(|(_, slider)| slider.group == group) {
            let value = *(slider.value)(&mut settings);
            let detail = Detail::Slider { share: slider.share(value), text: slider.text(value) };
            items.push(Item { label: slider.label.into(), detail, act: Act::Slide(index) });
        }
        for (index, toggle) in TOGGLES.iter().enumerate().filter(|(_, toggle)| toggle.group == group) {
            items.push(Item {
                label: toggle.label.into(),
                detail: Detail::Toggle(*(toggle.value)(&mut settings)),
                act: Act::Toggle(index),
            });
        }
        items.into_iter()
    }

    fn binding_items(&self, device: Device) -> impl Iterator<Item = Item> {
        let can_bind = move |action: &Action| {
            device == Device::Keyboard || self.controls.options.bindings.button(*action).is_some()
        };
        Action::all().filter(can_bind).map(move |action| {
            let text = match self.listening {
                Some((waiting, Device::Keyboard)) if waiting == action => "press a key...".into(),
                Some((waiting, Device::Pad)) if waiting == action => "press a button...".into(),
                _ => self.controls.name(action, device),
            };
            Item { label: action.label().into(), detail: Detail::Text(text), act: Act::Rebind(action, device) }
        })
    }
}
