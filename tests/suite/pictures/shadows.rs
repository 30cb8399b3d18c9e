//! The edges of shadows, against the lines on which geometry puts them.

use glam::{IVec2, Vec3, ivec2, vec3};
use inkfall::scene::Quality::{High, Standard};

use super::studio::*;

const FLOOR: Block = Block([0.0, -0.5, 0.0], [300.0, 1.0, 300.0]);
/// Where the game's camera stands when it follows a robot at the origin.
const EYE: Vec3 = vec3(0.0, 3.45, 5.64);
const PITCH: f32 = -20.0;
/// Degrees.
const LOW_SUN: f32 = 13.0;

/// A white floor, on which the top of a long wall casts a straight edge through `through`. The edge runs across the
/// view, turned by `turn` degrees, and the sun is `sun_yaw` degrees round from straight behind the wall.
fn shadow_of_a_wall(through: Vec3, turn: f32, sun_yaw: f32) -> String {
    const HEIGHT: f32 = 5.0;
    let to_sun = rotation([LOW_SUN, turn + sun_yaw, 0.0]) * Vec3::NEG_Z;
    let top = through + to_sun * HEIGHT / to_sun.y;
    let wall = Block([top.x, 0.0, top.z], [120.0, 2.0 * HEIGHT, 0.001]).with(&format!("rotation = [0, {turn}, 0]"));
    let sun = format!("sun = {{ yaw = {}, elevation = {LOW_SUN}, color = '#fff', shade = '#000' }}", turn + sun_yaw);
    format!("{sun}\n{wall}{}", FLOOR.with("color = '#fff'"))
}

/// For each column of the picture, the pixels by which that edge is off its line.
fn strays(shot: Shot, through: Vec3, turn: f32) -> Vec<f32> {
    let mut shot = shot.sized(320, 720);
    let picture = shot.take();
    // The edge and the eye lie in this plane, and a ray's distance from it is linear in the pixel.
    let normal = (through - shot.camera.position).cross(rotation([0.0, turn, 0.0]) * Vec3::X);
    let side = |pixel: IVec2| shot.ray(pixel).dot(normal);
    let [across, down] = [IVec2::X, IVec2::Y].map(|step| (side(step * 100) - side(IVec2::ZERO)) / 100.0);
    let stray = |x: i32| {
        let row = -side(ivec2(x, 0)) / down;
        let (top, bottom) = (row as i32 - 20, row as i32 + 20);
        let lit = |y: i32| picture.at(ivec2(x, y)).x / picture.at(ivec2(x, bottom)).x;
        let found = top as f32 - 0.5 + (top..bottom).map(|y| 1.0 - lit(y)).sum::<f32>();
        (found - row) * down / down.hypot(across)
    };
    (0..320).map(stray).collect()
}

fn root_mean_square(values: &[f32]) -> f32 {
    (values.iter().map(|value| value * value).sum::<f32>() / values.len() as f32).sqrt()
}

#[test]
fn at_a_low_sun_a_straight_edge_stays_on_its_line() {
    for (quality, most) in [(Standard, 0.6), (High, 0.3)] {
        for (z, turn, sun_yaw) in [(0.0, 0.0, 1.0), (2.0, 20.0, 4.0), (1.5, -35.0, 40.0), (-6.0, 15.0, -10.0)] {
            let through = Vec3::Z * z;
            let shot = Shot::of(&shadow_of_a_wall(through, turn, sun_yaw)).from(EYE, [PITCH, 0.0, 0.0]);
            let error = root_mean_square(&strays(shot.at_quality(quality), through, turn));
            assert!(error < most, "{error} pixels at {quality:?}, with the edge at {z} and turned by {turn}");
        }
    }
}

#[test]
fn an_edge_that_is_a_metre_away_has_no_teeth() {
    let shot = Shot::of(&shadow_of_a_wall(Vec3::ZERO, 0.0, 55.0)).from(vec3(0.0, 0.6, 0.8), [-37.0, 0.0, 0.0]);
    let strays = strays(shot.at_quality(Standard), Vec3::ZERO, 0.0);
    let bumps: Vec<f32> = strays.windows(21).map(|near| near[10] - near.iter().sum::<f32>() / 21.0).collect();
    let roughness = root_mean_square(&bumps);
    assert!(roughness < 0.35, "{roughness} pixels");
}

/// As the cascades follow the robot their maps scroll and wrap. What they keep must be what a fresh map would hold.
#[test]
fn shadows_do_not_swim_as_the_cascades_scroll() {
    let posts = Block([-40.0, 1.0, -3.0], [0.4, 2.0, 0.4]).with("repeat = { count = 50, step = [1.7, 0, 0.05] }");
    let level = shadow_of_a_wall(Vec3::NEG_Z * 9.0, 10.0, 25.0) + &posts;
    let shot = || Shot::of(&level).from(EYE, [PITCH, 0.0, 0.0]).at_quality(Standard);
    let unlike = |a: &Picture, b: &Picture, rows: i32| {
        a.pixels().filter(|&pixel| pixel.y >= rows && !a.at(pixel).abs_diff_eq(b.at(pixel), 0.05)).count()
    };

    let mut walk = shot();
    let first = walk.take();
    let mut frame = walk.frame();
    for _ in 0..4 {
        frame.focus += vec3(0.7, 0.1, 0.9);
        // Only the ground near the camera, which stays in one cascade.
        assert!(unlike(&first, &walk.draw(&frame), 100) <= 2);
    }
    assert!(first.pixels().filter(|&pixel| pixel.y >= 100 && first.at(pixel).x < 0.5).count() > 500);

    for away in [vec3(9.0, 0.0, -7.0), vec3(-30.0, 3.0, 0.0), vec3(4.0, 0.0, 60.0)] {
        let mut walk = shot();
        for share in [1.0, 0.6, 0.3, 0.1] {
            walk.camera.position = EYE + away * share;
            walk.take();
        }
        walk.camera.position = EYE;
        assert!(unlike(&first, &walk.take(), 0) <= 2, "after coming from {away}");
    }
}
