//! Seeded runs of random edits, on levels written in every style.

use std::fs;

use fastrand::Rng;
use glam::DVec3;
use serde_json::json;

use super::{Author, YARD};
use crate::editor::document::Document;
use crate::editor::entry::{Change, EntryId, kinds, minimal_value};
use crate::editor::history::Direction;
use crate::level::{Level, Object, Source, TEMPLATE};

const ODD: &str = "# Größe\r\nversion = 1\nplayer.position = [0, 0, 0]\r\nsky = {}\n\
    block = [\n  { position = [0, -1, 0], size = [9, 2, 9], color = 'sand' }, # floor\r\n\
    \t{position=[1,1,1],size=[1,1,1],motion.spin=5}, {name='é',position=[2,1,1],size=[1,1,1]} # two\n\
    \t, { position = [\n 3, # x\n 1, 1], size = [1, 1, 1], repeat = { count = 3, turn = 30 } }\n]\n\
    pickup = []\n[palette]\nsand = '#eda'\n\n\
    [[prefab]]\nname = 'post'\n[[prefab.block]]\nposition = [0, 1, 0]\nsize = [1, 2, 1]\n\
    [[place]] # one\r\n  prefab = 'post'\r\n[[dots]]\nposition = [0, 0, -9]\nsize = [2, 2]\nwhen = 'tap'\n\
    [place.motion]\noffset = [0, 1, 0]\n[[switch]]\nname = 'tap'\nposition = [1.0, 0.0, 2.0] # no newline";

fn files() -> Vec<Vec<u8>> {
    let bom = format!("\u{feff}{}", TEMPLATE.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{ODD}").encode_utf16().flat_map(bytes).collect();
    vec![YARD.into(), ODD.into(), bom.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
}

/// What can be seen of objects, in an order of its own.
fn looks(objects: &[Object]) -> Vec<String> {
    let look = |object: &Object| format!("{:?}", (&object.kind, object.position, object.rotation, object.size));
    let mut looks: Vec<String> = objects.iter().map(look).collect();
    looks.sort();
    looks
}

fn on_screen(document: &Document) -> (Vec<String>, String) {
    let level = &document.preview.game.sim.level;
    (looks(&level.objects), format!("{:?}", level.settings))
}

fn edit_at_random(document: &mut Document, random: &mut Rng) {
    // Some edits are made inside a placement.
    let placements = document.entries.iter().map(|&(_, entry)| entry).filter(|entry| entry.table == "place");
    document.selection = random.choose_multiple(placements, 1);
    if random.bool() || !document.enter() {
        document.leave_to(0);
    }
    let entries: Vec<EntryId> = document.entries.iter().map(|&(_, entry)| entry).collect();
    let objects: Vec<EntryId> = entries.iter().copied().filter(|entry| entry.key("rotation").is_some()).collect();
    let count = random.usize(1..4);
    document.selection = random.choose_multiple(objects, count);
    let place = DVec3::from_array([(); 3].map(|()| f64::from(random.i32(-99..99)) * 0.1));
    let changes = match random.u32(0..8) {
        0 => {
            return document.add(
                &random.choice(kinds().filter(|kind| kind.key != "model").collect::<Vec<_>>()).unwrap().key,
                None,
                place,
            );
        }
        1 => return document.duplicate(),
        2 => return document.delete(),
        3 => document.selection.iter().map(|entry| entry.set(&["position"], json!(place.to_array()))).collect(),
        _ => {
            let entry = random.choice(entries).unwrap();
            let Some(table) = entry.field().and_then(|field| field.rule.table()) else { return };
            let field = random.choice(&table.fields).unwrap();
            let mut change = entry.set(&[&field.key], minimal_value(&field.rule));
            if !document.keys(entry)[&field.key].is_null() && !field.required {
                change = Change { value: None, ..change };
            }
            vec![change]
        }
    };
    let was_valid = document.errors.is_none();
    document.set_pending(changes);
    let previewed = on_screen(document);
    document.commit();
    assert!(
        !was_valid || previewed == on_screen(document),
        "the preview was not what came of it:\n{}",
        document.source.text
    );
}

#[test]
fn any_edits_and_as_many_undos_give_back_the_same_bytes() {
    for (seed, bytes) in files().into_iter().cycle().take(60).enumerate() {
        let (mut author, mut random) = (Author::editing(&bytes), Rng::with_seed(seed as u64));
        let mut texts = vec![author.text()];
        for _ in 0..20 {
            edit_at_random(author.document(), &mut random);
            texts.push(author.text());
            assert!(author.text().parse::<toml::Table>().is_ok(), "seed {seed}:\n{}", author.text());
        }
        texts.dedup();
        assert!(texts.len() > 5 && author.session().save(), "seed {seed}");
        let undone = texts.iter().rev().skip(1).map(|text| (Direction::Undo, text));
        for (direction, text) in
            undone.clone().chain(texts[1..].iter().map(|text| (Direction::Redo, text))).chain(undone)
        {
            author.document().step(direction);
            assert_eq!(author.text(), *text, "seed {seed}");
        }
        assert!(author.session().save());
        assert_eq!(fs::read(&author.path).unwrap(), bytes, "seed {seed}");
    }
}

#[test]
fn every_saved_file_loads_to_what_was_on_screen() {
    let mut compared = 0;
    for (seed, bytes) in files().into_iter().cycle().take(30).enumerate() {
        let (mut author, mut random) = (Author::editing(&bytes), Rng::with_seed(1000 + seed as u64));
        for _ in 0..15 {
            edit_at_random(author.document(), &mut random);
            assert!(author.session().save());
            match Level::parse(Source::read(&author.path).unwrap()) {
                Ok(level) => {
                    let loaded = (looks(&level.objects), format!("{:?}", level.settings));
                    assert_eq!(loaded, on_screen(author.document()), "seed {seed}");
                    compared += 1;
                }
                Err(report) => {
                    assert_eq!(Some(report), author.document().errors, "seed {seed}");
                    author.document().step(Direction::Undo);
                }
            }
        }
    }
    assert!(compared > 30 * 15 / 2, "most edits leave a level that loads");
}
