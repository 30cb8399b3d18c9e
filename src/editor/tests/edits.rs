//! Each edit, on each way of writing a level, changes just the bytes that it must.

use glam::DVec3;
use serde_json::json;

use super::{YARD, block, document_of, make};
use crate::editor::document::Document;
use crate::editor::entry::{Change, EntryId, PathSegment, kinds};
use crate::editor::history::Direction;
use crate::editor::text::{self, Toml};
use crate::level::BUILT_IN;

fn changed(text: &str, changes: &[Change]) -> String {
    text::apply(&Toml::parse(text.to_owned()).unwrap(), changes)
}

fn unset(entry: EntryId, keys: &[&str]) -> Change {
    Change { value: None, ..entry.set(keys, json!(0)) }
}

#[test]
fn moving_a_block_of_a_shipped_level_changes_one_line() {
    for (name, text) in BUILT_IN {
        let toml = Toml::parse(text.to_string()).unwrap();
        let mut blocks = text::entries(&toml);
        blocks.retain(|(_, entry)| entry.table == "block");
        assert!(!blocks.is_empty(), "{name} has no block to move");
        for (_, entry) in blocks {
            let mut position = text::read(&text::find(&toml, entry).unwrap()["position"]);
            position[0] = json!(123.5);
            let moved = text::apply(&toml, &[entry.set(&["position"], position)]);
            assert_eq!(moved.lines().count(), text.lines().count());
            assert_eq!(moved.lines().zip(text.lines()).filter(|(new, old)| new != old).count(), 1, "{entry:?}");
        }
    }
}

#[test]
fn only_the_number_that_changed_is_written_and_as_a_person_would() {
    let text = "[[block]]\r\nposition = [ # é\n  1.0, # x\r\n  +2,\n  3e0,\n]";
    for (number, typed) in [(0.1 + 0.2, "0.3"), (1.499_999_999, "1.5"), (4.0, "4"), (-0.0, "0"), (1e-5, "0.00001")] {
        assert_eq!(changed(text, &[block(0).set(&["position"], json!([1, number, 3]))]), text.replace("+2", typed));
    }
}

#[test]
fn a_new_key_is_written_as_its_neighbours_are() {
    let spin = [block(0).set(&["motion", "spin"], json!(9))];
    for (before, after) in [
        ("[[block]]\r\n  a = 1 # c\r\n\r\n", "[[block]]\r\n  a = 1 # c\r\n  motion = { spin = 9 }\r\n\r\n"),
        ("[[block]]\na = 1", "[[block]]\na = 1\nmotion = { spin = 9 }"),
        ("[[block]]\nmotion.b = 1\n", "[[block]]\nmotion.b = 1\nmotion.spin = 9\n"),
        ("[[block]]\n[block.motion] # c\n", "[[block]]\n[block.motion] # c\nspin = 9\n"),
        ("block = [{ a = 1 }]", "block = [{ a = 1, motion = { spin = 9 } }]"),
        ("block = [{motion.b = 1}]", "block = [{motion.b = 1, motion.spin = 9}]"),
        ("block = [{ motion = {} }]", "block = [{ motion = { spin = 9 } }]"),
        ("block = [{\n  a = 1, # c\n}]", "block = [{\n  a = 1, # c\n  motion = { spin = 9 },\n}]"),
    ] {
        assert_eq!(changed(before, &spin), after);
    }
    let stars = [EntryId::single("sky").set(&["stars"], json!(1))];
    assert_eq!(changed("[player]\na = 1\n\n[[block]]\n", &stars), "[player]\na = 1\n\n[sky]\nstars = 1\n\n[[block]]\n");
    assert_eq!(
        changed("a = 1\n[player]\n", &[EntryId::TOP.set(&["name"], json!("A"))]),
        "a = 1\nname = \"A\"\n[player]\n"
    );
}

