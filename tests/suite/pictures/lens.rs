//! A pane that fills the view, and a corner of a room behind it.

use std::f32::consts::TAU;

use glam::{IVec2, Vec2, Vec3, vec2, vec3};

use super::studio::*;

const ROOM: [Block; 4] = [
    Block([0.0, -1.8, 0.0], [16.0, 1.0, 16.0]),
    Block([0.0, 0.0, -5.2], [16.0, 9.0, 1.0]),
    Block([-4.1, 0.0, 0.0], [1.0, 9.0, 16.0]),
    Block([0.43, -0.1, -2.9], [1.1, 0.9, 0.8]),
];
const POSES: [(Vec3, [f32; 3]); 3] = [
    (vec3(0.3, 0.1, 0.9), [-3.0, 0.0, 0.0]),
    (vec3(2.0, 1.5, 0.5), [-25.0, 40.0, 0.0]),
    (vec3(-1.0, 3.0, -1.0), [-65.0, 15.0, 30.0]),
];
const BACKDROP: u32 = 0x16132f;

fn pane(position: Vec3, angles: [f32; 3], size: f32, keys: &str) -> String {
    let keys = keys.replace(';', "\n");
    format!("[[lens]]\nposition = {position}\nrotation = {angles:?}\nsize = [{size}, {size}]\n{keys}\n")
}

fn through(keys: &str, (eye, angles): (Vec3, [f32; 3]), blocks: &[Block], files: &[(&str, Vec<u8>)]) -> Shot {
    let level = pane(eye + rotation(angles) * Vec3::NEG_Z * 0.5, angles, 2.0, keys) + &white(blocks);
    Shot::with_files(&level, files).from(eye, angles)
}

#[track_caller]
fn assert_shows(mut shot: Shot, blocks: &[Block], tolerance: f32, color: impl Fn(Hit) -> Vec3) {
    let picture = shot.take();
    let axis = |pixel: IVec2| shot.cast(blocks, pixel).map(|hit| hit.axis);
    picture.assert_is(tolerance, |pixel| {
        // On a crease, the normal is some of each face's.
        let is_crease = picture.around(pixel).iter().any(|&near| axis(near) != axis(pixel));
        if is_crease { Vec3::NAN } else { shot.cast(blocks, pixel).map_or(rgb(BACKDROP), &color) }
    });
}

#[test]
fn positions_are_rebuilt_within_a_centimetre_from_any_pose() {
    for origin in [Vec3::ZERO, vec3(2000.0, 0.0, -2000.0)] {
        let room = ROOM.map(|Block(centre, size)| Block((origin + Vec3::from(centre)).into(), size));
        for (eye, angles) in POSES {
            let shot = through("show = 'position'; interval = 2", (origin + eye, angles), &room, &[]).sized(384, 216);
            assert_shows(shot, &room, 0.01 / 2.0, |hit| (hit.point / 2.0).fract_gl());
        }
    }
}

#[test]
fn normals_are_true_right_up_to_a_silhouette() {
    for pose in POSES {
        assert_shows(through("show = 'normal'", pose, &ROOM, &[]), &ROOM, 2.0 * LEVEL, |hit| Vec3::AXES[hit.axis]);
    }
}

#[test]
fn depth_is_a_share_of_the_range_and_past_it_is_the_backdrop() {
    let shot = through("show = 'depth'; range = 6", POSES[1], &ROOM, &[]);
    assert_shows(shot, &ROOM, LEVEL, |hit| if hit.depth > 6.0 { rgb(BACKDROP) } else { Vec3::splat(hit.depth / 6.0) });
    let picture = through("range = 1; backdrop = '#246'", POSES[0], &ROOM, &[]).take();
    picture.assert_is(0.0, |_| rgb(0x224466));
}

#[test]
fn the_grid_runs_on_across_the_origin_and_does_not_alias() {
    let wall = |distance: f32| [Block([0.0, 0.0, -distance - 0.5], [900.0, 900.0, 1.0])];
    let mut shot = through("color = '#fff'; interval = 0.7", (Vec3::ZERO, [0.0; 3]), &wall(2.0), &[]).sized(512, 288);
    let picture = shot.take();
    for line in -2..=2 {
        let at = |x: f32, y: f32| picture.at(shot.pixel_of(vec3((line as f32 + x) * 0.7, y * 0.7, -2.0))).x;
        assert!([at(0.0, 0.5), at(0.0, -0.5), at(0.5, 0.0), at(0.5, -1.0)].iter().all(|&lit| lit > 0.95), "{line}");
        assert!([at(0.1, 0.5), at(-0.1, 0.5), at(0.5, -0.1), at(0.5, 0.1)].iter().all(|&lit| lit < 0.3), "{line}");
    }
    // Here a pixel spans several lines.
    let far = through("color = '#fff'; interval = 0.07", (Vec3::ZERO, [0.0; 3]), &wall(35.0), &[]).take();
    let mean = far.pixels().map(|pixel| far.at(pixel)).sum::<Vec3>() / far.pixels().count() as f32;
    assert!(far.pixels().all(|pixel| far.at(pixel).abs_diff_eq(mean, 0.04)));
}

