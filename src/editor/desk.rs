//! One file being edited: the draft, its file and the view of it.

use anyhow::Result;
use egui::{Rect, Ui};

use super::camera::FreeCamera;
use super::disk::Disk;
use super::draft::Draft;
use super::entry::Entry;
use super::panels;
use super::viewport::{Order, Viewport};
use crate::game::{Game, MAX_FRAME};
use crate::level::Source;
use crate::level::assets::Assets;
use crate::scene::Frame;

pub struct Desk {
    pub draft: Draft,
    pub disk: Disk,
    /// What another program saved while there was unsaved work, until the author has chosen.
    pub rival: Option<Disk>,
    pub viewport: Viewport,
    pub search: String,
    /// Why the file could not be read or written.
    pub trouble: Option<String>,
}

impl Desk {
    pub fn new(disk: Disk, game: &Game) -> Self {
        let draft = Draft::new(Source::new(&disk.path, &disk.text), game.sim.level.clone());
        let screen = Rect::from_min_size(egui::Pos2::ZERO, egui::Vec2::splat(1.0));
        let viewport = Viewport::new(FreeCamera { camera: game.view.camera, distance: game.view.aim.distance, screen });
        Self { draft, disk, rival: None, viewport, search: String::new(), trouble: None }
    }

    pub fn is_unsaved(&self) -> bool {
        self.draft.source.text != self.disk.text || !self.draft.proposal.is_empty()
    }

    pub fn title(&self) -> String {
        format!("{} ({})", self.disk.path.display(), if self.is_unsaved() { "unsaved" } else { "saved" })
    }

    /// Takes in what another program saved, unless that would cost unsaved work. Gives whether the file exists.
    fn compare_with_file(&mut self) -> Result<bool> {
        let Some(now) = self.disk.again()? else { return Ok(false) };
        self.rival = None;
        if now.text == self.disk.text {
            self.disk = now;
            return Ok(true);
        }
        self.viewport.let_go();
        self.draft.accept();
        let is_harmless = !self.is_unsaved() || now.text == self.draft.source.text;
        self.rival = Some(now);
        if is_harmless {
            self.settle(true);
        }
        Ok(true)
    }

    /// The file, or a model or picture that it names, has been written.
    pub fn follow_file(&mut self, fresh: Assets) {
        self.trouble = self.compare_with_file().err().map(|error| format!("{error:#}"));
        self.draft.reload_with(fresh);
    }

    /// Ends a conflict. Taking the rival's text can be undone like any edit.
    pub fn settle(&mut self, takes_rival: bool) {
        if let Some(rival) = self.rival.take() {
            if takes_rival {
                self.draft.replace(rival.text.clone());
            }
            self.disk = rival;
        }
    }

    /// Gives whether the file now holds the work.
    pub fn save(&mut self) -> bool {
        self.draft.accept();
        // The watcher may not have told of another program's save yet.
        let written = self.compare_with_file().and_then(|exists| {
            let is_due = self.rival.is_none() && (self.is_unsaved() || !exists);
            if is_due { self.disk.write(&self.draft.source.text) } else { Ok(()) }
        });
        self.trouble = written.err().map(|error| format!("Not saved: {error:#}. Your changes are still here."));
        self.trouble.is_none() && self.rival.is_none()
    }

    /// Gives the orders that reach beyond the desk.
    pub fn show(&mut self, ui: &mut Ui, is_asking: bool) -> Vec<Order> {
        let context = ui.ctx().clone();
        // A field gives up the keyboard on Enter or Escape, and that key is still the field's.
        let was_typing = context.text_edit_focused();
        self.viewport.view.screen = context.content_rect();
        let orders = panels::show(ui, self);
        let area = ui.available_rect_before_wrap();
        let Self { draft, viewport, .. } = self;
        let mut orders: Vec<Order> = orders.into_iter().filter_map(|order| viewport.obey(order, draft)).collect();
        if !is_asking {
            orders.extend(viewport.interact(ui, area, was_typing, draft));
        }
        if !context.text_edit_focused() && !ui.input(|input| input.pointer.any_down()) {
            draft.accept();
        }
        viewport.paint(ui, area, draft);
        orders
    }

    pub fn frame(&mut self, seconds: f64) -> Frame {
        let (Game { sim, view, .. }, free) = (&mut self.draft.scene.game, &mut self.viewport.view);
        (free.camera.fov, free.camera.far) = (sim.level.settings.camera.fov, sim.level.settings.camera.far);
        (view.camera, view.aim.distance) = (free.camera, free.distance);
        view.time += seconds.min(MAX_FRAME);
        // The ripples show only on a wet robot, so they are turned on for whoever is tuning them.
        let distortion = f32::from(self.draft.selection.contains(&Entry::single("distortion")));
        Frame { distortion, ..view.frame(sim) }
    }
}
