//! Everything round the game that needs no device: screens, menus, settings and progress. Each has a small type
//! of its own, and [`Shell`] wires them together. The window feeds it input and time, and draws what it holds.

mod attract;
mod campaign;
mod lamps;
pub mod menu;
mod menu_input;
mod notice;
mod rebinding;
mod replay;
mod results;
mod rumble;
mod screen_fade;
mod screens;
mod settings;
#[cfg(test)]
pub(crate) mod tests;
mod travel;
mod user_levels;

use std::path::PathBuf;
use std::sync::Arc;

use winit::keyboard::KeyCode;

use self::attract::AttractCamera;
use self::campaign::Campaign;
use self::menu::{Menu, MenuAction, MenuBuilder};
pub use self::menu_input::MenuInput;
use self::menu_input::{MenuControls, is_play_input};
use self::notice::Notice;
use self::rebinding::Rebinding;
pub use self::replay::ReplayWriter;
use self::results::Results;
pub use self::results::{byline, format_time, seconds_played};
use self::rumble::Rumble;
use self::screen_fade::ScreenFade;
pub use self::screens::Screen;
use self::screens::ScreenStack;
use self::settings::{SLIDERS, TOGGLES, quality_choice};
pub use self::travel::{Arrival, LevelChange};
use self::user_levels::UserLevel;
use crate::game::{Command, Game, InputSource, MAX_FRAME};
use crate::input::{Action, Bindings, Controls, Device, InputEvent, RebindOutcome};
use crate::level::{Level, Report};
use crate::scene::sound::{Cue, Soundscape};
use crate::script::{Playback, Recorded};
use crate::sim::{Event, EventKind};
use crate::store::{LevelFolder, Settings, Store, Stored};
use crate::view::Preferences;

/// Progress is saved at each of these, as well as at the goal and at each pause.
const SAVED_EVENTS: [EventKind; 4] = [EventKind::CHECKPOINT, EventKind::LAMP, EventKind::PICKUP, EventKind::SWITCH_ON];

pub struct Shell {
    pub game: Game,
    pub controls: Controls,
    pub campaign: Campaign,
    /// Plays in place of the player until it runs out.
    pub script: Option<Playback>,
    pub replay: Option<ReplayWriter>,
    /// What is wrong with the level file as it was last saved.
    pub problems: Option<Report>,
    pub shader_problems: Option<Report>,
    pub notice: Notice,
    pub fade: ScreenFade,
    pub sparks_in_level: u32,
    pub shows_debug: bool,
    pub wants_quit: bool,
    /// For the window to open in the system's file manager.
    pub folder_to_show: Option<PathBuf>,
    pub travel: LevelChange,
    level_folder: LevelFolder,
    user_levels: Vec<UserLevel>,
    settings: Stored<Settings>,
    screens: ScreenStack,
    menu_controls: MenuControls,
    rebinding: Option<Rebinding>,
    results: Results,
    rumble: Rumble,
    /// The robot has just been lost in the sea, and the clock waits while its splash is shown.
    is_watching_splash: bool,
    menu_cues: Vec<Cue>,
}

impl Shell {
    pub fn at_title(store: Store) -> Self {
        let mut shell = Self::new(campaign::built_in(0), store, Screen::Title);
        shell.fade.cut();
        shell
    }

    /// One level by itself. It follows the player's settings, and leaves their progress alone.
    pub fn playing(level: Arc<Level>, store: Store) -> Self {
        Self::new(level, store, Screen::Playing)
    }

    fn new(level: Arc<Level>, Store { mut settings, save, level_folder }: Store, screen: Screen) -> Self {
        settings::clamp_to_ranges(&mut settings.value);
        let mut shell = Self {
            sparks_in_level: campaign::sparks_in(&level),
            game: Game::new(level),
            controls: Controls::default(),
            campaign: Campaign::new(save, screen == Screen::Title),
            script: None,
            replay: None,
            problems: None,
            shader_problems: None,
            notice: Notice::default(),
            fade: ScreenFade::default(),
            shows_debug: false,
            wants_quit: false,
            folder_to_show: None,
            travel: LevelChange::default(),
            level_folder,
            user_levels: Vec::new(),
            settings,
            screens: ScreenStack::new(screen),
            menu_controls: MenuControls::default(),
            rebinding: None,
            results: Results::default(),
            rumble: Rumble::default(),
            is_watching_splash: false,
            menu_cues: Vec::new(),
        };
        shell.apply_settings();
        shell
    }

