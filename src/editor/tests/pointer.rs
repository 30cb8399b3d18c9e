//! Selecting, dragging and typing, through the editor's real input.

use egui::{Event, Key, Modifiers, PointerButton, vec2};
use glam::Vec3;

use super::{Author, YARD, block};
use crate::editor::entry::EntryId;
use crate::editor::scope::Scope;

const CUBE: [f32; 3] = [0.0, 1.0, -4.0];
/// On the cube, and clear of the robot and the handles.
const CORNER: [f32; 3] = [-0.9, 1.9, -3.0];

fn with_cube_selected(text: &str) -> Author {
    let mut author = Author::editing(text);
    author.drag_through(&[CORNER]);
    assert_eq!(author.document().selection, [block(1)]);
    author
}

#[test]
fn a_drag_snaps_to_the_grid_and_is_one_step() {
    let mut author = with_cube_selected(YARD);
    assert!(author.label("level.toml:9").is_some());
    author.drag_through(&[CUBE, [1.1, 1.0, -4.0], [2.6, 1.0, -5.1]]);
    assert_eq!(author.text(), YARD.replace("[0, 1, -4]", "[2.5, 1, -5]"));
    author.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(author.text(), YARD);
    // The X arrow is about 1.3 m long from here.
    author.drag_through(&[[1.0, 1.0, -4.0], [3.0, 1.0, -4.0]]);
    assert_eq!(author.text(), YARD.replace("[0, 1, -4]", "[2, 1, -4]"));
}

#[test]
fn resizing_leaves_the_opposite_face_where_it_was() {
    let mut author = with_cube_selected(&format!("{YARD}rotation = [0, 90, 0]\n"));
    author.press(Modifiers::NONE, Key::Num2);
    author.drag_through(&[[1.0, 1.0, -4.0], [2.0, 1.0, -4.0]]);
    let turned = format!("{YARD}rotation = [0, 90, 0]\n");
    assert_eq!(author.text(), turned.replace("[0, 1, -4]", "[0.5, 1, -4]").replace("[2, 2, 2]", "[2, 2, 3]"));
    author.drag_through(&[[2.0, 1.0, -4.0], [-3.0, 1.0, -4.0]]);
    assert_eq!(author.text(), turned.replace("[0, 1, -4]", "[-0.75, 1, -4]").replace("[2, 2, 2]", "[2, 2, 0.5]"));
}

#[test]
fn several_objects_turn_about_their_middle() {
    let repeat = "repeat = { count = 3, turn = 40, around = [6, 0, -9], step = [1, 2, 0] }";
    let text = format!("{YARD}[[pickup]]\nposition = [4, 1, -4]\n{repeat}\n");
    let mut author = with_cube_selected(&text);
    let pickup = author.on_screen([4.0, 1.0, -4.0]);
    author.drag(&[pickup], Modifiers::SHIFT);
    author.press(Modifiers::NONE, Key::Num3);
    let positions = |author: &mut Author| {
        author.document().level.objects[1..].iter().map(|object| object.position).collect::<Vec<_>>()
    };
    let before = positions(&mut author);
    let radius = 84.0 * author.session().viewport.free_camera.metres_per_point(Vec3::new(2.0, 1.0, -4.0));
    author.drag_through(&[[2.0, 1.0, -4.0 + radius], [4.0, 1.0, -4.0]]);
    for (Vec3 { x, y, z }, after) in before.into_iter().zip(positions(&mut author)) {
        assert!(after.abs_diff_eq(Vec3::new(2.0 + (z + 4.0), y, -4.0 - (x - 2.0)), 1e-4), "{after}");
    }
    assert_eq!(author.text().matches("rotation = [0, 90, 0]\n").count(), 2);
}

#[test]
fn a_click_on_a_copy_a_part_or_what_play_does_not_show_selects_its_entry() {
    let mut author = Author::editing(format!(
        "{YARD}repeat = {{ count = 2, step = [3, 0, 0] }}\ntags = ['hidden']\nwhen = 'tap'\n\
         [[switch]]\nname = 'tap'\nposition = [2, 0, 0]\n\
         [[prefab]]\nname = 'p'\npickup = [{{ position = [-3, 1, -4] }}]\n[[place]]\nprefab = 'p'\n"
    ));
    for (place, entry) in [
        ([3.0, 1.5, -3.0], block(1)),
        ([-3.0, 1.0, -4.0], EntryId::listed("place", 0)),
        ([2.0, 0.1, 0.0], EntryId::listed("switch", 0)),
        ([0.0, 0.9, 0.0], EntryId::PLAYER),
    ] {
        author.drag_through(&[place]);
        assert_eq!(author.document().selection, [entry]);
    }
}

