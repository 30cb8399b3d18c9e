//! All of the program that is round the game but is not a device: screens, menus, settings and
//! progress. The window feeds it input and time, and draws what it holds.

mod campaign;
mod curtain;
pub mod menu;
mod navigation;
mod settings;
mod tape;
#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;

use self::curtain::Curtain;
use self::menu::{Destination, Group};
pub use self::navigation::MenuInput;
use self::navigation::Repeater;
pub use self::tape::Tape;
use crate::game::{Command, Game, InputSource, MAX_FRAME};
use crate::input::{Action, Controls, Device};
use crate::level::{Level, Report};
use crate::scene::sound::{Cue, Soundscape};
use crate::script::{Playback, Recorded};
use crate::sim::water::is_player_in_water;
use crate::sim::{Event, EventKind};
use crate::store::{Settings, Store};
use crate::view::camera::Aim;
use crate::view::{Preferences, damp, hardness};

/// Seconds from the goal to the results, and for which a notice stays.
const RESULTS_DELAY: f32 = 0.9;
const NOTICE_TIME: f32 = 8.0;
/// Landings softer than this, on the scale of `hardness`, are not felt. A full jump is 0.45.
const HARD_LANDING: f32 = 0.55;
const WATER_RUMBLE: f32 = 0.18;
/// Seconds.
const RUMBLE_DECAY: f32 = 0.12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Screen {
    Title,
    Levels,
    Playing,
    /// Paused because another window has the keyboard. No menu hides the level from its author.
    Away,
    Paused,
    /// Asks before a run is thrown away.
    Restart,
    Settings,
    Options(Group),
    Bindings(Device),
    Results,
    Ending,
}

pub struct Shell {
    pub game: Game,
    pub controls: Controls,
    pub store: Store,
    /// Plays in place of the player until it runs out.
    pub script: Option<Playback>,
    pub tape: Option<Tape>,
    /// What is wrong with the level file as it was last saved.
    pub problems: Option<Report>,
    pub shader_problems: Option<Report>,
    /// A message, and the seconds that it has left.
    pub notice: Option<(String, f32)>,
    pub curtain: Curtain,
    pub sparks_in_level: u32,
    pub shows_debug: bool,
    pub wants_quit: bool,
    /// From the bottom up, each with its selected item.
    screens: Vec<(Screen, usize)>,
    /// Whether it began at the title screen, and which built-in level is being played if so.
    is_campaign: bool,
    level_index: Option<usize>,
    listening: Option<(Action, Device)>,
    repeater: Repeater,
    results: Vec<String>,
    until_results: Option<f32>,
    cues: Vec<Cue>,
    jolt: f32,
}

/// Minutes, seconds and tenths.
pub fn clock(seconds: f32) -> String {
    let tenths = (seconds * 10.0) as u32;
    format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10)
}

impl Shell {
    pub fn at_title(store: Store) -> Self {
        let mut shell = Self::playing(campaign::built_in(0), store);
        shell.is_campaign = true;
        shell.screens = vec![(Screen::Title, 0)];
        shell.curtain.opacity = 1.0;
        shell
    }

    /// One level by itself. It follows the player's settings, and leaves their progress alone.
    pub fn playing(level: Arc<Level>, store: Store) -> Self {
        let mut shell = Self {
            sparks_in_level: campaign::sparks_in(&level),
            game: Game::new(level),
            controls: Controls::default(),
            store,
            script: None,
            tape: None,
            problems: None,
            shader_problems: None,
            notice: None,
            curtain: Curtain::default(),
            shows_debug: false,
            wants_quit: false,
            screens: vec![(Screen::Playing, 0)],
            is_campaign: false,
            level_index: None,
            listening: None,
            repeater: Repeater::default(),
            results: Vec::new(),
            until_results: None,
            cues: Vec::new(),
            jolt: 0.0,
        };
        settings::keep_in_range(&mut shell.store.settings.value);
        shell.apply_settings();
        shell
    }

    pub fn screen(&self) -> Screen {
        self.screens.last().map_or(Screen::Playing, |&(screen, _)| screen)
    }

    pub fn selected(&self) -> usize {
        self.screens.last().map_or(0, |&(_, selected)| selected)
    }

    pub fn settings(&self) -> &Settings {
        &self.store.settings.value
    }

    fn is_showing(&self, screen: Screen) -> bool {
        self.screens.iter().any(|&(shown, _)| shown == screen)
    }

    pub fn is_paused(&self) -> bool {
        (self.is_showing(Screen::Paused) || self.is_showing(Screen::Away)) && self.screen() != Screen::Ending
    }

