//! Which objects turn see-through, and when.

use super::*;
use crate::scene::Transparent;

fn fading(name: &str, position: [f32; 3], size: [f32; 3]) -> String {
    block(position, size, &format!("name = '{name}'\ntags = ['fade']"))
}

/// Across the line of sight, `z` metres behind the robot.
fn wall(name: &str, z: f32) -> String {
    fading(name, [0.0, 2.5, z], [2.0, 5.0, 0.1])
}

fn opacity(rig: &Rig) -> f32 {
    rig.faded().get("wall").copied().unwrap_or(1.0)
}

#[track_caller]
fn assert_only_faded(objects: &str, names: &[&str]) {
    for fps in RATES {
        let mut rig = Rig::on_floor(fps, objects);
        rig.hold(0.5, STAND);
        assert_eq!(rig.faded(), names.iter().map(|name| (name.to_string(), 0.25)).collect(), "at {fps} fps");
    }
}

#[test]
fn either_ray_is_enough_and_there_are_only_two() {
    // Half way to the camera, the rays are half way up to it.
    let (across, up) = (3.0 * 20_f32.to_radians().cos(), 1.4 + 6.0 * 20_f32.to_radians().sin());
    let bar = |height: f32| fading("bar", [0.0, (height + up) / 2.0, across], [1.0, 0.02, 0.02]);
    for height in [0.1, 1.7] {
        assert_only_faded(&bar(height), &["bar"]);
    }
    for height in [0.0, 0.2, 0.9, 1.6, 1.8] {
        assert_only_faded(&bar(height), &[]);
    }
}

#[test]
fn the_floor_underfoot_does_not_fade() {
    assert_only_faded(&fading("rug", [0.0, 0.0, 0.0], [20.0, 0.2, 20.0]), &[]);
}

#[test]
fn of_walls_alike_only_those_in_the_way_fade() {
    let beside = fading("beside", [1.5, 2.5, 2.0], [2.0, 5.0, 0.1]);
    let walls = [wall("near", 1.0), wall("far", 4.0), wall("just-beyond", -0.42), wall("behind-camera", 6.2), beside];
    assert_only_faded(&walls.concat(), &["far", "near"]);
}

#[test]
fn a_wall_that_holds_the_camera_or_touches_its_near_plane_fades() {
    assert_only_faded(&fading("wall", [0.0, 3.0, 6.0], [4.0, 6.0, 4.0]), &["wall"]);
    assert_only_faded(&fading("wall", [1.1, 3.0, 6.0], [2.0, 6.0, 4.0]), &["wall"]);
}

#[test]
fn every_shape_fades_by_its_own_outline() {
    let shaped =
        |shape: &str, size| block([0.0, 4.0, 3.0], size, &format!("name='it'\ntags=['fade']\nshape='{shape}'"));
    for shape in ["box", "ramp", "stairs", "cylinder", "sphere"] {
        assert_only_faded(&shaped(shape, [4.0, 8.0, 3.0]), &["it"]);
    }
    assert_only_faded(&shaped("arch", [4.0, 8.0, 1.0]), &[]);
}

#[test]
fn a_group_fades_as_one() {
    let aside = |name: &str, group: &str| fading(name, [9.0, 1.0, 0.0], [1.0; 3]) + &format!("group = '{group}'\n");
    let objects = [aside("roof", "gate"), aside("shed", "yard"), wall("wall", 2.0), "group = 'gate'\n".into()];
    assert_only_faded(&objects.concat(), &["roof", "wall"]);
}

#[test]
fn a_prefab_fades_with_all_its_parts_and_without_its_other_copies() {
    let parts = [("post", 0.0), ("flag", 5.0)]
        .map(|(name, x)| thing("prefab.block", [x, 2.5, 0.0], [1.0, 5.0, 0.1], &format!("name = '{name}'")));
    let places = [2, -9].map(|z| format!("[[place]]\nprefab = 'gate'\nposition = [0, 0, {z}]\ntags = ['fade']\n"));
    assert_only_faded(&format!("[[prefab]]\nname = 'gate'\n{}{}", parts.concat(), places.concat()), &["flag", "post"]);
}

