//! What a faded object looks like, and the order of all that is blended.

use glam::{IVec2, Vec3, vec3};

use super::studio::*;

const FADE: &str = "tags = ['fade']";

#[test]
fn a_faded_wall_keeps_its_colour_lighting_and_shadows_at_a_quarter() {
    let (wall, floor) = (Block([0.0, 1.5, -5.0], [4.0, 3.0, 0.5]), Block([0.0, -0.5, 0.0], [60.0, 1.0, 60.0]));
    // The sun is behind the camera, so the canopy shades the top of the wall.
    let level = "sun = { yaw = 180, elevation = 45, color = '#fff', shade = '#888' }\n".to_owned()
        + &wall.with(&format!("color = '#f84'; {FADE}"))
        + &floor.with("color = '#fff'")
        + &Block([0.0, 4.0, -3.0], [9.0, 0.1, 1.4]).with("");
    let view = || Shot::of(&level).from(vec3(0.0, 1.5, 0.0), [0.0; 3]);
    let (opaque, mut shot) = (view().take(), view().faded());
    let picture = shot.take();
    let [lit, shaded] = [0.8, 2.4].map(|y| shot.pixel_of(vec3(0.0, y, -4.75)));
    opaque.assert_at(lit, rgb(0xff8844), LEVEL);
    assert!(opaque.at(shaded).x < 0.6);
    picture.assert_at(shaded, opaque.at(shaded) * 0.25, LEVEL);
    // The wall's own shadow lies on the floor for 3 m behind it, and the canopy's beyond that.
    let [in_sun, in_shadow] = [-15.0, -6.5].map(|z| picture.at(shot.pixel_of(vec3(0.0, 0.0, z))));
    assert!(in_sun.abs_diff_eq(rgb(0xff8844) * 0.25 + 0.75, LEVEL), "{in_sun}");
    assert!(in_shadow.abs_diff_eq(rgb(0xff8844) * 0.25 + 0.75 * rgb(0x888888), 0.04), "{in_shadow}");
}

#[test]
fn a_group_shows_only_its_nearest_surface_and_what_is_in_front_covers_it() {
    let (near, far) = (Block([0.0, 0.0, -4.0], [2.0, 2.0, 1.0]), Block([1.0, 0.0, -6.0], [7.0, 4.0, 1.0]));
    let cover = Block([-0.5, 0.0, -2.0], [0.5; 3]);
    let keys = format!("{FADE}; group = 'house'");
    let mut shot = Shot::of(&(far.flat("#0f0", &keys) + &near.flat("#f00", &keys) + &cover.flat("#00f", ""))).faded();
    shot.take().assert_is(LEVEL, |pixel| match shot.cast(&[near, far, cover], pixel).map(|hit| hit.depth) {
        Some(..3.0) => Vec3::Z,
        Some(..5.0) => Vec3::X * 0.25,
        Some(_) => Vec3::Y * 0.25,
        None => Vec3::ZERO,
    });
}

/// Takes each layer alone, over black and over white, and stacks them on the CPU.
#[track_caller]
fn assert_stacked(back_to_front: &[String]) {
    let take = |level: &str| Shot::of(level).faded().take();
    let alone: Vec<[Picture; 2]> =
        back_to_front.iter().map(|layer| ["", WHITE_SKY].map(|sky| take(&format!("{sky}{layer}")))).collect();
    let over = |pixel: IVec2, below: Vec3, [on_black, on_white]: &[Picture; 2]| {
        on_black.at(pixel) + below * (on_white.at(pixel) - on_black.at(pixel))
    };
    let listings: [String; 2] = [back_to_front.concat(), back_to_front.iter().rev().cloned().collect()];
    for level in listings {
        take(&level)
            .assert_is(5.0 * LEVEL, |pixel| alone.iter().fold(Vec3::ZERO, |below, top| over(pixel, below, top)));
    }
}

fn wall(z: f32, color: &str) -> String {
    Block([0.0, 0.5, z], [6.0, 3.0, 0.3]).flat(color, FADE)
}

