//! Entering a placement, and editing its parts.

use egui::{Event, Key, Modifiers};
use glam::{DVec3, Vec3};
use serde_json::json;

use super::{Author, document_of};
use crate::editor::entry::{EntryId, kinds};
use crate::editor::gizmo::{self, Tool};
use crate::editor::history::Direction;
use crate::editor::text::{self, Toml};

/// Two `pair`s, 4 m apart. Each holds a `post` that is turned, doubled and tilted, so no axis is the world's.
const NESTED: &str = "version = 1\n[player]\nposition = [0, 0, 0]\n\n\
    [[block]]\nposition = [0, -0.5, 0]\nsize = [40, 1, 40]\n\n\
    [[prefab]]\nname = 'post'\n\n[[prefab.block]]\nposition = [0, 0.5, 0] # the part\nsize = [0.5, 1, 0.5]\n\n\
    [[prefab]]\nname = 'pair'\nplace = [{ prefab = 'post', position = [0, 0, 1], rotation = [0, 0, 10], scale = 2 }]\n\n\
    [[place]]\nprefab = 'pair'\nposition = [-3, 0, -4]\nrotation = [0, 60, 0]\n\
    repeat = { count = 2, turn = 30, around = [-3, 0, -4], step = [4, 0, 0] }\n";

fn part(prefab: usize, table: &'static str, index: usize) -> EntryId {
    EntryId::listed(table, index).within(Some(prefab))
}

impl Author {
    /// A point given in the space of the second post's block, by the loader's own arithmetic, in metres.
    fn on_post(&mut self, offset: [f32; 3]) -> [f32; 3] {
        let post = self.document().level.objects.last().unwrap();
        (post.position + post.rotation * Vec3::from(offset)).into()
    }

    fn double_click(&mut self, place: [f32; 3]) {
        self.drag_through(&[place]);
        self.drag_through(&[place]);
    }

    fn open_copies(&mut self) -> Vec<usize> {
        self.document().scope.placements.iter().map(|placement| placement.copy).collect()
    }
}

fn inside_second_post() -> Author {
    let mut author = Author::editing(NESTED);
    // The second double click lands on the gizmo that the first has shown.
    let centre = author.on_post([0.0; 3]);
    author.double_click(centre);
    assert_eq!((author.open_copies(), &author.document().selection), (vec![1], &vec![part(1, "place", 0)]));
    author.double_click(centre);
    assert_eq!((author.open_copies(), &author.document().selection), (vec![1, 0], &vec![part(0, "block", 0)]));
    author
}

#[test]
fn escape_the_breadcrumbs_and_enter_go_out_and_in_by_the_same_copy() {
    let mut author = inside_second_post();
    assert!(author.label("pair, copy 2").is_some() && author.label("level.toml:12").is_some());
    assert!(author.label("[sky]").is_none(), "the list has only the parts");
    author.press(Modifiers::NONE, Key::Escape);
    assert_eq!((author.open_copies(), &author.document().selection), (vec![1], &vec![part(1, "place", 0)]));
    author.click("Edit its parts");
    assert_eq!(author.open_copies(), [1, 0]);
    author.click("Level");
    assert_eq!((author.open_copies(), &author.document().selection), (vec![], &vec![EntryId::listed("place", 0)]));
    author.press(Modifiers::NONE, Key::Enter);
    assert_eq!((author.open_copies(), author.text()), (vec![1], NESTED.into()));
}

#[test]
fn a_double_click_in_the_list_enters_and_shows_every_part() {
    let mut author = Author::editing(NESTED);
    author.click("Find by");
    author.send(vec![Event::Text("pair".into())]);
    (0..10).for_each(|_| author.send(Vec::new()));
    let row = author.label("place: pair").unwrap();
    (0..2).for_each(|_| author.drag(&[row], Modifiers::NONE));
    assert!(author.open_copies() == [0] && author.label("place: post").is_some());
}

#[test]
fn only_the_open_copy_can_be_clicked_and_slow_clicks_enter_nothing() {
    let mut author = inside_second_post();
    let other = author.document().level.objects[1].position;
    author.drag_through(&[other.into()]);
    assert_eq!((author.open_copies(), author.document().selection.len()), (vec![1, 0], 0));

    author.click("Level");
    author.drag_through(&[other.into()]);
    (0..10).for_each(|_| author.send(Vec::new()));
    author.drag_through(&[other.into()]);
    assert_eq!(author.open_copies(), [0; 0]);
}

#[test]
fn a_part_is_moved_resized_and_rotated_in_its_prefabs_own_space() {
    let mut author = inside_second_post();
    let (before, target) = (author.document().level.objects[1].position, author.on_post([2.0, 0.0, -1.0]));
    let centre = author.on_post([0.0; 3]);
    author.drag_through(&[centre, target]);
    let moved = NESTED.replace("[0, 0.5, 0]", "[1, 0.5, -0.5]");
    assert_eq!(author.text(), moved);
    assert!(Vec3::from(author.on_post([0.0; 3])).distance(target.into()) < 1e-4, "it stays under the pointer");
    assert!((author.document().level.objects[1].position.distance(before) - 5f32.sqrt()).abs() < 1e-4);

    author.press(Modifiers::NONE, Key::Num2);
    let top = [[0.0, 1.0, 0.0], [0.0, 2.0, 0.0]].map(|offset| author.on_post(offset));
    author.drag_through(&top);
    let resized = moved.replace("[1, 0.5, -0.5]", "[1, 0.75, -0.5]").replace("[0.5, 1, 0.5]", "[0.5, 1.5, 0.5]");
    assert_eq!(author.text(), resized);

    author.press(Modifiers::NONE, Key::Num3);
    let centre = author.on_post([0.0; 3]).into();
    let arm = 84.0 * author.session().viewport.free_camera.metres_per_point(centre) / 2f32.sqrt();
    let quarter = [[-arm, 0.0, arm], [arm, 0.0, arm]].map(|offset| author.on_post(offset));
    author.drag_through(&quarter);
    assert_eq!(author.text(), resized.replace("1.5, 0.5]\n", "1.5, 0.5]\nrotation = [0, 90, 0]\n"));
}

