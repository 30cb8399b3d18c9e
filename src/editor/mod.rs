//! Edit mode. It changes the level's text, which then loads by the ordinary path. Only the window
//! loop knows of it.

mod camera;
mod desk;
mod disk;
mod draft;
mod entry;
mod handles;
mod history;
mod inspector;
mod panels;
mod preview;
mod question;
mod scene;
mod splice;
#[cfg(test)]
mod tests;
mod text;
mod theme;
mod viewport;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use glam::{EulerRot, Vec3};

use self::desk::Desk;
use self::disk::{Disk, free_path};
use self::question::{Answer, Question};
use self::viewport::Order;
use crate::level::assets::Assets;
use crate::scene::{Frame, StaticScene};
use crate::shell::Shell;
use crate::view::View;

#[derive(Default)]
pub struct Editor {
    pub is_open: bool,
    /// None while a built-in level is being played.
    pub file: Option<PathBuf>,
    /// Made at the first F2 and kept through play, with its history and unsaved work.
    desk: Option<Desk>,
    is_quitting: bool,
    copy_path: String,
    copy_trouble: Option<String>,
}

impl Editor {
    pub fn new(file: Option<&Path>) -> Self {
        Self { file: file.map(Path::to_owned), ..Self::default() }
    }

    pub fn window_title(&self) -> String {
        let desk = self.desk.as_ref().filter(|desk| self.is_open || desk.is_unsaved());
        desk.map_or("Inkfall".into(), |desk| format!("Inkfall: {}", desk.title()))
    }

    /// Switches between playing and editing.
    pub fn toggle(&mut self, shell: &mut Shell) {
        match self.question() {
            Some(Question::Copy) => self.is_open = false,
            Some(_) => {}
            None if self.is_open => self.play(shell, None),
            None if shell.is_in_level() => self.open(shell),
            None => {}
        }
    }

    fn open(&mut self, shell: &mut Shell) {
        match (&mut self.desk, &self.file) {
            (Some(_), _) if self.is_open => {}
            (Some(Desk { viewport, .. }), _) => {
                (viewport.view.camera, viewport.view.distance) = (shell.game.view.camera, shell.game.view.aim.distance);
            }
            (None, Some(file)) => match Disk::read(file) {
                Ok(disk) => self.desk = Some(Desk::new(disk, &shell.game)),
                Err(error) => return shell.announce(format!("{error:#}")),
            },
            (None, None) => {
                let name = shell.game.sim.level.source.path.display().to_string();
                let path = std::path::absolute(format!("my-{name}")).unwrap_or(name.into());
                (self.copy_path, self.copy_trouble) = (free_path(&path.display().to_string()), None);
            }
        }
        shell.controls.release_all();
        self.is_open = true;
    }

    fn play(&mut self, shell: &mut Shell, from: Option<Vec3>) {
        let Some(Desk { draft, viewport, .. }) = &mut self.desk else { return };
        self.is_open = false;
        viewport.let_go();
        draft.accept();
        shell.play_edited(draft.level.clone());
        shell.problems = draft.errors.clone();
        if let Some(feet) = from {
            let (yaw, ..) = viewport.view.camera.rotation.to_euler(EulerRot::YXZ);
            let game = &mut shell.game;
            crate::sim::player::put(&mut game.sim, feet, yaw);
            let preferences = game.view.preferences;
            game.view = View::new(&game.sim);
            (game.view.aim.yaw, game.view.preferences) = (yaw.to_degrees(), preferences);
        }
    }

    /// Deals with a save that the watcher saw, and gives false if there is no draft that it could affect.
    pub fn follow_file(&mut self, shell: &mut Shell, fresh: Assets) -> bool {
        let Some(desk) = &mut self.desk else { return false };
        desk.follow_file(fresh);
        if desk.rival.is_some() {
            self.open(shell);
        } else if !self.is_open {
            shell.reload(desk.draft.errors.clone().map_or_else(|| Ok(desk.draft.level.clone()), Err));
            if let Some(trouble) = &desk.trouble {
                shell.announce(trouble.clone());
            }
        }
        true
    }

    /// Turns a wish to quit into a question if there is unsaved work.
    pub fn guard_quit(&mut self, shell: &mut Shell) {
        if shell.wants_quit && self.desk.as_ref().is_some_and(Desk::is_unsaved) {
            (shell.wants_quit, self.is_quitting) = (false, true);
            self.open(shell);
        }
    }

    /// For when the window has gone with no chance to ask. Gives where any unsaved work was put.
    pub fn rescue(&mut self) -> Result<Option<PathBuf>> {
        let Some(mut desk) = self.desk.take().filter(Desk::is_unsaved) else { return Ok(None) };
        desk.draft.accept();
        let path = free_path(&format!("{}-unsaved", desk.disk.path.with_extension("").display()));
        Disk::create(path.as_ref(), &desk.draft.source.text).map(|disk| Some(disk.path))
    }

    fn question(&self) -> Option<Question> {
        match &self.desk {
            None => self.is_open.then_some(Question::Copy),
            Some(desk) if desk.rival.is_some() => Some(Question::Conflict),
            Some(_) => self.is_quitting.then_some(Question::Quit),
        }
    }

    fn answer(&mut self, answer: Answer, shell: &mut Shell) {
        match (answer, &mut self.desk) {
            (Answer::SaveCopy, _) => match Disk::create(self.copy_path.as_ref(), &shell.game.sim.level.source.text) {
                Ok(disk) => {
                    shell.play_edited(shell.game.sim.level.clone());
                    (self.file, self.desk) = (Some(disk.path.clone()), Some(Desk::new(disk, &shell.game)));
                }
                Err(error) => self.copy_trouble = Some(format!("{error:#}")),
            },
            (Answer::KeepMine, Some(desk)) => desk.settle(false),
            (Answer::TakeTheirs, Some(desk)) => desk.settle(true),
            (Answer::SaveAndQuit, Some(desk)) => shell.wants_quit = desk.save(),
            (Answer::Discard, _) => (self.desk, self.is_open, shell.wants_quit) = (None, false, true),
            (Answer::Cancel, Some(_)) => self.is_quitting = false,
            (_, None) => self.is_open = false,
        }
    }

    /// What to draw in place of the game, `seconds` after the last frame.
    pub fn frame(&mut self, seconds: f64) -> Option<(Arc<StaticScene>, Frame)> {
        let desk = self.desk.as_mut().filter(|_| self.is_open)?;
        Some((desk.draft.scene.game.view.static_scene().clone(), desk.frame(seconds)))
    }

    /// Draws the panels and takes this frame's input.
    pub fn show(&mut self, ui: &mut egui::Ui, shell: &mut Shell) {
        theme::apply(ui.style_mut());
        ui.ctx().global_style_mut(theme::apply);
        let question = self.question();
        for order in self.desk.as_mut().map(|desk| desk.show(ui, question.is_some())).unwrap_or_default() {
            match (order, &mut self.desk) {
                (Order::Save, Some(desk)) => _ = desk.save(),
                (Order::PlayFrom(feet), _) => self.play(shell, Some(feet)),
                _ => self.play(shell, None),
            }
        }
        let trouble = self.desk.as_ref().map_or(&self.copy_trouble, |desk| &desk.trouble).as_deref();
        if let Some(answer) = question.and_then(|question| question.ask(ui.ctx(), &mut self.copy_path, trouble)) {
            self.answer(answer, shell);
        }
    }
}
