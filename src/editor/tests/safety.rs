//! Nothing is lost.

use std::fs;

use egui::{Key, Modifiers};
use tempfile::TempDir;

use super::{Author, YARD};
use crate::editor::Editor;
use crate::editor::dialog::Dialog;
use crate::level::{BUILT_IN, Level, Source};
use crate::shell::Shell;
use crate::store::{Drafts, Store};

impl Author {
    fn save_elsewhere(&mut self, text: &str) {
        fs::write(&self.path, text).unwrap();
        self.hear_from_watcher();
    }

    fn hear_from_watcher(&mut self) {
        assert!(self.editor.follow_file(&mut self.shell, Default::default()));
        self.send(Vec::new());
    }

    fn try_to_quit(&mut self) -> bool {
        self.shell.wants_quit = true;
        self.send(Vec::new());
        self.send(Vec::new());
        self.shell.wants_quit
    }
}

#[test]
fn a_save_with_no_change_does_not_touch_the_file() {
    let mut author = Author::editing(YARD);
    let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30);
    fs::File::options().append(true).open(&author.path).unwrap().set_modified(long_ago).unwrap();
    author.lift_cube();
    author.press(Modifiers::COMMAND, Key::Z);
    author.save();
    assert_eq!(author.path.metadata().unwrap().modified().unwrap(), long_ago);
    assert!(author.try_to_quit());
}

#[test]
fn quitting_with_unsaved_work_asks_even_from_play() {
    for (answer, quits, saves) in [("Cancel", false, false), ("Discard", true, false), ("Save and quit", true, true)] {
        let mut author = Author::editing(YARD);
        let lifted = author.lift_cube();
        author.editor.toggle(&mut author.shell);
        assert!(!author.editor.is_open && !author.try_to_quit());
        author.click(answer);
        assert_eq!((author.shell.wants_quit, author.file()), (quits, if saves { lifted } else { YARD.into() }));
        assert_eq!(author.editor.rescue().unwrap().is_some(), !quits);
    }
}

#[test]
fn an_outside_save_asks_only_if_there_is_unsaved_work() {
    let theirs = format!("# Theirs\n{YARD}");
    let mut author = Author::editing(YARD);
    author.save_elsewhere(&theirs);
    assert_eq!((author.editor.dialog(), author.text()), (None, theirs.clone()));

    for keeps_mine in [true, false] {
        let mut author = Author::editing(YARD);
        let mine = author.lift_cube();
        author.editor.toggle(&mut author.shell);
        author.save_elsewhere(&theirs);
        author.click(if keeps_mine { "Keep mine" } else { "Take the file's" });
        assert_eq!((author.file(), author.text()), (theirs.clone(), if keeps_mine { &mine } else { &theirs }.clone()));
        if !keeps_mine {
            author.press(Modifiers::COMMAND, Key::Z);
        }
        author.save();
        assert_eq!(author.file(), mine);
    }
}

#[test]
fn our_own_save_asks_nothing_even_if_the_watcher_is_late() {
    let mut author = Author::editing(YARD);
    author.lift_cube();
    author.save();
    author.press(Modifiers::COMMAND, Key::Z);
    author.hear_from_watcher();
    assert_eq!((author.editor.dialog(), author.text()), (None, YARD.into()));
}

#[test]
fn saving_never_writes_over_a_save_that_the_watcher_has_not_reported() {
    let mut author = Author::editing(YARD);
    author.lift_cube();
    fs::write(&author.path, "theirs").unwrap();
    author.save();
    assert_eq!((author.editor.dialog(), author.file()), (Some(Dialog::Conflict), "theirs".into()));
}

#[test]
fn text_that_is_not_toml_is_reported_and_never_edited() {
    let mut author = Author::editing(YARD);
    let broken = format!("{YARD}color = [\n");
    author.save_elsewhere(&broken);
    assert!(author.label("line 13: error").is_some());
    author.document().add("block", None, glam::DVec3::ZERO);
    assert_eq!(author.text(), broken);
}

