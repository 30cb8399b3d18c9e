//! One file being edited: its document, what is on disk, and the viewport.

use anyhow::Result;
use egui::{Rect, Ui};

use super::camera::FreeCamera;
use super::document::Document;
use super::entry::EntryId;
use super::file::SavedFile;
use super::panels;
use super::viewport::{EditCommand, Viewport};
use crate::game::{Game, MAX_FRAME};
use crate::level::Source;
use crate::level::assets::Assets;
use crate::scene::Frame;

pub struct EditSession {
    pub document: Document,
    pub saved: SavedFile,
    /// What another program saved while there was unsaved work, until the author has chosen.
    pub external_change: Option<SavedFile>,
    pub viewport: Viewport,
    pub search: String,
    /// Why the file could not be read or written.
    pub file_error: Option<String>,
}

impl EditSession {
    pub fn new(saved: SavedFile, game: &Game) -> Self {
        let document = Document::new(Source::new(&saved.path, &saved.text), game.sim.level.clone());
        let screen = Rect::from_min_size(egui::Pos2::ZERO, egui::Vec2::splat(1.0));
        let viewport = Viewport::new(FreeCamera { camera: game.view.camera, distance: game.view.aim.distance, screen });
        Self { document, saved, external_change: None, viewport, search: String::new(), file_error: None }
    }

    pub fn is_unsaved(&self) -> bool {
        self.document.source.text != self.saved.text || !self.document.pending.is_empty()
    }

    pub fn title(&self) -> String {
        format!("{} ({})", self.saved.path.display(), if self.is_unsaved() { "unsaved" } else { "saved" })
    }

    /// Takes in what another program saved, unless that would cost unsaved work. Gives whether the file exists.
    fn compare_with_file(&mut self) -> Result<bool> {
        let Some(now) = self.saved.reread()? else { return Ok(false) };
        self.external_change = None;
        if now.text == self.saved.text {
            self.saved = now;
            return Ok(true);
        }
        self.viewport.cancel_gesture();
        self.document.commit();
        let loses_nothing = !self.is_unsaved() || now.text == self.document.source.text;
        self.external_change = Some(now);
        if loses_nothing {
            self.resolve_conflict(true);
        }
        Ok(true)
    }

    /// The file, or a model or texture that it names, has been written.
    pub fn follow_file(&mut self, fresh: Assets) {
        self.file_error = self.compare_with_file().err().map(|error| format!("{error:#}"));
        self.document.reload_with(fresh);
    }

    /// Ends a conflict. Taking the other program's text can be undone like any edit.
    pub fn resolve_conflict(&mut self, takes_external: bool) {
        if let Some(external_change) = self.external_change.take() {
            if takes_external {
                self.document.replace(external_change.text.clone());
            }
            self.saved = external_change;
        }
    }

    /// Gives whether the file now holds the work.
    pub fn save(&mut self) -> bool {
        self.document.commit();
        // The watcher may not have told of another program's save yet.
        let written = self.compare_with_file().and_then(|exists| {
            let must_write = self.external_change.is_none() && (self.is_unsaved() || !exists);
            if must_write { self.saved.write(&self.document.source.text) } else { Ok(()) }
        });
        self.file_error = written.err().map(|error| format!("Not saved: {error:#}. Your changes are still here."));
        self.file_error.is_none() && self.external_change.is_none()
    }

    /// Draws the panels and takes input. Gives back the commands that only the `Editor` can carry out.
    pub fn show(&mut self, ui: &mut Ui, has_dialog: bool) -> Vec<EditCommand> {
        let context = ui.ctx().clone();
        // A field gives up the keyboard on Enter or Escape, and that key is still the field's.
        let was_typing = context.text_edit_focused();
        self.viewport.free_camera.screen = context.content_rect();
        let prefab = self.document.open_prefab();
        let commands = panels::show(ui, self);
        let area = ui.available_rect_before_wrap();
        let Self { document, viewport, .. } = self;
        let mut commands: Vec<EditCommand> =
            commands.into_iter().filter_map(|command| viewport.execute(command, document)).collect();
        if !has_dialog {
            commands.extend(viewport.interact(ui, area, was_typing, document));
        }
        if !context.text_edit_focused() && !ui.input(|input| input.pointer.any_down()) {
            document.commit();
        }
        viewport.paint(ui, area, document);
        // What found a placement would hide its parts.
        if document.open_prefab() != prefab {
            self.search.clear();
        }
        commands
    }

    pub fn frame(&mut self, seconds: f64) -> Frame {
        self.document.preview.run_motions(seconds.min(MAX_FRAME));
        let (Game { sim, view, .. }, free) = (&mut self.document.preview.game, &mut self.viewport.free_camera);
        (free.camera.fov, free.camera.far) = (sim.level.settings.camera.fov, sim.level.settings.camera.far);
        (view.camera, view.aim.distance) = (free.camera, free.distance);
        view.time += seconds.min(MAX_FRAME);
        // The ripples show only on a wet robot, so they are turned on for whoever is tuning them.
        let distortion = f32::from(self.document.selection.contains(&EntryId::single("distortion")));
        Frame { distortion, ..view.frame(sim) }
    }
}