#[test]
fn a_wall_that_is_switched_off_neither_fades_nor_pushes_the_camera() {
    let switch = "[[switch]]\nname = 'tap'\nkind = 'valve'\nposition = [0, 0, 0]\n";
    for when in ["'!tap'", "'far'"] {
        let far = "[[switch]]\nname = 'far'\nposition = [30, 0, 0]\n";
        let when = format!("when = {when}\n");
        let objects = [switch, far, &wall("wall", 1.5), &when, &block([0.0, 2.5, 4.0], [2.0, 5.0, 0.1], &when)];
        let mut rig = Rig::on_floor(60.0, &objects.concat());
        rig.hold(4.0, STAND);
        assert_eq!(rig.faded(), BTreeMap::new());
        assert_near(rig.boom(), 6.0, 0.01);
    }
}

#[test]
fn tagged_walls_streams_and_lenses_block_neither_boom_nor_rays() {
    let objects = [
        thing("water", [0.0, 3.0, 3.0], [4.0, 6.0, 1.0], ""),
        thing("water", [0.0, 3.0, 6.0], [4.0, 6.0, 2.0], ""),
        "[[lens]]\nposition = [0, 3, 4]\nsize = [4, 6]\n".into(),
        wall("wall", 1.0),
    ];
    assert_only_faded(&objects.concat(), &["wall"]);
    for boom in Rig::on_floor(60.0, &objects.concat()).watch(0.5, STAND, Rig::boom) {
        assert_near(boom, 6.0, 1e-3);
    }
}

#[test]
fn it_eases_out_holds_and_eases_back_in_the_same_time_at_any_rate() {
    for fps in RATES {
        let assert_eases = |opacities: Vec<f32>, from: f32, to: f32, starts: f32| {
            let time_of = |frame: Option<usize>| (frame.expect("it gets there") + 1) as f32 / fps;
            assert_near(time_of(opacities.iter().position(|&now| (now - from).abs() > 1e-5)), starts, 1.01 / fps);
            assert_near(time_of(opacities.iter().position(|&now| now == to)), starts + 0.2, 1.01 / fps);
            assert_eq!(opacities.last(), Some(&to));
            // A smooth step is half as steep again as a straight line.
            let steepest = 1.5 / 0.2 / fps;
            let shares = opacities.windows(2).map(|pair| (pair[1] - pair[0]) / (to - from));
            shares.for_each(|share| assert!((0.0..=steepest).contains(&share), "{share} in a frame at {fps} fps"));
        };
        let mut rig = Rig::on_floor(fps, &wall("wall", 2.0));
        assert_eases(rig.watch(1.0, STAND, opacity), 1.0, 0.25, 0.0);
        rig.game.view.aim.yaw = 90.0;
        assert_eases(rig.watch(1.0, STAND, opacity), 0.25, 1.0, 0.15);
    }
}

#[test]
fn a_ray_that_grazes_an_edge_does_not_make_it_flicker() {
    for fps in RATES {
        let mut rig = Rig::on_floor(fps, &fading("wall", [1.0, 2.5, 2.0], [2.0, 5.0, 0.1]));
        let mut opacities = Vec::new();
        for yaw in [0.5, -0.5].repeat(10) {
            rig.game.view.aim.yaw = yaw;
            opacities.extend(rig.watch(0.05, STAND, opacity));
        }
        assert!(opacities.is_sorted_by(|a, b| a >= b), "{opacities:?}");
        assert_eq!(opacities.last(), Some(&0.25));
    }
}

#[test]
fn the_level_sets_the_opacity_and_the_time() {
    let mut rig = Rig::on_floor(60.0, &(wall("wall", 2.0) + "[fade]\nopacity = 0.5\nseconds = 0\nhold = 0"));
    rig.frame(STAND);
    assert_eq!(opacity(&rig), 0.5);
    rig.game.view.aim.yaw = 90.0;
    rig.frame(STAND);
    assert_eq!(opacity(&rig), 1.0);
}

#[test]
fn a_reload_does_not_flash_a_faded_wall_or_fade_another() {
    let mut rig = Rig::on_floor(60.0, &wall("wall", 2.0));
    rig.hold(0.5, STAND);
    rig.reload_on_floor(&(wall("new", -5.0) + &wall("wall", 2.0)));
    assert_eq!(rig.faded(), [("wall".into(), 0.25)].into());
    rig.reload_on_floor("");
    assert_eq!(rig.faded(), BTreeMap::new());
}