/// A tiling picture that is unlike its own mirror image, and unlike the other five.
fn swatch(number: usize, uv: Vec2) -> Vec3 {
    let angles = vec3(uv.x, uv.y, uv.x + uv.y) * TAU + 0.6 + number as f32;
    angles.map(f32::sin) * 0.2 + 0.3
}

const FILES: [&str; 6] = ["0.png", "1.png", "2.png", "3.png", "4.png", "5.png"];

fn swatches() -> Vec<(&'static str, Vec<u8>)> {
    FILES.into_iter().enumerate().map(|(number, name)| (name, png(|uv| swatch(number, uv)))).collect()
}

fn projected(point: Vec3, axis: usize) -> Vec2 {
    vec2(point[(axis + 1) % 3], point[(axis + 2) % 3])
}

#[test]
fn each_axis_has_its_own_picture_emission_and_scrolls() {
    let scroll = |number: usize| vec2(0.1 * number as f32 + 0.1, 0.4 - 0.15 * number as f32);
    let (tints, powers) = ([0xff8040, 0x40ff80, 0x8040ff], [0.5, 1.0, 0.8]);
    let axes = (0..3).map(|axis| {
        format!(
            "{} = {{ texture = '{}', scroll = {}, emission = '{}', emission_scroll = {}, \
            emission_color = '#{:06x}', emission_power = {} }};",
            ["x", "y", "z"][axis],
            FILES[axis],
            scroll(axis),
            FILES[axis + 3],
            scroll(axis + 3),
            tints[axis],
            powers[axis],
        )
    });
    let keys = axes.collect::<String>() + "interval = 5; color = '#ffc0e0'";
    for time in [0.0, 1.3] {
        let mut shot = through(&keys, POSES[1], &ROOM[..3], &swatches()).sized(640, 360);
        shot.game.view.time = f64::from(time);
        assert_shows(shot, &ROOM[..3], 6.0 * LEVEL, |Hit { point, axis, .. }| {
            let read = |number: usize| swatch(number, projected(point / 5.0, axis) + scroll(number) * time);
            (read(axis) + read(axis + 3) * rgb(tints[axis]) * powers[axis]) * rgb(0xffc0e0)
        });
    }
}

#[test]
fn a_slanting_face_weighs_the_axes_by_sharpness() {
    let angles = [-30.0, 50.0, 0.0];
    let normal = rotation(angles) * Vec3::Z;
    let wall = Block((normal * -3.5).into(), [30.0, 30.0, 1.0]).with(&format!("rotation = {angles:?}"));
    for sharpness in [0.0, 1.0, 4.0] {
        let keys = "x.texture = '0.png'; y.texture = '1.png'; z.texture = '2.png'; color = '#fff'; interval = 5";
        let level = pane(-normal, angles, 3.0, &format!("{keys}; sharpness = {sharpness}")) + &wall;
        let mut shot = Shot::with_files(&level, &swatches()).from(Vec3::ZERO, angles);
        shot.take().assert_is(5.0 * LEVEL, |pixel| {
            let point = shot.ray(pixel) * 3.0 / 5.0;
            let weighed = |axis: usize| swatch(axis, projected(point, axis)) * normal[axis].abs().powf(sharpness);
            (0..3).map(weighed).sum::<Vec3>().min(Vec3::ONE)
        });
    }
}

#[test]
fn a_hidden_object_shows_only_through_a_pane_and_has_no_shadow_or_ink() {
    let hidden = Block([0.0, 0.0, -6.0], [6.0, 1.0, 1.0]);
    let floor = Block([0.0, -2.0, 0.0], [60.0, 1.0, 60.0]);
    let level = "outline = { thickness = 5 }\n".to_owned()
        + &floor.with("")
        + &pane(vec3(0.0, 0.0, -3.0), [0.0; 3], 1.5, "show = 'depth'; range = 10");
    let without = Shot::of(&level).take();
    for keys in ["", "motion = { offset = [0, 1, 0] }"] {
        let mut shot = Shot::of(&(level.clone() + &hidden.with(&format!("tags = ['hidden']; {keys}"))));
        let is_through = |shot: &Shot, pixel: IVec2| (shot.ray(pixel) * 3.0).truncate().abs().max_element() < 0.75;
        shot.take().assert_is(LEVEL, |pixel| match shot.cast(&[hidden], pixel) {
            Some(hit) if is_through(&shot, pixel) => Vec3::splat(hit.depth / 10.0),
            _ => without.at(pixel),
        });
    }
}

