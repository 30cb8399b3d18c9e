//! A level that includes another file. Edit mode must never take that file's parts for the level's own.

use std::fs;

use serde_json::json;
use tempfile::TempDir;

use super::{Author, YARD};
use crate::editor::Editor;
use crate::editor::entry::EntryId;
use crate::level::{Level, Source};
use crate::shell::Shell;
use crate::store::Store;

const KIT: &str = "[[prefab]]\nname = 'post'\nblock = [{ position = [0, 1, 0], size = [1, 2, 1] }]\n\
    [[prefab]]\nname = 'lever'\nswitch = [{ name = 'tap', position = [0, 0, 0] }]\n";
const PLACED: &str = "[[place]]\nprefab = 'post'\nposition = [3, 0, -4]\n[[place]]\nprefab = 'lever'\n\
    position = [9, 0, 0]\n[[goal]]\nposition = [-9, 0, 0]\nwhen = 'tap'\n";

fn author() -> Author {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("level.toml");
    fs::write(folder.path().join("kit.toml"), KIT).unwrap();
    fs::write(&path, format!("include = ['kit.toml']\n{YARD}{PLACED}")).unwrap();
    let shell = Shell::playing(Level::parse(Source::read(&path).unwrap()).unwrap().into(), Store::default());
    Author::at_f2(Editor::new(Some(&path)), shell, path, folder)
}

#[test]
fn an_included_prefab_is_picked_and_moved_as_a_whole() {
    let mut author = author();
    let (before, post) = (author.text(), EntryId::listed("place", 0));
    author.drag_through(&[[3.0, 1.5, -3.5]]);
    author.drag_through(&[[3.0, 1.5, -3.5]]);
    assert_eq!(author.document().selection, [post]);
    assert!(author.document().scope.is_top_level() && !author.document().enter());
    assert_eq!(author.document().suggestions("prefab"), ["lever", "post"]);

    // The drag shows at once, though the goal's switch is in the other file.
    let document = author.document();
    document.set_pending(vec![post.set(&["position"], json!([5, 0, -4]))]);
    assert_eq!(document.preview.bounds(&document.scope, &[post]).unwrap().center().x, 5.0);
    author.save();
    assert_eq!(author.file(), before.replace("[3, 0, -4]", "[5, 0, -4]"));
    assert_eq!(fs::read_to_string(author.folder.path().join("kit.toml")).unwrap(), KIT);
}

#[test]
fn a_finding_in_an_included_file_names_it_and_selects_the_placement() {
    let mut author = author();
    let mut findings_with = |kit: String| {
        fs::write(author.folder.path().join("kit.toml"), kit).unwrap();
        author.session().follow_file(Default::default());
        author.document().findings.iter().map(|found| (found.line.clone(), found.entry)).collect::<Vec<_>>()
    };
    let buried = findings_with(format!("{KIT}pickup = [{{ position = [0, -0.5, 0] }}]"));
    assert_eq!(buried, [("line 7 of kit.toml".into(), EntryId::listed("place", 1))]);
    assert_eq!(findings_with(KIT.replace("[1, 2, 1]", "[1, 0, 1]")), [("line 3 of kit.toml".into(), EntryId::TOP)]);
}