#[test]
fn faded_walls_keep_their_looks_and_blend_from_back_to_front_with_water() {
    let stream = thing("water", [0.0, 2.0, 2.5], [2.0, 4.0, 0.5], "flow = [1, 0, 0]");
    let objects = [wall("near", 4.0), "color = '#f00'\n".into(), stream, wall("far", 1.0), wall("opaque", -3.0)];
    let mut rig = Rig::on_floor(60.0, &objects.concat());
    rig.hold(0.5, STAND);
    let frame = rig.game.view.frame(&rig.game.sim);
    let depths = frame.transparent.iter().map(|layer| match layer {
        Transparent::Faded(parts) => frame.faded[parts.start].instance.transform().translation.z,
        Transparent::Water(_, instance) => instance.transform().translation.z,
        other => panic!("{other:?}"),
    });
    assert_eq!(depths.collect::<Vec<_>>(), [1.0, 2.5, 4.0]);
    let mut expected: Vec<_> =
        frame.omitted.iter().map(|&prop| rig.game.view.static_scene().opaque[prop as usize]).collect();
    expected.iter_mut().for_each(|prop| prop.instance.color.w = 0.25);
    assert_eq!(frame.faded, expected);
    assert_eq!(frame.faded[0].instance.color.to_array(), [1.0, 0.0, 0.0, 0.25]);
}

#[test]
fn ornament_fades_like_a_wall_and_what_is_hidden_does_not() {
    let ghost = block([0.0, 2.5, 3.0], [2.0, 5.0, 0.1], "name = 'ghost'\ntags = ['fade', 'hidden']");
    assert_only_faded(&(wall("banner", 2.0) + "solid = false\n" + &ghost), &["banner"]);
}

#[test]
fn the_level_sets_the_heights_of_the_rays() {
    // Just behind the robot, the usual rays pass above and below it.
    let bar = fading("bar", [0.0, 1.1, 0.4], [1.0, 0.4, 0.02]);
    assert_only_faded(&bar, &[]);
    assert_only_faded(&(bar + "[fade]\nrays = [0.1, 0.9]"), &["bar"]);
}

#[test]
fn a_wall_that_has_come_back_fades_again_just_as_it_did_at_first() {
    let mut rig = Rig::on_floor(60.0, &wall("wall", 2.0));
    let first = rig.watch(0.5, STAND, opacity);
    rig.game.view.aim.yaw = 90.0;
    rig.hold(2.0, STAND);
    rig.game.view.aim.yaw = 0.0;
    assert_eq!(rig.watch(0.5, STAND, opacity), first);
}

#[test]
fn a_frame_that_outlasts_the_hold_spends_the_rest_on_coming_back() {
    let mut rig = Rig::on_floor(4.0, &wall("wall", 2.0));
    rig.hold(0.5, STAND);
    rig.game.view.aim.yaw = 90.0;
    rig.frame(STAND);
    // Of 0.25 s, 0.15 s is the hold, and 0.1 s is half of the way back.
    assert_near(opacity(&rig), (0.25 + 1.0) / 2.0, 1e-4);
}

#[test]
fn a_group_with_two_members_in_the_way_is_drawn_once() {
    let gate = [wall("near", 4.0), wall("far", 1.0)].map(|wall| wall + "group = 'gate'\n");
    let mut rig = Rig::on_floor(60.0, &gate.concat());
    rig.hold(0.5, STAND);
    assert_eq!(rig.game.view.frame(&rig.game.sim).transparent, [Transparent::Faded(0..2)]);
}

#[test]
fn a_fade_starts_gently() {
    let mut rig = Rig::on_floor(60.0, &wall("wall", 2.0));
    rig.hold(0.05, STAND);
    // A quarter of the way through, a smooth step has gone 5/32 of the way.
    assert_near(opacity(&rig), 1.0 - 0.75 * 5.0 / 32.0, 1e-4);
}

#[test]
fn a_trigger_on_the_porch_does_not_fade_its_building() {
    let porch = "[[prefab]]\nname = 'house'\nblock = [{ position = [0, 2, -4], size = [6, 4, 1] }]\n\
        checkpoint = [{ position = [0, 0, 2] }]\nwater = [{ position = [0, 0, 0], size = [4, 1, 4] }]\n\
        [[place]]\nprefab = 'house'\ntags = ['fade']";
    assert_only_faded(porch, &[]);
}