#[test]
fn a_failed_write_keeps_the_file_and_the_work() {
    let mut author = Author::editing(YARD);
    let lifted = author.lift_cube();
    // As when a drive is unplugged. Permissions would not stop a test that runs as root.
    let (here, away) = (author.folder.path().to_owned(), author.folder.path().with_extension("away"));
    fs::rename(&here, &away).unwrap();
    assert!(!author.try_to_quit());
    author.click("Save and quit");
    fs::rename(&away, &here).unwrap();
    assert!(!author.shell.wants_quit && author.label("Not saved: cannot write").is_some());
    assert_eq!((author.file(), author.text()), (YARD.into(), lifted.clone()));
    author.click("Save and quit");
    assert_eq!((author.shell.wants_quit, author.file()), (true, lifted));
}

#[test]
fn work_is_put_beside_the_file_if_the_window_goes_without_asking() {
    let mut author = Author::editing(YARD);
    let lifted = author.lift_cube();
    let kept = author.editor.rescue().unwrap().unwrap();
    assert_eq!(kept, author.path.with_file_name("level-unsaved.toml"));
    assert_eq!((fs::read_to_string(kept).unwrap(), author.file()), (lifted, YARD.into()));
}

#[test]
fn a_built_in_level_is_copied_first_and_then_leaves_progress_alone() {
    let folder = TempDir::new().unwrap();
    let (taken, path) = (folder.path().join("taken.toml"), folder.path().join("copy.toml"));
    fs::write(&taken, "precious").unwrap();
    let mut shell = Shell::at_title(Store::default());
    shell.pass(1.0);
    shell.press(winit::keyboard::KeyCode::Enter);
    shell.pass(1.0);
    let progress = |shell: &Shell| toml::to_string(&shell.campaign.save.value).unwrap();
    let before = progress(&shell);
    let mut author = Author::at_f2(Editor::new(None), shell, path.clone(), folder);
    for name in [&taken, &path] {
        assert_eq!(author.editor.dialog(), Some(Dialog::Copy));
        author.editor.copy_path = name.display().to_string();
        author.press(Modifiers::NONE, Key::Enter);
    }
    assert_eq!((fs::read_to_string(taken).unwrap(), author.file()), ("precious".into(), BUILT_IN[0].1.into()));
    assert_eq!(author.editor.file, Some(path));
    author.editor.toggle(&mut author.shell);
    author.shell.pass(1.0);
    author.shell.autosave();
    assert_eq!(progress(&author.shell), before);
}

#[test]
fn leaving_for_another_level_asks_first_and_the_editor_then_follows() {
    for (answer, is_kept) in [("Save and leave", true), ("Discard and leave", false)] {
        let mut author = Author::editing(YARD);
        let other = author.path.with_file_name("other.toml");
        fs::write(&other, format!("name = 'Other'\n{YARD}")).unwrap();
        let lifted = author.lift_cube();
        for answer in ["Cancel", answer] {
            author.send(Vec::new());
            author.shell.open_file(other.clone());
            author.send(Vec::new());
            assert_eq!((author.editor.dialog(), author.text()), (Some(Dialog::Leave), lifted.clone()));
            author.click(answer);
        }
        assert_eq!(author.file(), if is_kept { &lifted } else { YARD });
        assert!(!author.editor.is_open && !author.shell.wants_quit);
        author.editor.toggle(&mut author.shell);
        assert_eq!(author.session().saved.path, other);
        author.shell.open_file(other.with_file_name("gone.toml"));
        author.send(Vec::new());
        assert!(!author.editor.is_open && author.shell.failure().is_some());
    }
}

#[test]
fn a_new_level_opens_in_edit_mode_and_the_menus_lead_back_to_it() {
    let home = TempDir::new().unwrap();
    let mut shell = crate::shell::tests::sharing::start(&home);
    shell.choose(&["Levels", "New level"]);
    let mut editor = Editor::new(None);
    editor.follow_shell(&mut shell);
    assert!(editor.is_open && editor.dialog().is_none());
    editor.toggle(&mut shell);
    shell.press(winit::keyboard::KeyCode::Escape);
    shell.choose(&["Title screen", "Levels", "My level"]);
    editor.follow_shell(&mut shell);
    assert_eq!((editor.is_open, editor.file), (false, Some(home.path().join("levels/level-1.toml"))));
}