fn dots(position: [f32; 3], size: f32, pitch: f32) -> String {
    format!("[[dots]]\nposition = {position:?}\nsize = [{size}, {size}]\nrotation = [{pitch}, 0, 0]\nspacing = 9\n")
}

const STREAM: &str = "[[water]]\nposition = [0, 0.5, -5]\nsize = [4, 3, 0.5]\nflow = [1, 0, 0]\n";

#[test]
fn walls_water_and_dots_in_line_blend_back_to_front() {
    assert_stacked(&[wall(-8.0, "#f00"), dots([0.0, 0.0, -6.5], 5.0, 90.0), STREAM.into(), wall(-3.0, "#0f0")]);
}

#[test]
fn a_huge_dot_plane_lies_under_all_that_stands_on_it() {
    assert_stacked(&[dots([0.0, -1.0, 0.0], 300.0, 0.0), wall(-8.0, "#f00"), STREAM.into(), wall(-3.0, "#0f0")]);
}

#[test]
fn a_long_wall_that_passes_the_camera_lies_behind_a_short_one() {
    let long = Block([0.0, 0.0, -12.0], [60.0, 9.0, 0.3]).flat("#f00", &format!("{FADE}; rotation = [0, -78, 0]"));
    assert_stacked(&[long, Block([-0.3, 0.0, -5.0], [2.0, 2.0, 0.3]).flat("#0f0", FADE)]);
}

#[test]
fn a_glow_shines_over_the_dot_plane_below_it_and_not_over_the_one_above() {
    let spark = "[[pickup]]\nposition = [0, 0, -5]\n";
    for (plane_height, is_covered) in [(-1.2, false), (1.2, true)] {
        let plane = dots([0.0, plane_height, 0.0], 300.0, 0.0) + "fill = 1\n";
        let view = |level: &str| Shot::of(level).from(Vec3::Y * 3.0, [-31.0, 0.0, 0.0]);
        let beside = view("").pixel_of(vec3(0.5, 0.0, -5.0));
        let glow = view(&(plane.clone() + spark)).take().at(beside) - view(&plane).take().at(beside);
        assert!(if is_covered { glow == Vec3::ZERO } else { glow.x > 0.1 }, "{glow} with a plane at {plane_height}");
    }
}

#[test]
fn the_robot_and_its_outline_show_through_a_faded_wall() {
    let level =
        format!("{WHITE_SKY}player = {{ position = [0, -1, -3] }}\noutline = {{ color = '#0f0', thickness = 5 }}\n");
    let clear = Shot::of(&level).take();
    let wall = Block([0.0, 0.0, -1.5], [20.0, 20.0, 0.2]).flat("#f00", FADE);
    let picture = Shot::of(&(level + &wall)).faded().take();
    let is_ink = |pixel: &IVec2| clear.at(*pixel).abs_diff_eq(Vec3::Y, 0.05);
    assert!(clear.pixels().filter(is_ink).count() > 100);
    for pixel in clear.pixels().filter(is_ink) {
        picture.assert_at(pixel, vec3(0.25, 0.75, 0.0), 0.1);
    }
}

#[test]
fn a_faded_wall_keeps_most_of_the_ink_round_itself_and_its_doorway() {
    let arch = Block([0.0, 0.0, -5.0], [4.0, 4.0, 0.3]).flat("#000", &format!("{FADE}; shape = 'arch'"));
    let view = || Shot::of(&format!("outline = {{ color = '#0f0', thickness = 5 }}\n{arch}"));
    // Straight ahead is the doorway, so it is faded from before the jamb.
    let faded = view().from(Vec3::X * 1.8, [0.0; 3]).faded().from(Vec3::ZERO, [0.0; 3]).take();
    let opaque = view().take();
    assert!(faded != opaque);
    // Across the doorway's jamb, and across the wall's end. At a quarter opacity no line would be this strong.
    let [middle, pier, beyond] = [0.0, 1.8, 2.5].map(|x| view().pixel_of(vec3(x, -1.0, -4.85)));
    for columns in [middle.x..pier.x, pier.x..beyond.x] {
        let ink = columns.map(|x| faded.at(IVec2::new(x, middle.y)).y).fold(0.0, f32::max);
        assert!(ink > 0.45, "{ink}");
    }
}