    /// Whether the picture changes with no input. If not, the window need not draw.
    pub fn is_animating(&self) -> bool {
        let is_fading = self.curtain.opacity > 0.0 || self.curtain.is_closing();
        !self.is_paused() || is_fading || self.is_repeating() || self.notice.is_some()
    }

    fn open(&mut self, screen: Screen) {
        self.screens.retain(|&(shown, _)| shown != Screen::Away);
        self.screens.push((screen, 0));
        self.let_go();
    }

    fn close(&mut self) {
        let was_orbiting = matches!(self.screen(), Screen::Results | Screen::Ending);
        self.screens.truncate(self.screens.len().max(2) - 1);
        if was_orbiting && !self.is_showing(Screen::Results) {
            self.game.view.aim = Aim { yaw: self.game.view.aim.yaw, ..Aim::at_start(&self.game.sim.level) };
        }
        self.let_go();
    }

    fn let_go(&mut self) {
        self.controls.let_go();
        self.repeater = Repeater::at_rest(self.controls.left_stick());
    }

    fn pause(&mut self) {
        self.open(Screen::Paused);
        self.keep_safe();
    }

    pub fn lose_focus(&mut self) {
        // A level that is about to start must wait for its player too.
        if let Some(destination) = self.curtain.close_at_once() {
            self.go(destination);
        }
        if self.screen() == Screen::Playing && self.script.is_none() {
            self.open(Screen::Away);
            self.keep_safe();
        }
        self.let_go();
    }

    /// A click in the window.
    pub fn come_back(&mut self) {
        if self.screen() == Screen::Away {
            self.close();
        }
    }

    /// Writes down all that would be lost if the program ended now.
    pub fn keep_safe(&mut self) {
        self.save_progress();
        if let Some(tape) = &self.tape {
            tape.write();
        }
    }

    /// Returns once everything is on disk. Nothing is written after it.
    pub fn shut_down(&mut self) {
        self.keep_safe();
        self.store.settings.finish();
        self.store.progress.finish();
        if let Some(tape) = &mut self.tape {
            tape.writer.finish();
        }
    }

    pub fn announce(&mut self, message: String) {
        self.notice = Some((message, NOTICE_TIME));
    }

    fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) {
        let before = self.settings().clone();
        change(&mut self.store.settings.value);
        if *self.settings() != before {
            self.cues.push(Cue::MenuMove);
            self.apply_settings();
            self.store.settings.save();
        }
    }

    fn apply_settings(&mut self) {
        let settings = &self.store.settings.value;
        self.controls.options = settings.controls.clone();
        self.game.view.preferences =
            Preferences { extra_fov: settings.fov - Settings::default().fov, liveliness: settings.motion };
    }

    /// Takes a newly saved level. A bad one leaves the last good one running.
    pub fn reload(&mut self, loaded: Result<Arc<Level>, Report>) {
        match loaded {
            Ok(level) => {
                self.end_recording("the level changed");
                self.sparks_in_level = campaign::sparks_in(&level);
                self.game.reload(level);
                self.problems = None;
            }
            Err(report) => self.problems = Some(report),
        }
    }

    /// Plays on in a level that is now its author's, and so no part of the player's progress.
    pub fn play_edited(&mut self, level: Arc<Level>) {
        (self.is_campaign, self.level_index, self.script, self.listening) = (false, None, None, None);
        (self.screens, self.curtain) = (vec![(Screen::Playing, 0)], Curtain::default());
        self.let_go();
        self.end_recording("edit mode was used");
        self.reload(Ok(level));
    }

    /// A script could not reproduce what comes next, so the recording ends while it is still true.
    fn end_recording(&mut self, why: &str) {
        if self.tape.take().is_some() {
            self.announce(format!("The recording is saved, and has ended because {why}"));
        }
    }

    fn go(&mut self, destination: Destination) {
        self.save_progress();
        self.end_recording("the level started again");
        (self.game, self.level_index) = match destination {
            Destination::Title => (Game::new(campaign::built_in(0)), None),
            Destination::Level(index) => (self.resumed(index), Some(index)),
            Destination::Again => (Game::new(self.game.sim.level.clone()), self.level_index),
        };
        self.game.view.aim.yaw = self.game.sim.player().character.heading.to_degrees();
        self.sparks_in_level = campaign::sparks_in(&self.game.sim.level);
        self.screens = vec![(if destination == Destination::Title { Screen::Title } else { Screen::Playing }, 0)];
        (self.script, self.until_results) = (None, None);
        self.let_go();
        self.apply_settings();
        self.save_progress();
    }

    /// Runs one display frame.
    pub fn update(&mut self, seconds: f64) {
        let dt = seconds.min(MAX_FRAME) as f32;
        if let Some(destination) = self.curtain.update(dt) {
            self.go(destination);
        }
        self.repeat_held(dt);
        self.notice = self.notice.take().map(|(message, left)| (message, left - dt)).filter(|(_, left)| *left > 0.0);
        if let Some(trouble) = self.store.settings.take_trouble().or_else(|| self.store.progress.take_trouble()) {
            let earlier = self.notice.take().map(|(message, _)| message + "\n");
            self.announce(earlier.unwrap_or_default() + &trouble);
        }
        self.jolt = damp(self.jolt, 0.0, RUMBLE_DECAY, dt);

        for event in self.advance_game(if self.is_paused() { 0.0 } else { seconds }, dt) {
            self.react(&event);
        }
        if self.screen() == Screen::Playing && self.script.is_none() {
            self.until_results = self.until_results.map(|left| left - dt);
            if self.until_results.take_if(|left| *left <= 0.0).is_some() {
                self.open(Screen::Results);
            }
        }
    }

    fn advance_game(&mut self, seconds: f64, dt: f32) -> Vec<Event> {
        let is_in_control = self.screen() == Screen::Playing;
        if is_in_control && self.script.is_none() {
            let assist = self.settings().motion;
            self.controls.look(&mut self.game.view.aim, &self.game.sim.player().character, assist, dt);
        } else if !is_in_control && seconds > 0.0 {
            self.show_off(dt);
        }
        let input_source: &mut dyn InputSource = match &mut self.script {
            Some(script) => script,
            None if is_in_control => &mut self.controls,
            None => &mut Command::default(),
        };
        let events = match &mut self.tape {
            Some(tape) => {
                tape.keep_up(self.game.sim.tick);
                self.game.advance(seconds, &mut Recorded(input_source, &mut tape.recording))
            }
            None => self.game.advance(seconds, input_source),
        };
        if let Some(script) = self.script.take_if(|script| !script.has_more(&self.game.sim, &mut self.game.view.aim)) {
            let failure = script.failure().map(|report| report.to_string());
            let why = failure.as_deref().and_then(|report| report.lines().next()).unwrap_or("The script has ended");
            self.announce(format!("{why}\nOver to you"));
            self.let_go();
        }
        events
    }

    /// Moves the camera behind the title and the results.
    fn show_off(&mut self, dt: f32) {
        /// Degrees, degrees a second, and metres.
        const TITLE_SWAY: f32 = 14.0;
        const ORBIT_SPEED: f32 = 9.0;
        const FINALE: Aim = Aim { yaw: 0.0, pitch: 18.0, distance: 28.0 };
        let (start, motion) = (Aim::at_start(&self.game.sim.level), self.settings().motion);
        let (is_title, goal) = (self.is_showing(Screen::Title), if self.is_last_level() { FINALE } else { start });
        let view = &mut self.game.view;
        if is_title {
            view.aim.yaw = start.yaw + TITLE_SWAY * motion * (view.time * 0.15).sin() as f32;
        } else {
            view.aim.yaw = (view.aim.yaw + ORBIT_SPEED * motion * dt) % 360.0;
            view.aim.pitch = damp(view.aim.pitch, goal.pitch, 1.5, dt);
            view.aim.distance = damp(view.aim.distance, goal.distance, 1.5, dt);
        }
    }

    fn react(&mut self, event: &Event) {
        match event.kind {
            EventKind::Land { speed } if hardness(speed) > HARD_LANDING => self.jolt = hardness(speed),
            EventKind::Respawn => {
                self.curtain.opacity = 1.0;
                self.controls.recenter(self.game.view.aim, &self.game.sim.player().character);
            }
            EventKind::Checkpoint | EventKind::Pickup => self.save_progress(),
            EventKind::Goal => {
                self.finish_level();
                self.save_progress();
                self.until_results = Some(RESULTS_DELAY);
            }
            _ => {}
        }
    }

    /// How hard the pad should shake, from 0 to 1.
    pub fn rumble(&self) -> f32 {
        const TOO_FAINT: f32 = 0.05;
        let strength = self.jolt.max(if is_player_in_water(&self.game.sim) { WATER_RUMBLE } else { 0.0 });
        let is_felt = self.screen() == Screen::Playing && self.controls.device == Device::Pad && strength > TOO_FAINT;
        if is_felt { strength * self.controls.options.rumble } else { 0.0 }
    }

    pub fn take_soundscape(&mut self) -> Soundscape {
        let mut soundscape = self.game.view.soundscape(&self.game.sim);
        soundscape.cues.append(&mut self.cues);
        soundscape
    }
}