#[test]
fn removing_takes_only_what_belongs_to_it() {
    for (before, after) in [
        ("[[block]]\na = 1\nmotion = { b = 1 } # c\r\nd = 1\n", "[[block]]\na = 1\nd = 1\n"),
        ("[[block]]\nmotion.b = 1\na = 1\nmotion.c = 1", "[[block]]\na = 1"),
        ("[[block]]\na = 1\n[block.motion]\nb = 1\n# kept\n", "[[block]]\na = 1\n# kept\n"),
        ("block = [{ motion.b = 1, a = 1, motion.c = 1 }]", "block = [{ a = 1 }]"),
    ] {
        assert_eq!(changed(before, &[unset(block(0), &["motion"])]), after);
    }
    for (before, after) in [
        ("[[block]]\na = 0\n\n[[block]]\na = 1\n[block.motion]\n\n# kept\n", "[[block]]\na = 0\n\n# kept\n"),
        ("block = [\n  { a = 0 }, # kept\n  { a = 1 }, # c\n]\n", "block = [\n  { a = 0 }, # kept\n]\n"),
        ("block = [{ a = 0 }, { a = 1 }, { a = 2 }]", "block = [{ a = 0 }, { a = 2 }]"),
        ("block = [{ a = 0 }, { a = 1 }]", "block = [{ a = 0 }]"),
    ] {
        assert_eq!(changed(before, &[block(1).removal()]), after);
    }
}

#[test]
fn copies_follow_their_originals_and_get_fresh_names() {
    let mut document = document_of(YARD);
    document.selection = vec![block(1), block(0)];
    document.duplicate();
    assert_eq!(document.selection, [block(3), block(1)]);
    document.selection.pop();
    document.duplicate();
    let names: Vec<_> = document.level.objects.iter().map(|object| object.name.as_deref()).collect();
    assert_eq!(names, [None, None, Some("cube"), Some("cube-2"), Some("cube-3")]);
    assert!(
        document
            .source
            .text
            .ends_with("\n\n[[block]]\nname = \"cube-3\"\nposition = [0, 1, -4] # the centre\nsize = [2, 2, 2]\n")
    );
}

#[test]
fn every_kind_can_be_added_and_all_but_a_model_load_at_once() {
    let mut document = document_of(BUILT_IN[0].1);
    for kind in kinds() {
        let count = document.level.objects.len();
        document.add(&kind.key, None, DVec3::new(1.0, 50.0, 1.0));
        assert_eq!(document.selection[0].table, kind.key);
        if kind.key == "model" {
            assert_eq!(document.findings[0].message, "error: this needs the path of a model");
            document.step(Direction::Undo);
        } else {
            assert!(
                document.errors.is_none() && document.level.objects.len() > count,
                "{}: {:?}",
                kind.key,
                document.errors
            );
        }
    }
}

#[test]
fn an_edit_that_breaks_the_level_is_kept_shown_and_undone() {
    let text = format!("{YARD}when = \"tap\"\n\n[[switch]]\nname = \"tap\"\nposition = [3, 0, 0]\n");
    let mut document = document_of(&text);
    document.selection = vec![EntryId::listed("switch", 0)];
    document.delete();
    assert_eq!(document.source.text, format!("{YARD}when = \"tap\"\n"));
    let findings = |document: &Document| {
        document.findings.iter().map(|found| (found.entry, found.line.clone())).collect::<Vec<_>>()
    };
    assert_eq!(findings(&document), [(block(1), format!("line {}", YARD.lines().count() + 1))]);
    document.step(Direction::Undo);
    assert_eq!((&document.source.text, findings(&document)), (&text, vec![]));
    assert_eq!(document.selection, [EntryId::listed("switch", 0)]);
}

#[test]
fn a_warning_points_at_its_own_object_even_on_a_shared_line() {
    let document = document_of(&format!("pickup = [{{ position = [5, 1, 0] }}, {{ position = [0, 1, -4] }}]\n{YARD}"));
    assert_eq!(document.findings.iter().map(|found| found.entry).collect::<Vec<_>>(), [EntryId::listed("pickup", 1)]);
}

#[test]
fn a_part_of_a_prefab_can_be_changed() {
    let text =
        format!("{YARD}[[prefab]]\nname = 'p'\npickup = [{{ position = [9, 1, 9] }}]\n[[place]]\nprefab = 'p'\n");
    let mut document = document_of(&text);
    let keys = vec!["pickup".into(), PathSegment::Index(0), "position".into()];
    make(&mut document, vec![Change { entry: EntryId::listed("prefab", 0), keys, value: Some(json!([9, 2, 9])) }]);
    assert_eq!(document.source.text, text.replace("[9, 1, 9]", "[9, 2, 9]"));
}
