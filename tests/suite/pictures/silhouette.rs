//! The robot shows through whatever hides it without fading.

use glam::{Vec3, vec3};

use super::studio::*;

const ROBOT: &str = "player = { position = [0, -1, -4] }\n";
/// It hides the right half of the robot.
const SCREEN: Block = Block([1.5, 0.0, -3.0], [3.0, 6.0, 0.1]);

#[test]
fn it_shows_in_ink_through_a_wall_a_bush_and_moving_ornament_and_only_there() {
    let alone = Shot::of(ROBOT).take();
    for keys in ["", "solid = false", "solid = false; motion = { offset = [0, 1, 0], seconds = 9 }"] {
        let mut shot = Shot::of(&(ROBOT.to_owned() + &SCREEN.flat("#0f0", keys)));
        let mut frame = shot.frame();
        let picture = shot.draw(&frame);
        frame.silhouette.clear();
        let without = shot.draw(&frame);
        for height in [-0.1, 0.45] {
            let hidden = shot.pixel_of(vec3(0.12, height, -4.0));
            without.assert_at(hidden, Vec3::Y, LEVEL);
            picture.assert_at(hidden, rgb(0x1b1d38) * 0.88 + Vec3::Y * 0.12, 0.14);
        }
        for pixel in picture.pixels() {
            let is_near_robot = alone.around(pixel).iter().any(|&near| alone.at(near) != Vec3::ZERO);
            if pixel.x < 126 || !is_near_robot {
                picture.assert_at(pixel, without.at(pixel), if pixel.x < 126 { 0.0 } else { 0.1 });
            }
        }
    }
}

#[test]
fn its_rim_shows_against_a_black_wall() {
    let picture = Shot::of(&(ROBOT.to_owned() + &SCREEN.flat("#000", ""))).take();
    let light = picture.pixels().filter(|&pixel| pixel.x > 130 && picture.at(pixel).min_element() > 0.5);
    assert!(light.count() > 40);
}

#[test]
fn it_is_left_out_when_nothing_hides_the_robot_or_what_does_has_faded() {
    let floor = Block([0.0, -1.5, 0.0], [60.0, 1.0, 60.0]).with("");
    let beyond = Block([0.0, 0.0, -5.0], [9.0, 9.0, 0.2]).with("");
    for objects in [floor, beyond, SCREEN.with("tags = ['hidden']"), SCREEN.with("tags = ['fade']")] {
        let mut shot = Shot::of(&(ROBOT.to_owned() + &objects)).faded();
        assert!(shot.frame().silhouette.is_empty(), "{objects}");
    }
}