#[test]
fn parts_are_duplicated_deleted_and_added_and_undo_returns_to_them() {
    let mut author = inside_second_post();
    author.press(Modifiers::COMMAND, Key::D);
    assert_eq!(author.document().selection, [part(0, "block", 1)]);
    assert_eq!(author.document().level.objects.len(), 1 + 2 * 2);
    author.document().select(Some(part(0, "block", 0)), true);
    author.press(Modifiers::NONE, Key::Delete);
    assert_eq!((author.document().level.objects.len(), author.open_copies()), (1, vec![1, 0]));

    let session = author.session();
    let ground = session.viewport.ground_at_centre(&session.document);
    session.viewport.grid = gizmo::FINEST_GRID;
    author.click("Add…");
    author.click("sign");
    assert_eq!(author.document().selection, [part(0, "sign", 0)]);
    assert!(Vec3::from(author.on_post([0.0; 3])).distance(ground) < 0.03, "{}", author.text());

    author.click("Level");
    (0..3).for_each(|_| author.press(Modifiers::COMMAND, Key::Z));
    assert_eq!((author.text(), author.open_copies()), (NESTED.into(), vec![1, 0]));
    assert_eq!(author.document().selection, [part(0, "block", 0)]);
}

#[test]
fn a_new_part_is_written_as_its_prefab_is() {
    for (before, after) in [
        ("[[prefab]]\n[[place]]\n[[prefab]]\n", "[[prefab]]\n\n[[prefab.goal]]\na = 1\n[[place]]\n[[prefab]]\n"),
        ("[[prefab]]\n[[b]]\n[[prefab.goal]]\n", "[[prefab]]\n[[b]]\n[[prefab.goal]]\n\n[[prefab.goal]]\na = 1\n"),
        ("[[prefab]]\ngoal = [\n  {},\n]\n", "[[prefab]]\ngoal = [\n  {},\n  { a = 1 },\n]\n"),
        ("[[prefab]]\nsign = [\n  {},\n]\n", "[[prefab]]\nsign = [\n  {},\n]\ngoal = [{ a = 1 }]\n"),
        ("prefab = [{ name = 'p' }]", "prefab = [{ name = 'p', goal = [{ a = 1 }] }]"),
    ] {
        assert_eq!(text::add(&Toml::parse(before.to_owned()).unwrap(), Some(0), "goal", &[json!({ "a": 1 })]).0, after);
    }
}

#[test]
fn every_kind_can_be_added_to_a_prefab_and_is_then_picked_and_has_a_gizmo() {
    let mut document = document_of(NESTED);
    document.selection = vec![EntryId::listed("place", 0)];
    assert!(document.enter());
    // A model needs a file before it loads.
    for kind in kinds().filter(|kind| kind.key != "model") {
        document.add(&kind.key, None, DVec3::new(0.0, 30.0, 0.0));
        let bounds = document.preview.bounds(&document.scope, &document.selection).expect(&kind.key);
        let down = rapier3d::prelude::Ray::new(bounds.center() + Vec3::Y * 10.0, Vec3::NEG_Y);
        let picked = document.preview.pick(&document.scope, &down).map(|picked| picked.entry);
        assert_eq!((picked, document.selection[0].prefab), (Some(document.selection[0]), Some(1)));
        assert_eq!(gizmo::handles(Tool::Move, &document).len(), 4, "{}", kind.key);
        document.step(Direction::Undo);
    }
}

#[test]
fn a_click_on_a_finding_opens_the_copy_that_it_is_about() {
    let buried = NESTED.replace("name = 'post'\n", "name = 'post'\npickup = [{ position = [0, 2, 0] }]\n");
    let mut author = Author::editing(buried + "[[block]]\nposition = [3, 4, -4]\nsize = [4, 2, 4]\n");
    author.click("line 11: warning: the pickup");
    assert_eq!((author.open_copies(), &author.document().selection), (vec![1, 0], &vec![part(0, "pickup", 0)]));
}

#[test]
fn a_text_that_lacks_the_open_placement_closes_it() {
    for (old, new, open) in [
        ("# the part", "\nsolid = 3", vec![1, 0]),
        ("prefab = 'post'", "prefab = 'gone'", vec![1]),
        ("count = 2", "count = 1", vec![]),
        ("[[place]]", "[[place", vec![]),
    ] {
        let mut author = inside_second_post();
        author.document().replace(NESTED.replace(old, new));
        author.send(Vec::new());
        assert_eq!(author.open_copies(), open, "{new}");
    }
}
