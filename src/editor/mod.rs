//! Edit mode. It changes the level's text, which then loads by the ordinary path. Only the window
//! loop knows of it.

mod additions;
mod camera;
mod catalogue;
mod clipboard;
mod dialog;
mod document;
mod entry;
mod excerpt;
mod file;
mod gizmo;
mod guides;
mod history;
mod inspector;
mod knobs;
mod overlay;
mod panels;
mod preview;
mod recovery;
mod rename;
mod scope;
mod session;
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

use self::dialog::{Answer, Dialog};
use self::file::{SavedFile, free_path};
use self::recovery::Recovery;
use self::session::EditSession;
use self::viewport::EditCommand;
use crate::level::assets::Assets;
use crate::scene::{Frame, StaticScene};
use crate::shell::Shell;
use crate::shell::menu::Destination;
use crate::store::{Draft, Drafts};
use crate::view::View;

/// What would cost the author their unsaved work.
#[derive(Clone, Copy)]
enum Exit {
    Quit,
    To(Destination),
}

#[derive(Default)]
pub struct Editor {
    pub is_open: bool,
    /// None while a built-in level is being played.
    pub file: Option<PathBuf>,
    /// Made at the first F2 and kept through play, with its history and unsaved work.
    session: Option<EditSession>,
    /// It waits for the author's answer.
    exit: Option<Exit>,
    recovery: Recovery,
    copy_path: String,
    copy_error: Option<String>,
}

impl Editor {
    pub fn new(file: Option<&Path>) -> Self {
        Self { file: file.map(Path::to_owned), ..Self::default() }
    }

    /// Without this, unsaved work is only in memory.
    pub fn with_drafts(mut self, drafts: Drafts) -> Self {
        self.recovery.drafts = drafts;
        self
    }

    /// On coming to a level that an earlier run left with unsaved work, asks whether to bring that back.
    fn offer_draft(&mut self, shell: &mut Shell) {
        if let Some(word) = self.recovery.look_up(self.file.as_deref()) {
            shell.notice.append(word);
        }
        if self.recovery.offer.is_some() && !self.is_open {
            shell.controls.release_all();
            self.is_open = true;
        }
    }

    fn restore_draft(&mut self, shell: &mut Shell) {
        self.is_open = false;
        self.open(shell);
        match &mut self.session {
            Some(EditSession { document, saved, .. }) => {
                self.recovery.accept(&saved.path).into_iter().for_each(|text| document.replace(text));
            }
            None => self.recovery.offer = None,
        }
    }

    fn update_draft(&mut self) {
        if let Some((warning, session)) = self.recovery.follow(self.session.as_ref()).zip(self.session.as_mut()) {
            session.file_error = Some(warning);
        }
    }

    /// For the end of the program. Gives whether a draft of unsaved work is on disk.
    pub fn close_draft(&mut self) -> bool {
        self.update_draft();
        self.recovery.close()
    }

    /// Shows a message below the picture, until the next edit.
    pub fn announce(&mut self, message: String) {
        if let Some(session) = &mut self.session {
            session.document.notice = Some(message);
        }
    }

    pub fn window_title(&self) -> String {
        let session = self.session.as_ref().filter(|session| self.is_open || session.is_unsaved());
        session.map_or("Inkfall".into(), |session| format!("Inkfall: {}", session.title()))
    }

    /// Switches between playing and editing.
    pub fn toggle(&mut self, shell: &mut Shell) {
        self.follow_shell(shell);
        match self.dialog() {
            Some(Dialog::Copy) => self.is_open = false,
            Some(_) => {}
            None if self.is_open => self.play(shell, None),
            None if shell.is_in_level() => self.open(shell),
            None => {}
        }
    }

    fn open(&mut self, shell: &mut Shell) {
        match (&mut self.session, &self.file) {
            (Some(_), _) if self.is_open => {}
            (Some(EditSession { viewport, .. }), _) => {
                (viewport.free_camera.camera, viewport.free_camera.distance) =
                    (shell.game.view.camera, shell.game.view.aim.distance);
            }
            (None, Some(file)) => match SavedFile::read(file) {
                Ok(saved) => self.session = Some(EditSession::new(saved, &shell.game)),
                Err(error) => return shell.announce(format!("{error:#}")),
            },
            (None, None) => {
                let name = shell.game.sim.level.source.path.display().to_string().replace(':', "-");
                let path = std::path::absolute(format!("my-{name}")).unwrap_or(name.into());
                (self.copy_path, self.copy_error) = (free_path(&path.display().to_string()), None);
            }
        }
        shell.controls.release_all();
        self.is_open = true;
    }

    fn play(&mut self, shell: &mut Shell, from: Option<Vec3>) {
        let Some(EditSession { document, viewport, .. }) = &mut self.session else { return };
        self.is_open = false;
        viewport.cancel_gesture();
        document.commit();
        shell.play_edited(document.level.clone());
        shell.problems = document.errors.clone();
        if let Some(feet) = from {
            let (yaw, ..) = viewport.free_camera.camera.rotation.to_euler(EulerRot::YXZ);
            let game = &mut shell.game;
            crate::sim::player::teleport(&mut game.sim, feet, yaw);
            let preferences = game.view.preferences;
            game.view = View::new(&game.sim);
            (game.view.aim.yaw, game.view.preferences) = (yaw.to_degrees(), preferences);
        }
    }

    /// Deals with a save that the watcher saw, and gives false if there is no session that it could affect.
    pub fn follow_file(&mut self, shell: &mut Shell, fresh: Assets) -> bool {
        let Some(session) = &mut self.session else { return false };
        session.follow_file(fresh);
        if session.external_change.is_some() {
            self.open(shell);
        } else if !self.is_open {
            shell.reload(session.document.errors.clone().map_or_else(|| Ok(session.document.level.clone()), Err));
            if let Some(file_error) = &session.file_error {
                shell.announce(file_error.clone());
            }
        }
        true
    }