#[test]
fn saving_a_read_only_level_is_refused_and_the_work_stays() {
    let mut author = Author::editing(YARD);
    let lifted = author.lift_cube();
    let mut permissions = author.path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&author.path, permissions).unwrap();
    author.save();
    assert!(author.session().file_error.as_ref().unwrap().contains("read-only"));
    assert_eq!((author.file(), author.text()), (YARD.into(), lifted));
    assert_eq!(fs::read_dir(&author.folder).unwrap().count(), 1);
}

impl Author {
    /// Ends with no chance to save, and starts again on the level at `path`.
    fn restart(self, drafts: &Drafts, path: std::path::PathBuf) -> Self {
        drop(self.editor);
        let mut shell = Shell::playing(Level::parse(Source::read(&path).unwrap()).unwrap().into(), Store::default());
        let mut editor = Editor::new(Some(&path)).with_drafts(drafts.clone());
        editor.follow_shell(&mut shell);
        let mut author = Self { editor, shell, path, context: Default::default(), ..self };
        author.send(Vec::new());
        author
    }

    /// The first folder for drafts cannot be made, since a file is in its way.
    fn with_draft(data: &TempDir) -> (Self, Drafts, String) {
        fs::write(data.path().join("file"), "").unwrap();
        let drafts = Drafts(["file/unsaved", "unsaved"].map(|folder| data.path().join(folder)).into());
        let mut author = Self::editing(YARD);
        author.editor.recovery.drafts = drafts.clone();
        let lifted = author.lift_cube();
        author.send(Vec::new());
        (author, drafts, lifted)
    }
}

#[test]
fn work_that_a_kill_cut_short_is_offered_until_it_is_saved_or_discarded() {
    for last_answer in ["Restore", "Discard them"] {
        let data = TempDir::new().unwrap();
        let (mut author, drafts, lifted) = Author::with_draft(&data);
        let path = author.path.clone();
        for answer in ["Not now", "Restore", last_answer] {
            author = author.restart(&drafts, path.clone());
            assert_eq!(drafts.list().len(), 1);
            author.click(answer);
            assert_eq!((author.editor.is_open, author.file()), (answer == "Restore", YARD.into()));
        }
        author.save();
        assert_eq!(author.file(), if last_answer == "Restore" { lifted } else { YARD.into() });
        assert_eq!((author.restart(&drafts, path).editor.dialog(), drafts.list().len()), (None, 0));
    }
}

#[test]
fn a_draft_holds_what_is_still_being_typed_and_follows_its_level_to_a_renamed_folder() {
    let data = TempDir::new().unwrap();
    let (mut author, drafts, lifted) = Author::with_draft(&data);
    author.document().set_pending(vec![super::block(1).set(&["name"], "box".into())]);
    author.editor.update_draft();
    let renamed = data.path().join("renamed");
    fs::rename(author.folder.path(), &renamed).unwrap();
    fs::write(renamed.join("other.toml"), YARD).unwrap();

    let author = author.restart(&drafts, renamed.join("other.toml"));
    assert!(author.editor.dialog().is_none() && author.shell.notice.text().unwrap().contains("level.toml is gone"));
    let mut author = author.restart(&drafts, renamed.join("level.toml"));
    author.click("Restore");
    assert_eq!(author.text(), lifted.replace("\"cube\"", "\"box\""));
}

#[test]
fn discarding_on_the_way_out_leaves_no_draft() {
    let data = TempDir::new().unwrap();
    let (mut author, drafts, _) = Author::with_draft(&data);
    assert!(!author.try_to_quit());
    author.click("Discard");
    assert_eq!((author.editor.close_draft(), drafts.list().len()), (false, 0));
}
