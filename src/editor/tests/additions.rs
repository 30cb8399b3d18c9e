//! The Add… menu, and the clipboard.

use std::fs;

use egui::{Event, Key, Modifiers};
use glam::{DVec3, Vec3};

use super::{Author, YARD, block, document_of};
use crate::editor::entry::EntryId;

const TAP: &str = "when = '!tap'\n\n[[switch]]\nname = 'tap'\nposition = [9, 0, 0]\nshow = 'cube'\n";

fn add(author: &mut Author, rows: &[&str]) {
    ["Add…"].iter().chain(rows).for_each(|row| author.click(row));
}

#[test]
fn a_kits_prefab_brings_its_include_once_and_in_the_same_step() {
    let mut author = Author::editing(YARD);
    add(&mut author, &["inkfall:machines", "barge"]);
    add(&mut author, &["inkfall:machines", "piston"]);
    add(&mut author, &["inkfall:traps", "spikes"]);
    let text = author.text();
    assert!(text.starts_with("version = 1\ninclude = [\"inkfall:traps\", \"inkfall:machines\"]\n"), "{text}");
    assert!(author.document().errors.is_none() && text.contains("prefab = \"piston\""), "{text}");
    (0..3).for_each(|_| author.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(author.text(), YARD);
}

#[test]
fn the_models_beside_the_level_are_offered() {
    let mut author = Author::editing(YARD);
    let folder = author.folder.path().to_owned();
    fs::create_dir(folder.join("art")).unwrap();
    ["art/Rock.GLB", "boat.gltf", "boat.bin"].iter().for_each(|name| fs::write(folder.join(name), "").unwrap());
    add(&mut author, &["model", "boat.gltf"]);
    assert!(author.text().contains("file = \"boat.gltf\""), "{}", author.text());
    assert_eq!(author.document().suggestions("model"), ["art/Rock.GLB", "boat.gltf"]);
}

#[test]
fn what_is_added_lies_on_the_grid_but_stands_on_a_floor_or_the_sea() {
    for (eye, toward, expected) in [
        (Vec3::new(3.3, 5.0, 2.2), Vec3::NEG_Y, [3.5, 0.1, 2.0]),
        (Vec3::new(0.4, 1.35, -1.0), Vec3::NEG_Z, [0.5, 1.5, -3.0]),
        (Vec3::new(30.2, 50.0, 0.0), Vec3::NEG_Y, [30.0, -1.2, 0.0]),
    ] {
        let mut author = Author::editing(YARD.replace("-0.5", "-0.4") + "[sea]\nheight = -1.2\n");
        let camera = &mut author.session().viewport.free_camera.camera;
        (camera.position, camera.rotation) = (eye, glam::Quat::from_rotation_arc(Vec3::NEG_Z, toward));
        add(&mut author, &["pickup"]);
        assert_eq!(author.document().level.objects[2].position.to_array(), expected);
    }
}

#[test]
fn a_copied_switch_and_door_are_toml_and_paste_as_a_pair_of_their_own() {
    let text = format!("{YARD}{TAP}");
    let mut author = Author::editing(&text);
    author.document().selection = vec![EntryId::listed("switch", 0), block(1)];
    author.send(vec![Event::Copy]);
    let copied = "[[block]]\nname = \"cube\"\nposition = [0, 1, -4]\nsize = [2, 2, 2]\nwhen = \"!tap\"\n\n\
        [[switch]]\nname = \"tap\"\nposition = [9, 0, 0]\nshow = \"cube\"\n";
    assert_eq!(author.copied, copied);
    author.send(vec![Event::Paste(copied.into())]);
    assert_eq!(author.text(), format!("{text}\n{}", copied.replace("tap", "tap-2").replace("cube", "cube-2")));
    assert_eq!(author.document().selection, [block(2), EntryId::listed("switch", 1)]);

    author.send(vec![Event::Cut]);
    assert!(author.text() == text && author.copied.contains("tap-2"));
    author.send(vec![Event::Paste(author.copied.clone())]);
    author.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(author.text(), text);
}

#[test]
fn several_objects_paste_into_a_prefab_however_it_is_written() {
    let pasted = "pickup = [{ position = [0, 1, 0] }, { position = [0, 2, 0] }]\n[[place]]\nprefab = 'ring'\n";
    for parts in ["", "pickup = []\n", "pickup = [\n  { position = [0, 3, 0] }, # one\n]\n", "sign = []\n"] {
        let mut document = document_of(&format!("{YARD}[[place]]\nprefab = 'p'\n[[prefab]]\nname = 'p'\n{parts}"));
        document.selection = vec![EntryId::listed("place", 0)];
        document.enter();
        document.paste(pasted);
        document.add("pickup", None, DVec3::ZERO);
        let in_prefab = document.entries.iter().filter(|(_, entry)| entry.prefab.is_some()).count();
        assert!(document.errors.is_none(), "{}", document.source.text);
        assert_eq!(in_prefab, 4 + parts.matches("position").count());
    }
}

#[test]
fn text_that_is_not_objects_is_refused_with_the_reason() {
    let mut author = Author::editing(YARD);
    for (pasted, reason) in [
        ("[[block]]\nDear Ada,", "line 2 of the clipboard is not TOML"),
        ("[[pickup]]\n[sky]\n", "`sky` is not a kind of object"),
        ("position = [1, 2, 3]", "`position` is not a kind of object"),
        ("[block]\nsize = [1, 1, 1]", "`block` must be written [[block]]"),
        ("[[block]]\nsize = [nan, 1, 1]", "a `block` holds a date, `nan` or `inf`"),
        ("# nothing", "the clipboard holds no objects"),
    ] {
        author.send(vec![Event::Paste(pasted.into())]);
        assert!(author.label(&format!("Nothing was pasted: {reason}")).is_some(), "{:?}", author.document().notice);
        assert_eq!(author.text(), YARD);
    }
}