    // What the window and the UI read.

    pub fn screen(&self) -> Screen {
        self.screens.top()
    }

    pub fn selected(&self) -> usize {
        self.screens.selected()
    }

    pub fn settings(&self) -> &Settings {
        &self.settings.value
    }

    pub fn menu(&self) -> Option<Menu> {
        let builder = MenuBuilder {
            campaign: &self.campaign,
            settings: self.settings(),
            controls: &self.controls,
            rebinding: self.rebinding,
            results: &self.results.lines,
            user_levels: &self.user_levels,
            has_next: self.game.sim.level.settings.next.is_some(),
            retry: self.travel.failure.as_ref().map(|&(destination, _)| destination),
            can_go_back: !self.screens.is_at_bottom(),
            sim: &self.game.sim,
        };
        builder.build(self.screen())
    }

    pub fn is_paused(&self) -> bool {
        self.screens.is_paused()
    }

    /// In play or paused, and not on the way out of the level.
    pub fn is_in_level(&self) -> bool {
        matches!(self.screen(), Screen::Playing | Screen::Unfocused | Screen::Paused) && !self.fade.is_fading_out()
    }

    /// Whether a person, and not a script or a menu, has the robot.
    pub fn is_player_in_control(&self) -> bool {
        self.screen() == Screen::Playing && self.script.is_none()
    }

    /// Whether the next press is to be bound to an action.
    pub fn is_rebinding(&self) -> bool {
        self.rebinding.is_some()
    }

    /// Whether anything changes with no input. If not, the window need not draw.
    pub fn is_animating(&self) -> bool {
        !self.is_paused() || self.fade.is_active() || self.menu_controls.is_repeating() || self.notice.text().is_some()
    }

    /// How hard the pad should shake, from 0 to 1.
    pub fn rumble(&self) -> f32 {
        let is_felt = self.screen() == Screen::Playing && self.controls.device == Device::Pad;
        if is_felt { self.rumble.strength(&self.game.sim) * self.controls.settings.rumble } else { 0.0 }
    }

    pub fn take_soundscape(&mut self) -> Soundscape {
        let mut soundscape = self.game.view.soundscape(&self.game.sim);
        soundscape.cues.append(&mut self.menu_cues);
        soundscape
    }

    // Time.

    /// Runs one display frame.
    pub fn update(&mut self, seconds: f64) {
        let dt = seconds.min(MAX_FRAME) as f32;
        if let Some(destination) = self.fade.update(dt) {
            self.go_to(destination);
        }
        if let Some(input) = self.menu_controls.repeat(dt) {
            self.navigate(input);
        }
        self.notice.update(dt);
        if let Some(warning) = self.settings.take_warning().or_else(|| self.campaign.take_warning()) {
            self.notice.append(warning);
        }
        self.rumble.update(dt);

        let seconds = if self.is_paused() { 0.0 } else { seconds };
        if self.is_player_in_control() {
            self.controls.look(&mut self.game.view, &self.game.sim.player().character, dt);
        } else if self.screen() != Screen::Playing && seconds > 0.0 {
            let camera = AttractCamera::choose(self.screens.contains(Screen::Title), self.campaign.is_last_level());
            camera.update(&mut self.game, self.settings.value.motion, dt);
        }
        if self.is_watching_splash && self.watch_splash(seconds.min(MAX_FRAME) as f32) {
            return;
        }
        let events = self.advance_game(seconds);
        events.iter().for_each(|event| self.on_game_event(event));
        if events.iter().any(|event| SAVED_EVENTS.contains(&event.kind)) {
            self.campaign.save_progress(&self.game.sim);
        }
        if self.is_player_in_control() && self.results.count_down(dt) {
            self.open(Screen::Results);
        }
    }

    /// Gives whether there is more of it to see. Once there is not, the picture cuts to the respawned robot.
    fn watch_splash(&mut self, dt: f32) -> bool {
        self.is_watching_splash = self.is_watching_splash && self.game.view.watch_splash(dt);
        if !self.is_watching_splash {
            self.fade.cut();
        }
        self.is_watching_splash
    }

