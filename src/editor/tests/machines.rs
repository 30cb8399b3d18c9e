//! Tracks, far ends, wires, the Machine tool and running motions.

use egui::{Key, Modifiers, vec2};
use glam::Vec3;
use serde_json::json;

use super::{Author, YARD, block, document_of};
use crate::editor::document::Document;
use crate::editor::entry::EntryId;
use crate::editor::guides::Meaning;

const HINGE: &str = "motion = { turn = 90, axis = [0, 0, 1], pivot = [-2, 1, -4] }\n";

fn at_machine(text: &str, entry: EntryId) -> Author {
    let mut author = Author::editing(text);
    author.document().selection = vec![entry];
    author.press(Modifiers::NONE, Key::Num4);
    author
}

/// The two ends of each guide that an entry has, to the centimetre.
fn guides_of(document: &Document, entry: EntryId) -> Vec<(Meaning, [f32; 3], [f32; 3])> {
    let guides = document.preview.machinery.guides(&document.scope, &|_, path| path[0].entry == entry);
    let round = |point: &Vec3| ((point * 100.0).round() / 100.0).to_array();
    guides.iter().map(|guide| (guide.meaning, round(&guide.points[0]), round(guide.points.last().unwrap()))).collect()
}

#[test]
fn a_hinge_shows_its_arc_axis_and_far_end() {
    let document = document_of(&format!("{YARD}{HINGE}"));
    assert_eq!(
        guides_of(&document, block(1)),
        [(Meaning::Track, [0.0, 1.0, -4.0], [-2.0, 3.0, -4.0]), (Meaning::Axis, [-2.0, 1.0, -7.0], [-2.0, 1.0, -1.0])]
    );
    let far_end = document.preview.far_ends_of(&document.scope, &[block(1)]);
    let is_corner = |corner: Vec3| (corner - Vec3::new(-2.0, 3.0, -4.0)).abs().abs_diff_eq(Vec3::ONE, 1e-4);
    assert!(far_end.len() == 12 && far_end.iter().all(|&(_, from, _)| is_corner(from)), "{far_end:?}");
}

#[test]
fn the_parts_of_a_boat_share_one_path() {
    let boat = "[[place]]\nprefab = 'barge'\nposition = [5, 0, 0]\nmotion = { path = [[0, 0, -8], [3, 0, -8]] }\n";
    let document = document_of(&format!("include = ['inkfall:machines']\n{YARD}{boat}"));
    assert_eq!(
        guides_of(&document, EntryId::listed("place", 0)),
        [(Meaning::Track, [5.0, 0.0, 0.0], [8.0, 0.0, -8.0])]
    );
}

#[test]
fn wires_join_each_switch_to_what_it_drives_and_shows_and_follow_a_drag() {
    let mut document = document_of(&format!(
        "{YARD}when = ['tap#2', '!plate']\n[[switch]]\nname = 'plate'\nposition = [-5, 0, 0]\nshow = 'cube'\n\
         [[switch]]\nname = 'tap'\nposition = [3, 0, 0]\nrepeat = {{ count = 2, step = [2, 0, 0] }}\n"
    ));
    let (cube, plate, tap) = ([0.0, 1.0, -4.0], [-5.0, 0.0, 0.0], EntryId::listed("switch", 1));
    let all = [(Meaning::Show, plate, cube), (Meaning::On, [5.0, 0.0, 0.0], cube), (Meaning::Off, plate, cube)];
    assert_eq!(guides_of(&document, block(1)), all);
    assert_eq!(guides_of(&document, block(0)), []);
    // What a switch shows is loaded with a drag anyway.
    document.replace(document.source.text.replace("show = 'cube'\n", ""));
    document.set_pending(vec![tap.set(&["position"], json!([3, 0, 2]))]);
    assert_eq!(guides_of(&document, tap), [(Meaning::On, [5.0, 0.0, 2.0], cube)]);
}

#[test]
fn the_points_of_a_machine_are_dragged_on_the_grid() {
    for (keys, at, old, new) in [
        ("motion = { offset = [2, 0, 0] }", [2.0, 1.0, -4.0], "[2, 0, 0]", "[3, 0, 1]"),
        ("motion = { path = [[-2, 0, 0], [2.0, 0, 0]] }", [2.0, 1.0, -4.0], "[2.0, 0, 0]", "[3, 0, 1]"),
        ("motion = { spin = 9 }", [0.0, 1.0, -4.0], "spin = 9", "spin = 9, pivot = [1, 1, -3]"),
        ("repeat = { count = 2, step = [2, 0, 0] }", [2.0, 1.0, -4.0], "[2, 0, 0]", "[3, 0, 1]"),
        ("repeat = { count = 2, turn = 9, around = [2, 1, -4] }", [2.0, 1.0, -4.0], "[2, 1, -4]", "[3, 1, -3]"),
    ] {
        let text = format!("{YARD}{keys}\n");
        let mut author = at_machine(&text, block(1));
        author.drag_through(&[at, [at[0] + 1.1, 1.0, -2.9]]);
        assert_eq!(author.text(), text.replace(old, new));
    }
}

#[test]
fn a_stalk_raises_a_point_and_knobs_turn_and_aim_a_hinge() {
    let text = format!("{YARD}{HINGE}");
    let mut author = at_machine(&text, block(1));
    for (drag, old, new) in [
        ([[-2.0, 1.45, -4.0], [-2.0, 2.45, -4.0]], "[-2, 1, -4]", "[-2, 2, -4]"),
        ([[-2.0, 3.0, -4.0], [-1.0, 2.0, -4.0]], "turn = 90", "turn = 45"),
        ([[-2.0, 1.0, -1.0], [0.2, 1.0, -1.9]], "[0, 0, 1]", "[0.7071, 0, 0.7071]"),
    ] {
        author.drag_through(&drag);
        assert_eq!(author.text(), text.replace(old, new));
        author.press(Modifiers::COMMAND, Key::Z);
    }
}