#[test]
fn moving_ornament_is_drawn_picked_and_outlined_where_the_file_puts_it() {
    let motion = "solid = false\nmotion = { offset = [9, 0, 0], phase = 0.5, spin = 90 }\n";
    let mut author = Author::editing(format!("{YARD}{motion}"));
    author.editor.frame(0.25);
    author.drag_through(&[CORNER]);
    assert_eq!(author.document().selection, [block(1)]);
    let corners: Vec<Vec3> =
        author.document().preview.outlines(&Scope::default(), &[block(1)]).iter().map(|&(_, from, _)| from).collect();
    assert!(!corners.is_empty() && corners.iter().all(|&corner| (corner - Vec3::from(CUBE)).abs() == Vec3::ONE));
    let (scene, frame) = author.editor.frame(0.25).unwrap();
    let mut props = scene.opaque.iter().chain(&frame.opaque);
    assert!(props.any(|prop| prop.instance.transform().translation == CUBE.into()));
}

#[test]
fn a_click_on_a_warning_about_settings_selects_their_table() {
    let mut author = Author::editing(YARD.replace("[0, 0, 0]", "[90, 0, 0]") + "[fog]\nstart = 90\nend = 40\n");
    for (warning, table) in [("line 2: warning: the spawn", "player"), ("line 13: warning: the fog", "fog")] {
        author.click(warning);
        assert_eq!(author.document().selection, [EntryId::single(table)]);
    }
}

#[test]
fn the_list_finds_by_name_and_typing_in_the_inspector_is_one_step() {
    let mut author = Author::editing(YARD);
    author.click("Find by");
    author.send(vec![Event::Text("CUB".into())]);
    assert!(author.label("[sky]").is_none());
    author.click("block: cube");
    author.click("cube");
    author.press(Modifiers::NONE, Key::End);
    author.press(Modifiers::NONE, Key::Backspace);
    ["i", "c"].into_iter().for_each(|letter| author.send(vec![Event::Text(letter.into())]));
    author.save();
    assert_eq!(author.file(), YARD.replace("cube", "cubic"));
    author.click("Undo");
    assert_eq!(author.text(), YARD);
}

#[test]
fn a_setting_that_the_file_lacks_can_be_dragged_and_the_picture_follows() {
    let mut author = Author::editing(YARD);
    author.click("[outline]");
    let number = author.label("thickness").unwrap() + vec2(105.0, 0.0);
    author.drag(&[number, number + vec2(20.0, 0.0), number + vec2(60.0, 0.0)], Modifiers::NONE);
    let thickness = author.editor.frame(0.0).unwrap().0.settings.outline.thickness;
    assert!(thickness > 2.0, "{thickness}");
    assert_eq!(author.text(), YARD.replacen("\n\n", &format!("\n\n[outline]\nthickness = {thickness}\n\n"), 1));
}

#[test]
fn framing_comes_in_front_of_what_would_hide_the_selection() {
    let mut author = Author::editing(format!("{YARD}[[block]]\nposition = [0, 5, -0.5]\nsize = [20, 10, 1]\n"));
    author.click("block: cube");
    author.press(Modifiers::NONE, Key::Escape);
    author.drag_through(&[CUBE]);
    assert_eq!(author.document().selection, [block(1)]);
}

#[test]
fn looking_at_every_entry_changes_nothing() {
    let text = crate::level::BUILT_IN[1].1;
    let mut author = Author::editing(text);
    for (_, entry) in author.document().entries.clone() {
        author.document().selection = vec![entry];
        author.send(Vec::new());
    }
    assert_eq!(author.text(), text);
}

#[test]
fn play_from_here_stands_the_robot_at_the_pointer_in_the_unsaved_level() {
    let mut author = Author::editing(YARD);
    author.lift_cube();
    let spot = author.on_screen([2.0, 0.0, -2.0]);
    author.send(vec![Event::PointerMoved(spot)]);
    author.press(Modifiers::NONE, Key::P);
    author.shell.pass(0.5);
    let sim = &author.shell.game.sim;
    assert!(!author.editor.is_open && sim.player().character.feet.distance(Vec3::new(2.0, 0.0, -2.0)) < 0.05);
    assert_eq!((sim.level.objects[1].position.y, author.file()), (3.0, YARD.to_owned()));
}