    fn advance_game(&mut self, seconds: f64) -> Vec<Event> {
        let source: &mut dyn InputSource = match &mut self.script {
            Some(script) => script,
            None if self.screens.top() == Screen::Playing => &mut self.controls,
            None => &mut Command::default(),
        };
        let events = match &mut self.replay {
            Some(replay) => {
                replay.write_if_due(self.game.sim.tick);
                self.game.advance(seconds, &mut Recorded(source, &mut replay.recording))
            }
            None => self.game.advance(seconds, source),
        };
        if let Some(script) = self.script.take_if(|script| !script.has_more(&self.game.sim, &mut self.game.view.aim)) {
            let failure = script.failure().map(|report| report.to_string());
            let why = failure.as_deref().and_then(|report| report.lines().next()).unwrap_or("The script has ended");
            self.announce(format!("{why}\nOver to you"));
            self.reset_input();
        }
        events
    }

    fn on_game_event(&mut self, event: &Event) {
        let sim = &self.game.sim;
        self.rumble.on_event(event);
        match event.kind {
            EventKind::RESPAWN => {
                self.is_watching_splash = self.is_player_in_control();
                self.watch_splash(0.0);
            }
            EventKind::GOAL => self.results = Results::new(sim, self.sparks_in_level, self.campaign.finish_level(sim)),
            _ => {}
        }
    }

    // Input: to the robot in play, and to the menu otherwise.

    pub fn input(&mut self, event: &InputEvent) {
        self.controls.handle_event(event);
        if self.is_rebinding() {
            return self.rebind(event);
        }
        match (self.screen(), event.pressed_key()) {
            (_, Some(KeyCode::F3)) => self.shows_debug = !self.shows_debug,
            (_, Some(KeyCode::F11)) => self.change_settings(|settings| settings.fullscreen = !settings.fullscreen),
            (Screen::Playing | Screen::Unfocused, _) if event.is_pause() => self.pause(Screen::Paused),
            (Screen::Unfocused, _) if is_play_input(event, &self.controls) => {
                // Resuming drops all pending input, such as the mouse's travel. This press must still count.
                self.regain_focus();
                self.controls.handle_event(event);
            }
            (Screen::Playing | Screen::Unfocused, _) => {}
            (Screen::Paused, _) if event.is_pause() => self.navigate(MenuInput::Back),
            _ => {
                let selected = self.menu().and_then(|menu| Some(menu.items.get(self.selected())?.action));
                let is_on_slider = matches!(selected, Some(MenuAction::Slide(_)));
                if let Some(input) = self.menu_controls.translate(event, &self.controls, is_on_slider) {
                    self.navigate(input);
                }
            }
        }
    }

    pub fn navigate(&mut self, input: MenuInput) {
        let Some(menu) = self.menu().filter(|_| !self.fade.is_fading_out()) else { return };
        if self.is_rebinding() && matches!(input, MenuInput::Hover(_)) {
            return;
        }
        let selected = input.select(self.selected(), menu.items.len());
        if selected != self.selected() {
            self.screens.select(selected);
            self.menu_cues.push(Cue::MenuMove);
        }
        let action = menu.items[selected].action;
        if let MenuAction::Slide(index) = action {
            self.change_settings(|settings| SLIDERS[index].respond(input, settings));
        }
        if let Some(action) = input.triggers(action) {
            self.perform(action);
        }
    }

    fn perform(&mut self, action: MenuAction) {
        self.menu_cues.push(if action == MenuAction::Back { Cue::MenuBack } else { Cue::MenuAccept });
        self.rebinding = None;
        match action {
            MenuAction::Open(screen) => self.open(screen),
            MenuAction::Back => self.close(),
            MenuAction::Go(destination) => self.depart(destination),
            MenuAction::ShowLevelFolder => match self.level_folder.create().map(ToOwned::to_owned) {
                Ok(folder) => {
                    self.announce(format!("Levels that you put in {} are listed here", folder.display()));
                    self.folder_to_show = Some(folder);
                }
                Err(error) => self.announce(error.to_string()),
            },
            MenuAction::Respawn => {
                self.close();
                self.controls.tap(Action::Respawn);
            }
            MenuAction::GoToLamp(index) => {
                if lamps::choose(&mut self.game.sim, index) {
                    self.end_recording("another lamp was chosen");
                    self.autosave();
                }
                self.close();
                self.close();
                self.controls.tap(Action::Respawn);
            }
            MenuAction::Quit => self.wants_quit = true,
            MenuAction::Slide(_) => {}
            MenuAction::Toggle(index) => self.change_settings(|settings| *(TOGGLES[index].value)(settings) ^= true),
            MenuAction::StepQuality(steps) => self.change_settings(|all| all.quality = quality_choice(all, steps).0),
            MenuAction::Rebind(action, device) => self.rebinding = Some(Rebinding { action, device }),
            MenuAction::ResetBindings => self.change_settings(|all| all.controls.bindings = Bindings::default()),
        }
    }

