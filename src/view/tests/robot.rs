//! How the robot is shown.

use super::*;
use crate::scene::Transparent;

#[test]
fn it_fades_when_the_camera_is_close() {
    let opacities = |objects: &str| {
        let mut rig = Rig::on_floor(60.0, objects);
        rig.hold(0.2, STAND);
        let frame = rig.game.view.frame(&rig.game.sim);
        assert_ne!(frame.opaque.is_empty(), frame.faded.is_empty(), "all of it is drawn, and once");
        frame.faded.iter().map(|part| part.instance.color.w).reduce(f32::max).unwrap_or(1.0)
    };
    let by_distance = [0.5, 1.0, 2.0].map(|distance| opacities(&format!("[camera]\ndistance = {distance}")));
    assert!(by_distance[0] < 0.5 && by_distance[0] < by_distance[1] && by_distance[1] < 1.0, "{by_distance:?}");
    assert_eq!(by_distance[2], 1.0);
    let closet = [[0.0, 1.0, 1.4], [0.0, 1.0, -1.4], [1.4, 1.0, 0.0], [-1.4, 1.0, 0.0], [0.0, 2.9, 0.0]];
    assert!(opacities(&closet.map(|centre| block(centre, [2.0; 3], "")).concat()) < 1.0);
}

#[test]
fn a_marker_lies_where_it_would_land_only_while_it_is_in_the_air() {
    let markers = |rig: &Rig| -> Vec<Vec3> {
        let layers = rig.game.view.frame(&rig.game.sim).transparent.into_iter();
        let sprites =
            layers.filter_map(|layer| if let Transparent::Sprite(it) = layer { Some(it.transform()) } else { None });
        sprites.filter(|it| it.z_axis.normalize().y > 0.999).map(|it| it.translation.into()).collect()
    };
    let below = block([2.0, 1.5, 1.0], [2.0, 3.0, 2.0], "") + &thing("water", [2.0, 4.0, 1.0], [2.0, 1.0, 2.0], "");
    for fps in RATES {
        let mut rig = Rig::new(fps, [2.0, 12.0, 1.0], &format!("{FLOOR}{below}"));
        rig.hold(0.2, STAND);
        let found = markers(&rig);
        assert!(!found.is_empty() && found.iter().all(|at| at.distance(Vec3::new(2.0, 3.0, 1.0)) < 0.06), "{found:?}");
        rig.hold(1.5, STAND);
        assert_eq!(markers(&rig), []);
    }
}

#[test]
fn a_planted_foot_does_not_skate() {
    for tilt in [0.05, 0.2, 0.5, 1.0] {
        let (mut rig, walk) = (Rig::on_floor(240.0, ""), Command { stick: Vec2::Y * tilt, ..STAND });
        rig.hold(1.0, walk);
        let feet = rig.watch(2.0, walk, |rig| {
            let gait = &rig.game.view.gait;
            gait.foot(gait.phase) + Vec2::X * rig.feet().z
        });
        let planted: Vec<_> = feet.chunk_by(|a, b| a.y == b.y).filter(|stay| stay.len() > 10).collect();
        assert!(planted.len() >= 2, "at {tilt} of full speed");
        for stay in planted {
            assert_near(stay[stay.len() - 1].x, stay[0].x, 0.005);
        }
    }
}
