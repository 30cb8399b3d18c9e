//! A test harness that drives the editor with egui events, and no window.

mod additions;
mod edits;
mod includes;
mod machines;
mod names;
mod pointer;
mod prefabs;
mod properties;
mod safety;

use std::fs;
use std::path::PathBuf;

use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use glam::{UVec2, Vec3};
use serde_json::json;
use tempfile::TempDir;

use super::Editor;
use super::document::Document;
use super::entry::{Change, EntryId};
use super::session::EditSession;
use crate::level::{Level, Source};
use crate::shell::Shell;
use crate::store::Store;

/// A floor, with a 2 m cube on it ahead of the robot.
const YARD: &str = "version = 1\n[player]\nposition = [0, 0, 0]\n\n[[block]]\nposition = [0, -0.5, 0]\nsize = [40, 1, 40]\n\n\
    [[block]]\nname = \"cube\"\nposition = [0, 1, -4] # the centre\nsize = [2, 2, 2]\n";

fn block(index: usize) -> EntryId {
    EntryId::listed("block", index)
}

fn document_of(text: &str) -> Document {
    let source = Source::new("level.toml", text);
    Document::new(source.clone(), Level::parse(source).unwrap().into())
}

fn make(document: &mut Document, changes: Vec<Change>) {
    document.set_pending(changes);
    document.commit();
}

struct Author {
    editor: Editor,
    shell: Shell,
    context: egui::Context,
    /// Each text on the screen, with its middle.
    labels: Vec<(String, Pos2)>,
    /// What was last put on the clipboard.
    copied: String,
    path: PathBuf,
    folder: TempDir,
}

impl Author {
    fn editing(bytes: impl AsRef<[u8]>) -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("level.toml");
        fs::write(&path, bytes).unwrap();
        let shell = Shell::playing(Level::parse(Source::read(&path).unwrap()).unwrap().into(), Store::default());
        Self::at_f2(Editor::new(Some(&path)), shell, path, folder)
    }

    fn at_f2(mut editor: Editor, mut shell: Shell, path: PathBuf, folder: TempDir) -> Self {
        editor.toggle(&mut shell);
        let mut author = Self {
            editor,
            shell,
            context: egui::Context::default(),
            labels: Vec::new(),
            copied: String::new(),
            path,
            folder,
        };
        author.send(Vec::new());
        author
    }

    fn session(&mut self) -> &mut EditSession {
        self.editor.session.as_mut().unwrap()
    }

    fn document(&mut self) -> &mut Document {
        &mut self.session().document
    }

    fn text(&mut self) -> String {
        self.document().source.text.clone()
    }

    fn file(&self) -> String {
        fs::read_to_string(&self.path).unwrap()
    }

    /// Runs a frame with these events, and two more for the layout to settle.
    fn send(&mut self, events: Vec<Event>) {
        for events in [events, Vec::new(), Vec::new()] {
            let input = egui::RawInput { events, ..crate::ui::input_for(UVec2::new(1280, 720), 1.0) };
            let mut output = self.context.run_ui(input, |ui| {
                if self.editor.is_open {
                    self.editor.show(ui, &mut self.shell);
                }
            });
            output.textures_delta.clear();
            for command in std::mem::take(&mut output.platform_output.commands) {
                if let egui::OutputCommand::CopyText(text) = command {
                    self.copied = text;
                }
            }
            self.labels.clear();
            for clipped in &output.shapes {
                if let egui::Shape::Text(text) = &clipped.shape {
                    self.labels.push((text.galley.text().into(), text.visual_bounding_rect().center()));
                }
            }
            self.editor.follow_shell(&mut self.shell);
        }
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        let event = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        self.send(vec![event(true), event(false)]);
    }

    fn save(&mut self) {
        self.press(Modifiers::COMMAND, Key::S);
    }

    fn drag(&mut self, path: &[Pos2], modifiers: Modifiers) {
        let button = |pos, pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers };
        self.send(vec![Event::PointerMoved(path[0])]);
        self.send(vec![button(path[0], true)]);
        path[1..].iter().for_each(|&to| self.send(vec![Event::PointerMoved(to)]));
        self.send(vec![button(path[path.len() - 1], false)]);
    }

    fn on_screen(&mut self, place: impl Into<Vec3>) -> Pos2 {
        let place = place.into();
        self.session().viewport.free_camera.line(place, place).unwrap()[0]
    }

    fn drag_through(&mut self, places: &[[f32; 3]]) {
        let path: Vec<Pos2> = places.iter().map(|&place| self.on_screen(place)).collect();
        self.drag(&path, Modifiers::NONE);
    }

    fn label(&self, wanted: &str) -> Option<Pos2> {
        self.labels.iter().rfind(|(label, _)| label.starts_with(wanted)).map(|&(_, at)| at)
    }

    fn click(&mut self, label: &str) {
        let at = self.label(label).unwrap_or_else(|| panic!("no {label} in {:?}", self.labels));
        self.drag(&[at], Modifiers::NONE);
    }

    fn lift_cube(&mut self) -> String {
        make(self.document(), vec![block(1).set(&["position"], json!([0, 3, -4]))]);
        YARD.replace("[0, 1, -4]", "[0, 3, -4]")
    }
}