    fn rebind(&mut self, event: &InputEvent) {
        let is_press = event.pressed_key().is_some() || event.pressed_button().is_some();
        let Some(rebinding) = self.rebinding.take_if(|_| is_press) else { return };
        match self.change_settings(|settings| rebinding.bind(event, &mut settings.controls.bindings)) {
            None | Some(RebindOutcome::Done) => {}
            Some(RebindOutcome::Swapped(other)) => {
                let control = self.controls.control_name(other, rebinding.device);
                self.announce(format!("\"{}\" had that, and is now on {control}", other.label()));
            }
            Some(RebindOutcome::Reserved) => self.announce("The game keeps that one for itself".into()),
        }
    }

    fn reset_input(&mut self) {
        self.controls.release_all();
        self.menu_controls = MenuControls::new(self.controls.left_stick());
    }

    // Screens and levels.

    fn open(&mut self, screen: Screen) {
        self.screens.push(screen);
        self.refresh_levels();
        self.reset_input();
    }

    fn close(&mut self) {
        let was_orbiting = matches!(self.screen(), Screen::Results | Screen::Ending);
        self.screens.pop();
        self.refresh_levels();
        if was_orbiting && !self.screens.contains(Screen::Results) {
            AttractCamera::stop(&mut self.game);
        }
        self.reset_input();
    }

    fn pause(&mut self, screen: Screen) {
        self.open(screen);
        self.autosave();
    }

    pub fn lose_focus(&mut self) {
        // A level that is about to start must wait for its player too.
        if let Some(destination) = self.fade.skip() {
            self.go_to(destination);
        }
        if self.is_player_in_control() {
            self.pause(Screen::Unfocused);
        }
        self.reset_input();
    }

    /// For a click in the window.
    pub fn regain_focus(&mut self) {
        if self.screen() == Screen::Unfocused {
            self.close();
        }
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

    /// Plays on in an edited level, which no longer counts toward the player's progress.
    pub fn play_edited(&mut self, level: Arc<Level>) {
        self.campaign.leave_level();
        (self.script, self.rebinding) = (None, None);
        (self.screens, self.fade) = (ScreenStack::new(Screen::Playing), ScreenFade::default());
        self.reset_input();
        self.end_recording("edit mode was used");
        self.reload(Ok(level));
    }

    pub fn announce(&mut self, message: String) {
        self.notice.show(message);
    }

    // Files.

    fn change_settings<T>(&mut self, change: impl FnOnce(&mut Settings) -> T) -> T {
        let before = self.settings().clone();
        let result = change(&mut self.settings.value);
        if *self.settings() != before {
            self.menu_cues.push(Cue::MenuMove);
            self.apply_settings();
            self.settings.write();
        }
        result
    }

    fn apply_settings(&mut self) {
        let settings = &self.settings.value;
        self.controls.settings = settings.controls.clone();
        self.game.view.preferences = Preferences {
            extra_fov: settings.fov - Settings::default().fov,
            motion: settings.motion,
            assist: settings.controls.camera_assist,
        };
    }

    /// For when a script could not reproduce what comes next.
    fn end_recording(&mut self, why: &str) {
        if self.replay.take().is_some() {
            self.announce(format!("The recording is saved, and has ended because {why}"));
        }
    }

    /// Writes all that would be lost if the program ended now.
    pub fn autosave(&mut self) {
        self.campaign.save_progress(&self.game.sim);
        if let Some(replay) = &self.replay {
            replay.write();
        }
    }

    /// Returns once everything is on disk. Nothing is written after it.
    pub fn shut_down(&mut self) {
        self.autosave();
        self.settings.close();
        self.campaign.save.close();
        if let Some(replay) = &mut self.replay {
            replay.close();
        }
    }
}
