//! Seeded runs of random edits, on levels written in every style.

use std::fs;

use fastrand::Rng;
use glam::DVec3;
use serde_json::json;

use super::{Author, YARD};
use crate::editor::draft::Draft;
use crate::editor::entry::{Change, Entry, kinds, starter};
use crate::editor::history::Way;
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
    let marked = format!("\u{feff}{}", TEMPLATE.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{ODD}").encode_utf16().flat_map(bytes).collect();
    vec![YARD.into(), ODD.into(), marked.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
}

/// What can be seen of objects, in an order of its own.
fn looks(objects: &[Object]) -> Vec<String> {
    let look = |object: &Object| format!("{:?}", (&object.kind, object.position, object.rotation, object.size));
    let mut looks: Vec<String> = objects.iter().map(look).collect();
    looks.sort();
    looks
}

fn on_screen(draft: &Draft) -> (Vec<String>, String) {
    let level = &draft.scene.game.sim.level;
    (looks(&level.objects), format!("{:?}", level.settings))
}

fn edit_at_random(draft: &mut Draft, random: &mut Rng) {
    let entries: Vec<Entry> = draft.entries.iter().map(|&(_, entry)| entry).collect();
    let objects: Vec<Entry> = entries.iter().copied().filter(|entry| entry.key("rotation").is_some()).collect();
    let count = random.usize(1..4);
    draft.selection = random.choose_multiple(objects, count);
    let place = DVec3::from_array([(); 3].map(|()| f64::from(random.i32(-99..99)) * 0.1));
    let changes = match random.u32(0..8) {
        0 => {
            return draft.add(
                &random.choice(kinds().filter(|kind| kind.key != "model").collect::<Vec<_>>()).unwrap().key,
                place,
            );
        }
        1 => return draft.duplicate(),
        2 => return draft.delete(),
        3 => draft.selection.iter().map(|entry| entry.set(&["position"], json!(place.to_array()))).collect(),
        _ => {
            let entry = random.choice(entries).unwrap();
            let Some(table) = entry.field().and_then(|field| field.rule.table()) else { return };
            let field = random.choice(&table.fields).unwrap();
            let mut change = entry.set(&[&field.key], starter(&field.rule));
            if !draft.keys(entry)[&field.key].is_null() && !field.required {
                change = Change { value: None, ..change };
            }
            vec![change]
        }
    };
    let was_valid = draft.errors.is_none();
    draft.propose(changes);
    let previewed = on_screen(draft);
    draft.accept();
    assert!(!was_valid || previewed == on_screen(draft), "the preview was not what came of it:\n{}", draft.source.text);
}

#[test]
fn any_edits_and_as_many_undos_give_back_the_same_bytes() {
    for (seed, bytes) in files().into_iter().cycle().take(60).enumerate() {
        let (mut author, mut random) = (Author::editing(&bytes), Rng::with_seed(seed as u64));
        let mut texts = vec![author.text()];
        for _ in 0..20 {
            edit_at_random(author.draft(), &mut random);
            texts.push(author.text());
            assert!(author.text().parse::<toml::Table>().is_ok(), "seed {seed}:\n{}", author.text());
        }
        texts.dedup();
        assert!(texts.len() > 5 && author.desk().save(), "seed {seed}");
        let undone = texts.iter().rev().skip(1).map(|text| (Way::Undo, text));
        for (way, text) in undone.clone().chain(texts[1..].iter().map(|text| (Way::Redo, text))).chain(undone) {
            author.draft().go(way);
            assert_eq!(author.text(), *text, "seed {seed}");
        }
        assert!(author.desk().save());
        assert_eq!(fs::read(&author.path).unwrap(), bytes, "seed {seed}");
    }
}

#[test]
fn every_saved_file_loads_to_what_was_on_screen() {
    let mut compared = 0;
    for (seed, bytes) in files().into_iter().cycle().take(30).enumerate() {
        let (mut author, mut random) = (Author::editing(&bytes), Rng::with_seed(1000 + seed as u64));
        for _ in 0..15 {
            edit_at_random(author.draft(), &mut random);
            assert!(author.desk().save());
            match Level::parse(Source::read(&author.path).unwrap()) {
                Ok(level) => {
                    let loaded = (looks(&level.objects), format!("{:?}", level.settings));
                    assert_eq!(loaded, on_screen(author.draft()), "seed {seed}");
                    compared += 1;
                }
                Err(report) => {
                    assert_eq!(Some(report), author.draft().errors, "seed {seed}");
                    author.draft().go(Way::Undo);
                }
            }
        }
    }
    assert!(compared > 30 * 15 / 2, "most edits leave a level that loads");
}