#[test]
fn escape_calls_a_drag_off() {
    let mut author = with_cube_selected(YARD);
    let (pos, aside) = (author.on_screen(CUBE), author.on_screen([2.0, 1.0, -4.0]));
    let button =
        |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
    let shown_at =
        |author: &mut Author| author.document().preview.bounds(&Scope::default(), &[block(1)]).unwrap().center().x;
    author.send(vec![button(true), Event::PointerMoved(aside)]);
    assert_eq!(shown_at(&mut author), 2.0);
    author.press(Modifiers::NONE, Key::Escape);
    author.send(vec![button(false)]);
    assert_eq!((shown_at(&mut author), author.text()), (0.0, YARD.into()));
}

#[test]
fn the_key_in_ws_place_flies_the_way_that_the_camera_looks() {
    let mut author = Author::editing(YARD);
    let (before, floor) = (author.session().viewport.free_camera.camera, author.on_screen([2.0, 0.0, -2.0]));
    author.send(vec![Event::PointerMoved(floor)]);
    author.send(vec![Event::Key {
        key: Key::P,
        physical_key: Some(Key::W),
        pressed: true,
        repeat: false,
        modifiers: Modifiers::NONE,
    }]);
    let flown = author.session().viewport.free_camera.camera.position - before.position;
    assert!(flown.normalize().abs_diff_eq(before.rotation * Vec3::NEG_Z, 1e-3), "{flown}");
}

#[test]
fn a_click_on_a_warning_selects_its_object() {
    let mut author = Author::editing(format!("{YARD}[[pickup]]\nposition = [0, 1, -4]\n"));
    author.click("line 13: warning");
    assert_eq!(author.document().selection, [EntryId::listed("pickup", 0)]);
}

#[test]
fn changing_one_number_or_tag_of_several_objects_leaves_them_their_others() {
    let mut author = Author::editing(YARD.replace("[40, 1, 40]", "[40, 1, 40]\ntags = ['hidden']"));
    author.document().selection = vec![block(0), block(1)];
    author.send(Vec::new());
    let width = author.label("size").unwrap() + vec2(120.0, 0.0);
    author.drag(&[width, width + vec2(20.0, 0.0), width + vec2(60.0, 0.0)], Modifiers::NONE);
    author.click("fade");
    let [floor, cube] = [0, 1].map(|index| author.document().level.objects[index].clone());
    assert!(cube.size.x > 2.0 && cube.fade && floor.fade, "{}", author.text());
    assert_eq!((floor.size, floor.hidden, cube.hidden), (Vec3::new(cube.size.x, 1.0, 40.0), true, false));
}

#[test]
fn dragging_a_vector_of_the_wrong_length_mends_it() {
    let mut author = with_cube_selected(YARD);
    author.document().replace(YARD.replace("[2, 2, 2]", "[1, 2]"));
    author.send(Vec::new());
    let width = author.label("size").unwrap() + vec2(120.0, 0.0);
    author.drag(&[width, width + vec2(20.0, 0.0), width + vec2(60.0, 0.0)], Modifiers::NONE);
    assert!(author.document().errors.is_none(), "{}", author.text());
}

#[test]
fn a_path_gains_and_loses_points_and_a_when_becomes_a_list() {
    let switch = "[[switch]]\nname = 'tap'\nposition = [9, 0, 0]\n";
    let mut author = with_cube_selected(&format!("{YARD}when = 'tap'\nmotion = {{ path = [[0, 2, 0]] }}\n{switch}"));
    let keys = |author: &mut Author| author.document().keys(block(1));
    author.click("+");
    assert_eq!(keys(&mut author)["motion"]["path"].as_array().map(Vec::len), Some(2), "{}", author.text());
    author.click("-");
    assert_eq!(keys(&mut author)["motion"]["path"].as_array().map(Vec::len), Some(1), "{}", author.text());
    author.click("…");
    assert_eq!(keys(&mut author)["when"], serde_json::json!(["tap"]));
    assert!(author.document().errors.is_none(), "{}", author.text());
}
