//! Edit mode in a real window.

use glam::{Vec2, Vec3};
use inkfall::game::Game;
use inkfall::level::{Level, Source};
use inkfall::ui::style::PAPER;

use crate::window::Desktop;

/// The robot stands on a floor, with a cube ahead of it.
const LEVEL: &str = "version = 1\r\n[player]\r\nposition = [0, 0, 0]\r\n\r\n\
    [[block]]\r\nposition = [0, -0.5, 0]\r\nsize = [40, 1, 40]\r\n\r\n\
    [[block]] # the cube\r\nposition = [-1.0, 1, -4]  # its centre\r\nsize = [2, 2, 2]";

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_block_is_selected_dragged_and_saved_as_a_one_line_diff() {
    let mut desktop = Desktop::start();
    desktop.write("level.toml", LEVEL);
    desktop.launch(&["play", "level.toml"]);
    let screen: Vec<f32> = desktop.xdotool("getdisplaygeometry").split(' ').map(|side| side.parse().unwrap()).collect();
    // Editing starts from the game's own camera.
    let camera = Game::new(Level::parse(Source::new("", LEVEL)).unwrap().into()).view.camera;
    let pointer_to = |place: [f32; 3]| {
        let pixel = camera.project(Vec3::from(place), Vec2::from_slice(&screen)).unwrap().round();
        format!("mousemove {} {}", pixel.x, pixel.y)
    };
    let wait_for_title = |desktop: &mut Desktop, end: &str| {
        desktop.wait_for(end, |desktop| desktop.xdotool("getwindowfocus getwindowname").ends_with(end));
    };

    desktop.xdotool("key F2");
    desktop.wait_for("the panels", |desktop| desktop.pixels_near(PAPER, 1) > 60_000);
    let (centre, aside) = (pointer_to([-1.0, 1.0, -4.0]), pointer_to([-3.0, 1.0, -4.0]));
    desktop.xdotool(&format!("{centre} click 1 mousedown 1 {aside} mouseup 1"));
    wait_for_title(&mut desktop, "level.toml (unsaved)");
    desktop.xdotool("key ctrl+s");
    wait_for_title(&mut desktop, "level.toml (saved)");
    assert_eq!(desktop.read("level.toml"), LEVEL.replace("[-1.0, 1, -4]", "[-3, 1, -4]"));

    // Our own save asks nothing, but quitting from play with the drag undone does.
    desktop.wait_for_text("stderr", "reloaded level.toml");
    desktop.xdotool("key ctrl+z");
    wait_for_title(&mut desktop, "(unsaved)");
    desktop.xdotool("key F2");
    desktop.wait_for("play", |desktop| desktop.pixels_near(PAPER, 1) < 20_000);
    desktop.xdotool("key Escape Up Return");
    desktop.wait_for("the question", |desktop| !desktop.shows_menu() && desktop.pixels_near(PAPER, 1) > 8000);
    desktop.quit("Return");
    assert_eq!(desktop.read("level.toml"), LEVEL);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn ctrl_c_in_the_terminal_keeps_unsaved_work() {
    let mut desktop = Desktop::start();
    desktop.write("level.toml", LEVEL);
    desktop.launch(&["play", "level.toml"]);
    desktop.xdotool("key F2");
    desktop.wait_for("the panels", |desktop| desktop.pixels_near(PAPER, 1) > 60_000);
    desktop.xdotool("mousemove 240 260 click 1 key Delete");
    desktop.wait_for("a change", |desktop| desktop.xdotool("getwindowfocus getwindowname").ends_with("(unsaved)"));
    desktop.interrupt();
    desktop.wait_for_text("stderr", "level-unsaved.toml");
    assert_eq!(
        (desktop.read("level-unsaved.toml").matches("[[block]]").count(), desktop.read("level.toml")),
        (1, LEVEL.into())
    );
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn ctrl_c_and_ctrl_v_go_through_the_desktops_clipboard() {
    let mut desktop = Desktop::start();
    desktop.write("level.toml", LEVEL);
    desktop.launch(&["play", "level.toml"]);
    desktop.xdotool("key F2");
    desktop.wait_for("the panels", |desktop| desktop.pixels_near(PAPER, 1) > 60_000);
    desktop.xdotool("mousemove 240 260 click 1 key ctrl+c");
    // What is copied reaches the clipboard when its frame ends.
    desktop.wait_for("a pasted block", |desktop| {
        desktop.xdotool("key ctrl+v ctrl+s");
        desktop.read("level.toml").matches("[[block]]").count() > 2
    });
}
