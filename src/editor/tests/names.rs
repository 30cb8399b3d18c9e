//! Renaming.

use egui::{Event, Key, Modifiers};
use serde_json::json;

use super::{Author, YARD, block, document_of, make};
use crate::editor::entry::EntryId;

const WIRED: &str = "when = ['!tap#2', 'tap-2'] # both\n\
    [[switch]]\nname = 'tap'\nposition = [9, 0, 0]\nshow = 'cube'\nrepeat = { count = 2, step = [2, 0, 0] }\n\
    [[switch]]\nname = 'tap-2'\nposition = [-9, 0, 0]\nshow = 'tap#1'\n\
    [[sign]]\nposition = [5, 0, 5]\ntext = 'tap'\ngroup = 'tap'\nwhen = 'tap'\n\
    [[prefab]]\nname = 'gate'\npickup = [{ position = [3, 1, 3], when = '!tap' }]\n[[place]]\nprefab = 'gate'\n";

fn renamed(text: &str, entry: EntryId, name: &str) -> (String, Option<String>) {
    let mut document = document_of(text);
    make(&mut document, vec![entry.set(&["name"], json!(name))]);
    assert!(document.errors.is_none(), "{}", document.source.text);
    (document.source.text, document.notice)
}

#[test]
fn typing_a_switchs_name_renames_its_uses_in_one_step() {
    let text = format!("{YARD}{WIRED}");
    let mut author = Author::editing(&text);
    author.document().selection = vec![EntryId::listed("switch", 0)];
    author.send(Vec::new());
    author.click("tap");
    author.press(Modifiers::COMMAND, Key::A);
    ["c", "ube", "let"].into_iter().for_each(|letters| author.send(vec![Event::Text(letters.into())]));
    author.press(Modifiers::NONE, Key::Enter);
    let expected = ["name = 'tap'", "'!tap#2'", "'tap#1'", "when = 'tap'", "'!tap'"]
        .iter()
        .fold(text.clone(), |text, old| text.replace(old, &old.replace("tap", "cubelet").replace('\'', "\"")));
    assert_eq!(author.text(), expected);
    author.click("Undo");
    assert_eq!(author.text(), text);
}

#[test]
fn what_a_switch_shows_and_a_placed_prefab_are_renamed_alike() {
    let text = format!("{YARD}{WIRED}");
    assert_eq!(renamed(&text, block(1), "door").0, text.replace("\"cube\"", "'cube'").replace("'cube'", "\"door\""));
    assert_eq!(renamed(&text, EntryId::listed("prefab", 0), "tap").0, text.replace("'gate'", "\"tap\""));
}

#[test]
fn a_name_that_would_mix_up_or_lose_the_uses_is_refused() {
    let text = format!("{YARD}{WIRED}");
    for (name, reason) in [("tap-2", "`tap-2` is taken"), ("a#1", "cannot be empty"), ("", "cannot be empty")] {
        let (after, notice) = renamed(&text, EntryId::listed("switch", 0), name);
        assert!(after == text && notice.unwrap().contains(reason));
    }
}

#[test]
fn a_use_that_means_a_kits_switch_of_the_same_name_stays() {
    // `deep` is placed only inside `trap`, where the kit's switch is the nearest.
    let text = format!(
        "include = ['inkfall:traps']\n{YARD}when = \"underfoot\"\n[[switch]]\nname = \"underfoot\"\nposition = [9, 0, 0]\n\
         [[prefab]]\nname = 'trap'\nplace = [{{ prefab = 'crumbling-floor' }}, {{ prefab = 'deep', when = 'underfoot' }}]\n\
         [[prefab]]\nname = 'deep'\npickup = [{{ position = [0, 1, 0], when = 'underfoot' }}]\n\
         [[prefab]]\nname = 'free'\npickup = [{{ position = [0, 2, 0], when = \"underfoot\" }}]\n\
         [[place]]\nprefab = 'trap'\n[[place]]\nprefab = 'free'\n"
    );
    assert_eq!(renamed(&text, EntryId::listed("switch", 0), "tap").0, text.replace("\"underfoot\"", "\"tap\""));
    // A `when` cannot mean a block.
    let text = text.replace("name = \"underfoot\"", "name = 'tap'").replace("\"cube\"", "\"underfoot\"");
    assert_eq!(renamed(&text, block(1), "door").0, text.replace("name = \"underfoot\"", "name = \"door\""));
}
