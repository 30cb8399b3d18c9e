//! The modal dialogs that ask before anything could be lost.

use egui::{Context, Id, Key, Modal, TextEdit};

use super::theme::ERROR_TEXT;

/// Points.
const WIDTH: f32 = 420.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialog {
    Copy,
    Conflict,
    Quit,
    Leave,
    /// An earlier run left unsaved work.
    Recover,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    SaveCopy,
    KeepMine,
    TakeTheirs,
    SaveAndGo,
    Discard,
    Restore,
    DiscardDraft,
    Later,
    Cancel,
}

impl Dialog {
    fn wording(self) -> (&'static str, &'static str, &'static [(&'static str, Answer)]) {
        match self {
            Self::Copy => (
                "Edit a copy of this level?",
                "Built-in levels stay as they are. The copy will be saved as:",
                &[("Save a copy", Answer::SaveCopy), ("Cancel", Answer::Cancel)],
            ),
            Self::Conflict => (
                "Another program saved this level",
                "You have unsaved changes here. If you take the file's version, Undo brings yours back.",
                &[("Keep mine", Answer::KeepMine), ("Take the file's", Answer::TakeTheirs)],
            ),
            Self::Recover => (
                "Bring back your unsaved edits?",
                "Inkfall ended before they were saved. Restoring them does not change the file until you save.",
                &[("Restore", Answer::Restore), ("Discard them", Answer::DiscardDraft), ("Not now", Answer::Later)],
            ),
            Self::Quit => (
                "Save before quitting?",
                "This level has unsaved changes.",
                &[
                    ("Save and quit", Answer::SaveAndGo),
                    ("Discard and quit", Answer::Discard),
                    ("Cancel", Answer::Cancel),
                ],
            ),
            Self::Leave => (
                "Save before leaving this level?",
                "It has unsaved changes.",
                &[
                    ("Save and leave", Answer::SaveAndGo),
                    ("Discard and leave", Answer::Discard),
                    ("Cancel", Answer::Cancel),
                ],
            ),
        }
    }

    /// Enter gives the first answer, and Escape cancels. A conflict takes neither, since it may come mid-word.
    pub fn ask(self, context: &Context, copy_path: &mut String, file_error: Option<&str>) -> Option<Answer> {
        let (title, detail, answers) = self.wording();
        let modal =
            Modal::new(Id::unique("question")).frame(egui::Frame::popup(&context.global_style()).inner_margin(18));
        let mut clicked = None;
        modal.show(context, |ui| {
            ui.set_width(WIDTH);
            ui.spacing_mut().item_spacing = [8.0, 10.0].into();
            ui.heading(title);
            ui.label(detail);
            if self == Self::Copy {
                ui.add(TextEdit::singleline(copy_path).desired_width(WIDTH));
            }
            if let Some(file_error) = file_error {
                ui.colored_label(ERROR_TEXT, file_error);
            }
            ui.horizontal(|ui| {
                for &(label, answer) in answers {
                    if ui.button(label).clicked() {
                        clicked = Some(answer);
                    }
                }
            });
        });
        let keys = [
            (Key::Enter, answers[0].1),
            (Key::Escape, if self == Self::Recover { Answer::Later } else { Answer::Cancel }),
        ];
        let is_free = context.text_edit_focused() || context.memory(|memory| memory.focused().is_none());
        let pressed = keys.into_iter().find(|&(key, _)| is_free && context.input(|input| input.key_pressed(key)));
        let pressed = pressed.filter(|_| self != Self::Conflict);
        clicked.or(pressed.map(|(_, answer)| answer))
    }
}
