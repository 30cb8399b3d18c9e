//! What each menu holds. `ui` draws it, and the shell carries out its actions.

use super::campaign::{Campaign, SUMMARIES};
use super::rebinding::Rebinding;
use super::settings::{SLIDERS, TOGGLES, quality_choice};
use super::user_levels::UserLevel;
use super::{Screen, byline, format_time, lamps};
use crate::input::{Action, Controls, Device};
use crate::level::BUILT_IN;
use crate::sim::Sim;
use crate::store::Settings;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Destination {
    Title,
    /// A built-in level, from where it was left if it was.
    Level(usize),
    /// The same for one of those that the Levels menu found in the player's folder.
    UserLevel(usize),
    /// What the level's `next` names.
    Next,
    /// The file that was dropped on the window, or given on the command line.
    Requested,
    /// A new file in the player's folder, in edit mode.
    NewLevel,
    /// The same level, from its start.
    Restart,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MenuAction {
    Open(Screen),
    Back,
    Go(Destination),
    ShowLevelFolder,
    Respawn,
    /// Counts the lit lamps, from the earliest.
    GoToLamp(usize),
    Quit,
    /// Indices into the tables in `settings`.
    Slide(usize),
    Toggle(usize),
    /// Forward or back through the choices.
    StepQuality(isize),
    Rebind(Action, Device),
    ResetBindings,
}

/// What an item shows beside its label.
#[derive(Clone, Debug, PartialEq)]
pub enum Widget {
    None,
    Text(String),
    Slider { share: f32, text: String },
    Toggle(bool),
    Score { sparks: u32, of: u32, note: String, byline: String },
}

#[derive(Clone, Debug, PartialEq)]
pub struct MenuItem {
    pub label: String,
    pub widget: Widget,
    pub action: MenuAction,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Menu {
    pub title: String,
    /// Lines under the title.
    pub notes: Vec<String>,
    pub items: Vec<MenuItem>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SettingsPage {
    Camera,
    Sound,
    Display,
}

impl SettingsPage {
    fn label(self) -> &'static str {
        match self {
            Self::Camera => "Camera and comfort",
            Self::Sound => "Sound and rumble",
            Self::Display => "Display",
        }
    }
}

fn button(label: &str, action: MenuAction) -> MenuItem {
    MenuItem { label: label.into(), widget: Widget::None, action }
}

/// All that the menus show or depend on.
pub(super) struct MenuBuilder<'a> {
    pub campaign: &'a Campaign,
    pub settings: &'a Settings,
    pub controls: &'a Controls,
    pub rebinding: Option<Rebinding>,
    pub results: &'a [String],
    pub sim: &'a Sim,
    pub user_levels: &'a [UserLevel],
    /// Whether the level has a `next`.
    pub has_next: bool,
    /// What last failed to load.
    pub retry: Option<Destination>,
    pub can_go_back: bool,
}

impl MenuBuilder<'_> {
    pub fn build(&self, screen: Screen) -> Option<Menu> {
        let open = |label: &str, screen: Screen| button(label, MenuAction::Open(screen));
        let back = || button("Back", MenuAction::Back);
        let leave = if self.campaign.is_active() {
            button("Title screen", MenuAction::Go(Destination::Title))
        } else {
            button("Quit", MenuAction::Quit)
        };
        let mut notes = Vec::new();
        let (title, items): (&str, Vec<MenuItem>) = match screen {
            Screen::Playing | Screen::Unfocused => return None,
            Screen::Title => {
                let start = match self.campaign.level_to_continue() {
                    Some(index) => button("Continue", MenuAction::Go(Destination::Level(index))),
                    None => button("Play", MenuAction::Go(Destination::Level(0))),
                };
                let quit = button("Quit", MenuAction::Quit);
                ("Inkfall", vec![start, open("Levels", Screen::Levels), open("Settings", Screen::Settings), quit])
            }
            Screen::Levels => {
                let new = cfg!(feature = "tools").then(|| button("New level", MenuAction::Go(Destination::NewLevel)));
                let rest = [button("Open your level folder", MenuAction::ShowLevelFolder), back()];
                ("Levels", self.level_items().chain(new).chain(rest).collect())
            }
            Screen::LoadFailed => {
                let retry = self.retry.map(|destination| button("Try again", MenuAction::Go(destination)));
                let away = if self.can_go_back { back() } else { leave };
                ("That level did not load", retry.into_iter().chain([away]).collect())
            }
            Screen::Paused => {
                let lamps = (lamps::items(self.sim).len() > 1).then(|| open("Go to a lamp", Screen::Lamps));
                let items = [button("Resume", MenuAction::Back)].into_iter().chain(self.onward_item());
                let items = items.chain([button("Back to checkpoint", MenuAction::Respawn)]).chain(lamps);
                let rest =
                    [open("Start level again", Screen::ConfirmRestart), open("Settings", Screen::Settings), leave];
                ("Paused", items.chain(rest).collect())
            }
            Screen::Lamps => ("Lit lamps", lamps::items(self.sim).into_iter().chain([back()]).collect()),
            Screen::ConfirmRestart => {
                notes = vec![match self.campaign.is_keeping_record() {
                    true => "The lamps and switches here start anew. Your sparks are kept.".into(),
                    false => "Your sparks and checkpoint here will be lost.".into(),
                }];
                ("Start again?", vec![back(), button("Start again", MenuAction::Go(Destination::Restart))])
            }
            Screen::Settings => {
                let pages = [SettingsPage::Camera, SettingsPage::Sound, SettingsPage::Display]
                    .map(|page| open(page.label(), Screen::Options(page)));
                let bindings = [("Keyboard", Device::Keyboard), ("Gamepad", Device::Pad)]
                    .map(|(label, device)| open(label, Screen::Bindings(device)));
                ("Settings", pages.into_iter().chain(bindings).chain([back()]).collect())
            }
            Screen::Options(page) => (page.label(), self.option_items(page).chain([back()]).collect()),
            Screen::Bindings(device) => {
                let items =
                    self.binding_items(device).chain([button("Reset all controls", MenuAction::ResetBindings), back()]);
                (if device == Device::Pad { "Gamepad" } else { "Keyboard" }, items.collect())
            }
            Screen::Results => {
                notes = self.results.to_vec();
                let rest = [
                    button("Keep exploring", MenuAction::Back),
                    button("Play it again", MenuAction::Go(Destination::Restart)),
                    leave,
                ];
                ("Up and running!", self.onward_item().into_iter().chain(rest).collect())
            }
            Screen::Ending => {
                notes = self.campaign.ending_notes();
                ("The works sing", vec![leave])
            }
        };
        Some(Menu { title: title.into(), notes, items })
    }

    /// The way on from a finished level.
    fn onward_item(&self) -> Option<MenuItem> {
        match self.campaign.next_level() {
            _ if !self.sim.finished => None,
            Some(next) => Some(button("Next level", MenuAction::Go(Destination::Level(next)))),
            None if self.has_next => Some(button("Next level", MenuAction::Go(Destination::Next))),
            None => self.campaign.is_last_level().then(|| button("Onward", MenuAction::Open(Screen::Ending))),
        }
    }

    fn level_items(&self) -> impl Iterator<Item = MenuItem> {
        let built_in = SUMMARIES.iter().enumerate().map(|(index, (title, sparks))| MenuItem {
            widget: self.score(BUILT_IN[index].0, *sparks, ""),
            ..button(title, MenuAction::Go(Destination::Level(index)))
        });
        built_in.chain(self.user_levels.iter().enumerate().map(|(index, level)| MenuItem {
            widget: match level.sparks {
                Some(sparks) => self.score(&level.key, sparks, &level.author),
                None => Widget::Text("does not load".into()),
            },
            ..button(&level.title, MenuAction::Go(Destination::UserLevel(index)))
        }))
    }

    fn score(&self, key: &str, of: u32, author: &str) -> Widget {
        let record = self.campaign.record(key);
        let note = match record.and_then(|record| record.best_seconds) {
            Some(seconds) => format_time(seconds),
            None if record.is_some_and(|record| record.underway.is_some()) => "begun".into(),
            None => "new".into(),
        };
        // Its author may have taken sparks out since.
        let sparks = record.map_or(0, |record| record.sparks.min(of));
        Widget::Score { sparks, of, note, byline: byline(author) }
    }

    fn option_items(&self, page: SettingsPage) -> impl Iterator<Item = MenuItem> {
        let mut settings = self.settings.clone();
        let mut items: Vec<MenuItem> = Vec::new();
        for (index, slider) in SLIDERS.iter().enumerate().filter(|(_, slider)| slider.page == page) {
            let value = *(slider.value)(&mut settings);
            let widget = Widget::Slider { share: slider.share(value), text: slider.text(value) };
            items.push(MenuItem { label: slider.label.into(), widget, action: MenuAction::Slide(index) });
        }
        for (index, toggle) in TOGGLES.iter().enumerate().filter(|(_, toggle)| toggle.page == page) {
            items.push(MenuItem {
                label: toggle.label.into(),
                widget: Widget::Toggle(*(toggle.value)(&mut settings)),
                action: MenuAction::Toggle(index),
            });
        }
        if page == SettingsPage::Display {
            let widget = Widget::Text(quality_choice(&settings, 0).1.into());
            items.push(MenuItem { label: "Quality".into(), widget, action: MenuAction::StepQuality(1) });
        }
        items.into_iter()
    }

    fn binding_items(&self, device: Device) -> impl Iterator<Item = MenuItem> {
        let can_bind = move |action: &Action| {
            device == Device::Keyboard || self.controls.settings.bindings.button(*action).is_some()
        };
        Action::all().filter(can_bind).map(move |action| {
            let text = match self.rebinding {
                Some(Rebinding { action: waiting, device: Device::Keyboard }) if waiting == action => {
                    "press a key...".into()
                }
                Some(Rebinding { action: waiting, device: Device::Pad }) if waiting == action => {
                    "press a button...".into()
                }
                _ => self.controls.control_name(action, device),
            };
            MenuItem {
                label: action.label().into(),
                widget: Widget::Text(text),
                action: MenuAction::Rebind(action, device),
            }
        })
    }
}
