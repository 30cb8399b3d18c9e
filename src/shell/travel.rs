//! Going from one level to another, which may be a file that turns out not to load.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::menu::Destination;
use super::results::Results;
use super::screens::ScreenStack;
use super::{Screen, Shell, campaign, user_levels};
use crate::game::Game;
use crate::level::settings::NextLevel;
use crate::level::{BUILT_IN, Level, Report, Source, TEMPLATE};
use crate::store::Store;

/// Tells the tools that another level is being played.
#[derive(Debug, Default, PartialEq)]
pub struct Arrival {
    /// None for a built-in level.
    pub file: Option<PathBuf>,
    pub opens_editor: bool,
}

/// What the shell and the tools must agree on when the level changes.
#[derive(Default)]
pub struct LevelChange {
    /// While the tools set this, a change of level waits in `held` for them to ask the author.
    pub has_unsaved_edits: bool,
    pub held: Option<Destination>,
    pub arrival: Option<Arrival>,
    /// The file that was last asked for, and why it did not load.
    pub(super) requested: PathBuf,
    pub(super) failure: Option<(Destination, Report)>,
}

impl Shell {
    /// For a level that was to be played by itself, but does not load.
    pub fn failing(path: &Path, report: Report, store: Store) -> Self {
        let mut shell = Self::new(campaign::built_in(0), store, Screen::LoadFailed);
        (shell.travel.requested, shell.travel.failure) = (path.into(), Some((Destination::Requested, report)));
        shell
    }

    /// Why a level did not load, while the screen says so.
    pub fn failure(&self) -> Option<&Report> {
        self.travel.failure.as_ref().filter(|_| self.screen() == Screen::LoadFailed).map(|(_, report)| report)
    }

    /// Whether it began with a failure, and has played no level since.
    pub fn has_only_failed(&self) -> bool {
        self.screen() == Screen::LoadFailed && self.screens.is_at_bottom()
    }

    /// Plays a file at once, such as one that is dropped on the window.
    pub fn open_file(&mut self, path: PathBuf) {
        self.travel.requested = path;
        self.fade.skip();
        if !self.holds(Destination::Requested) {
            self.go_to(Destination::Requested);
        }
    }

    /// Reads the player's folder again, if its levels are on the screen.
    pub fn refresh_levels(&mut self) {
        if self.screen() == Screen::Levels && !self.fade.is_fading_out() {
            self.user_levels = user_levels::list(&self.level_folder);
            let count = self.menu().map_or(1, |menu| menu.items.len());
            self.screens.select(self.selected().min(count - 1));
        }
    }

    pub(super) fn depart(&mut self, destination: Destination) {
        if !self.holds(destination) {
            self.fade.fade_out_to(destination);
        }
    }

    fn holds(&mut self, destination: Destination) -> bool {
        let must_wait = self.travel.has_unsaved_edits && destination != Destination::Restart;
        self.travel.held = must_wait.then_some(destination);
        must_wait
    }

    /// If the destination does not load, the level that was being played stays, under a screen that says why.
    pub fn go_to(&mut self, destination: Destination) {
        self.campaign.save_progress(&self.game.sim);
        self.rebinding = None;
        match self.enter(destination) {
            Ok(game) => self.game = game,
            Err(report) => {
                self.travel.failure = Some((destination, report));
                if self.screen() != Screen::LoadFailed {
                    self.open(Screen::LoadFailed);
                }
                return;
            }
        }
        self.fade.cut();
        if destination == Destination::Restart {
            self.end_recording("the level started again");
        } else {
            self.end_recording("the level changed");
            self.problems = None;
        }
        self.game.view.aim.yaw = self.game.sim.player().character.heading.to_degrees();
        self.sparks_in_level = campaign::sparks_in(&self.game.sim.level);
        self.screens =
            ScreenStack::new(if destination == Destination::Title { Screen::Title } else { Screen::Playing });
        (self.script, self.results) = (None, Results::default());
        self.reset_input();
        self.apply_settings();
        self.campaign.save_progress(&self.game.sim);
    }

    fn enter(&mut self, destination: Destination) -> Result<Game, Report> {
        let (game, file) = match destination {
            Destination::Restart => return Ok(self.campaign.restart(self.game.sim.level.clone())),
            Destination::Title => (self.campaign.enter_title(), None),
            Destination::Level(index) => (self.campaign.enter(campaign::built_in(index), BUILT_IN[index].0), None),
            Destination::UserLevel(index) => self.enter_file(self.user_levels[index].path.clone())?,
            Destination::Requested => self.enter_file(self.travel.requested.clone())?,
            Destination::Next => match self.game.sim.level.next() {
                Some(NextLevel::BuiltIn(index)) => return self.enter(Destination::Level(index)),
                Some(NextLevel::At(path)) => self.enter_file(path)?,
                None => return Err(Report::plain("this level no longer has a `next`")),
            },
            Destination::NewLevel => {
                // A deleted level's sparks and time must not pass to the new one.
                let added = self.level_folder.add(TEMPLATE, |key| self.campaign.record(key).is_none());
                self.enter_file(added.map_err(Report::plain)?)?
            }
        };
        self.travel.arrival = Some(Arrival { file, opens_editor: destination == Destination::NewLevel });
        Ok(game)
    }

    fn enter_file(&mut self, path: PathBuf) -> Result<(Game, Option<PathBuf>), Report> {
        let level = Arc::new(Level::parse(Source::read(&path)?)?);
        let game = match self.level_folder.key_of(&path) {
            Some(key) => self.campaign.enter(level, &key),
            None => {
                self.campaign.leave_level();
                Game::new(level)
            }
        };
        Ok((game, Some(path)))
    }
}