    /// Starts afresh with each level. If there is unsaved work, it holds back a request to quit or leave, and asks first.
    pub fn follow_shell(&mut self, shell: &mut Shell) {
        if let Some(arrival) = shell.travel.arrival.take() {
            *self = Self { recovery: std::mem::take(&mut self.recovery), ..Self::new(arrival.file.as_deref()) };
            self.update_draft();
            if arrival.opens_editor {
                self.open(shell);
            }
        }
        self.offer_draft(shell);
        // Edit mode would hide why a dropped file did not load.
        if self.is_open && self.dialog().is_none() && shell.failure().is_some() {
            self.is_open = false;
            self.session.iter().for_each(|session| shell.reload(Ok(session.document.level.clone())));
        }
        shell.travel.has_unsaved_edits = self.session.as_ref().is_some_and(EditSession::is_unsaved);
        let quit = (shell.wants_quit && shell.travel.has_unsaved_edits).then_some(Exit::Quit);
        if let Some(exit) = quit.or(shell.travel.held.take().map(Exit::To)) {
            (shell.wants_quit, self.exit) = (false, Some(exit));
            self.open(shell);
        }
    }

    fn take_exit(&mut self, shell: &mut Shell) {
        match self.exit.take() {
            Some(Exit::To(destination)) => shell.go_to(destination),
            _ => shell.wants_quit = true,
        }
        self.is_open = false;
    }

    /// For when the window has gone with no chance to ask. Gives where any unsaved work was put.
    pub fn rescue(&mut self) -> Result<Option<PathBuf>> {
        let Some(mut session) = self.session.take().filter(EditSession::is_unsaved) else { return Ok(None) };
        session.document.commit();
        let path = free_path(&format!("{}-unsaved", session.saved.path.with_extension("").display()));
        SavedFile::create(path.as_ref(), &session.document.source.text).map(|saved| Some(saved.path))
    }

    fn dialog(&self) -> Option<Dialog> {
        match &self.session {
            _ if self.recovery.offer.is_some() => Some(Dialog::Recover),
            None => self.is_open.then_some(Dialog::Copy),
            Some(session) if session.external_change.is_some() => Some(Dialog::Conflict),
            Some(_) => self.exit.map(|exit| if matches!(exit, Exit::Quit) { Dialog::Quit } else { Dialog::Leave }),
        }
    }

    fn answer(&mut self, answer: Answer, shell: &mut Shell) {
        match (answer, &mut self.session) {
            (Answer::SaveCopy, _) => {
                match SavedFile::create(self.copy_path.as_ref(), &shell.game.sim.level.source.text) {
                    Ok(saved) => {
                        shell.play_edited(shell.game.sim.level.clone());
                        (self.file, self.session) =
                            (Some(saved.path.clone()), Some(EditSession::new(saved, &shell.game)));
                    }
                    Err(error) => self.copy_error = Some(format!("{error:#}")),
                }
            }
            (Answer::Restore, _) => self.restore_draft(shell),
            (Answer::DiscardDraft | Answer::Later, _) => {
                self.recovery
                    .offer
                    .take()
                    .filter(|_| answer == Answer::DiscardDraft)
                    .into_iter()
                    .for_each(Draft::discard);
                self.is_open = self.session.is_some();
            }
            (Answer::KeepMine, Some(session)) => session.resolve_conflict(false),
            (Answer::TakeTheirs, Some(session)) => session.resolve_conflict(true),
            (Answer::SaveAndGo, Some(session)) => {
                if session.save() {
                    self.take_exit(shell);
                }
            }
            (Answer::Discard, _) => {
                self.session = None;
                self.take_exit(shell);
            }
            (Answer::Cancel, Some(_)) => self.exit = None,
            (_, None) => self.is_open = false,
        }
    }

    /// What to draw in place of the game, `seconds` after the last frame.
    pub fn frame(&mut self, seconds: f64) -> Option<(Arc<StaticScene>, Frame)> {
        let session = self.session.as_mut().filter(|_| self.is_open)?;
        Some((session.document.preview.game.view.static_scene().clone(), session.frame(seconds)))
    }

    /// Draws the panels and takes this frame's input.
    pub fn show(&mut self, ui: &mut egui::Ui, shell: &mut Shell) {
        theme::apply(ui.style_mut());
        ui.ctx().global_style_mut(theme::apply);
        let dialog = self.dialog();
        for command in self.session.as_mut().map(|session| session.show(ui, dialog.is_some())).unwrap_or_default() {
            match (command, &mut self.session) {
                (EditCommand::Save, Some(session)) => _ = session.save(),
                (EditCommand::PlayFrom(feet), _) => self.play(shell, Some(feet)),
                _ => self.play(shell, None),
            }
        }
        let file_error = self.session.as_ref().map_or(&self.copy_error, |session| &session.file_error).as_deref();
        let is_stale =
            self.recovery.offer.as_ref().zip(self.file.as_ref()).is_some_and(|(draft, file)| draft.is_older_than(file));
        let file_error = file_error.or(is_stale.then_some("The file has been saved since, and these edits lack that."));
        if let Some(answer) = dialog.and_then(|dialog| dialog.ask(ui.ctx(), &mut self.copy_path, file_error)) {
            self.answer(answer, shell);
        }
        // A drag is drafted when it ends.
        if !ui.input(|input| input.pointer.any_down()) {
            self.update_draft();
        }
    }
}