#[test]
fn things_before_the_pane_cover_it_unless_they_are_hidden() {
    let beyond = Block([0.0, 0.0, -7.0], [5.0, 3.0, 1.0]);
    let (seen, unseen) = (Block([0.5, 0.0, -2.0], [0.5; 3]), Block([-0.4, 0.0, -2.0], [0.9; 3]));
    let level = pane(vec3(0.0, 0.0, -3.0), [0.0; 3], 9.0, "show = 'depth'; range = 10")
        + &beyond.with("tags = ['hidden']")
        + &unseen.with("tags = ['hidden']")
        + &seen.flat("#f00", "");
    assert_shows(Shot::of(&level), &[beyond, seen], LEVEL, |hit| {
        if hit.depth < 3.0 { Vec3::X } else { Vec3::splat(hit.depth / 10.0) }
    });
}

#[test]
fn the_robot_keeps_its_own_colours_behind_a_pane() {
    let robot = "player = { position = [0, -0.9, -3] }\n";
    let clear = Shot::of(robot).sized(400, 400).take();
    let picture = Shot::of(&(robot.to_owned() + &pane(Vec3::NEG_Z, [0.0; 3], 9.0, ""))).sized(400, 400).take();
    let is_robot = |pixel: &IVec2| {
        let color = clear.at(*pixel);
        color != Vec3::ZERO && clear.around(*pixel).iter().all(|&near| clear.at(near).abs_diff_eq(color, LEVEL))
    };
    assert!(clear.pixels().filter(is_robot).count() > 300);
    clear.pixels().filter(is_robot).for_each(|pixel| picture.assert_at(pixel, clear.at(pixel), 0.05));
    picture.assert_at(IVec2::splat(20), rgb(BACKDROP), LEVEL);
}

#[test]
fn the_robot_shows_only_faintly_through_a_hidden_wall_in_a_pane() {
    let robot = "player = { position = [0, -0.9, -3] }\n";
    let lens = pane(Vec3::NEG_Z, [0.0; 3], 9.0, "show = 'depth'; range = 100");
    let wall = Block([0.0, 0.0, -2.0], [9.0, 9.0, 0.1]).with("tags = ['hidden']");
    let reddest = |level: String| {
        let picture = Shot::of(&level).take();
        picture.pixels().map(|pixel| picture.at(pixel).x).fold(0.0, f32::max)
    };
    let share = reddest(format!("{robot}{lens}{wall}")) / reddest(format!("{robot}{lens}"));
    assert!((0.2..0.45).contains(&share), "{share}");
}

#[test]
fn dot_planes_and_water_show_through_a_pane() {
    let dots = "[[dots]]\nposition = [0, 0, -5]\nsize = [30, 30]\nrotation = [90, 0, 0]\n";
    let water = "[[water]]\nposition = [0, 0, -5]\nsize = [30, 30, 1]\nflow = [1, 0, 0]\n";
    for layer in [dots, water] {
        // With nothing solid behind it, the pane is a flat colour, and so is this sky.
        let alone =
            Shot::of(&format!("sky = {{ zenith = '#{BACKDROP:06x}', horizon = '#{BACKDROP:06x}' }}\n{layer}")).take();
        let picture = Shot::of(&(pane(Vec3::NEG_Z, [0.0; 3], 9.0, "") + layer)).take();
        alone.pixels().for_each(|pixel| picture.assert_at(pixel, alone.at(pixel), 3.0 * LEVEL));
    }
}

#[test]
fn every_one_of_a_hundred_panes_shows_what_is_hidden() {
    let places = (0..100).map(|index| vec3((index % 10) as f32 - 4.5, (index / 10) as f32 - 4.5, -10.0));
    let panes: String = places.clone().map(|place| pane(place, [0.0; 3], 0.7, "show = 'depth'; range = 24")).collect();
    let mut shot = Shot::of(&(panes + &Block([0.0, 0.0, -12.5], [30.0, 30.0, 1.0]).with("tags = ['hidden']")));
    let picture = shot.take();
    places.for_each(|place| picture.assert_at(shot.pixel_of(place), Vec3::splat(0.5), 2.0 * LEVEL));
}