#[test]
fn inside_a_turned_and_scaled_placement_the_prefabs_own_numbers_change() {
    let text = format!(
        "{YARD}[[prefab]]\nname = 'lift'\nblock = [{{ position = [0, 0, 0], size = [1, 1, 1], motion = {{ offset = [1, 0, 0] }} }}]\n\
         [[place]]\nprefab = 'lift'\nposition = [2, 1, -2]\nrotation = [0, 90, 0]\nscale = 2\n"
    );
    let mut author = at_machine(&text, EntryId::listed("place", 0));
    author.press(Modifiers::NONE, Key::Enter);
    author.document().selection = vec![block(0).within(Some(0))];
    author.drag_through(&[[2.0, 1.0, -4.0], [0.0, 1.0, -5.0]]);
    assert_eq!(author.text(), text.replace("offset = [1, 0, 0]", "offset = [1.5, 0, -1]"));
}

#[test]
fn a_moved_object_takes_its_pivot_and_the_centre_of_its_ring_along() {
    let text = format!("{YARD}{HINGE}repeat = {{ count = 2, turn = 180, axis = [1, 0, 0], around = [0, 4, -4] }}\n");
    let mut author = at_machine(&text, block(1));
    author.press(Modifiers::NONE, Key::Num1);
    author.drag_through(&[[0.0, 2.0, -4.0], [0.0, 3.0, -4.0]]);
    assert_eq!(author.text(), text.replace("1, -4]", "2, -4]").replace("[0, 4, -4]", "[0, 5, -4]"));
}

#[test]
fn m_runs_even_a_gate_and_puts_it_back() {
    let text = format!("{YARD}when = 'tap'\n{HINGE}[[switch]]\nname = 'tap'\nposition = [9, 0, 0]\n");
    let mut author = Author::editing(&text);
    let is_at = |author: &mut Author, place: Vec3| {
        let (scene, frame) = (0..8).filter_map(|_| author.editor.frame(0.25)).last().unwrap();
        let mut drawn = scene.opaque.iter().chain(&frame.opaque);
        let is_drawn = drawn.any(|prop| prop.instance.transform().translation.distance(place.into()) < 1e-3);
        let document = author.document();
        is_drawn && document.preview.bounds(&document.scope, &[block(1)]).unwrap().center().distance(place) < 1e-3
    };
    author.press(Modifiers::NONE, Key::M);
    assert!(is_at(&mut author, Vec3::new(-2.0, 3.0, -4.0)));
    author.click("Run motions");
    assert!(is_at(&mut author, Vec3::new(0.0, 1.0, -4.0)));
    assert_eq!(author.text(), text);
}

/// Clicks the first control in a key's row.
fn click_row(author: &mut Author, key: &str) {
    let row = author.labels.iter().rfind(|(label, _)| label == key).unwrap_or_else(|| panic!("no {key}")).1;
    author.drag(&[egui::pos2(1100.0, row.y)], Modifiers::NONE);
}

#[test]
fn the_inspector_sets_a_pivot_and_drags_a_turn_and_an_axis() {
    let mut author = at_machine(&format!("{YARD}motion = {{ spin = 9 }}\n"), block(1));
    // The handles have labels of the same names.
    author.press(Modifiers::NONE, Key::Num1);
    click_row(&mut author, "pivot");
    for key in ["turn", "axis"] {
        let number = egui::pos2(1100.0, author.label(key).unwrap().y);
        author.drag(&[number, number + vec2(20.0, 0.0), number + vec2(60.0, 0.0)], Modifiers::NONE);
    }
    let motion = author.document().level.objects[1].motions[0].clone();
    assert!(motion.turn > 0.0 && motion.axis.x > 0.0, "{}", author.text());
    assert!(author.text().contains("pivot = [0, 1, -4]"), "{}", author.text());
}

#[test]
fn the_inspector_sizes_a_zone_and_edits_the_levels_own_keys() {
    let mut author = Author::editing(format!("{YARD}[[switch]]\nname = 'tap'\nposition = [9, 0, 0]\n"));
    author.click("switch: tap");
    click_row(&mut author, "kind");
    author.click("zone");
    click_row(&mut author, "size");
    assert!(author.text().ends_with("kind = \"zone\"\nsize = [2, 2, 2]\n"), "{}", author.text());

    author.document().selection = vec![EntryId::TOP];
    author.send(Vec::new());
    for (key, text) in [("author", "Ada"), ("next", "tower"), ("include", "inkfall:traps")] {
        click_row(&mut author, key);
        if key == "include" {
            click_row(&mut author, key);
        }
        author.send(vec![egui::Event::Text(text.into())]);
        author.press(Modifiers::NONE, Key::Enter);
    }
    let keys = "version = 1\nauthor = \"Ada\"\nnext = \"tower\"\ninclude = [\"inkfall:traps\"]\n";
    assert!(author.text().starts_with(keys) && author.document().errors.is_none(), "{}", author.text());
}

#[test]
fn the_widest_rows_fit_in_the_inspector() {
    let keys = "tags = ['fade']\nwhen = ['!tap', '!tap']\nmotion = { path = [[1, 2, 3]] }\n";
    let author = at_machine(&format!("{YARD}{keys}[[switch]]\nname = 'tap'\nposition = [9, 0, 0]\n"), block(1));
    let buttons: Vec<f32> = author.labels.iter().filter(|(label, _)| label == "×").map(|(_, at)| at.x).collect();
    assert!(buttons.len() >= 4 && buttons.iter().all(|&x| x < 1266.0), "{buttons:?}");
}
