use std::sync::Arc;

use glam::vec3;

use super::*;
use crate::level::kinds::{Finish, Shape};
use crate::level::values::Color;
use crate::scene::MeshInstance;
use crate::sim::components::{CollisionShape, Fade, Solid, Transform};

const PINK: Color = Color(0xff00ff);

fn pink(instances: &[MeshInstance]) -> Vec<MeshInstance> {
    instances.iter().copied().filter(|drawn| drawn.instance.color.truncate() == PINK.rgb()).collect()
}

#[test]
fn an_entity_spawned_in_play_is_drawn_solid_and_fading_until_it_is_despawned() {
    for fps in RATES {
        let mut rig = Rig::on_floor(fps, "");
        rig.hold(0.5, STAND);
        let baked = rig.game.view.static_scene().clone();
        // Its mesh is one that the level had no use for.
        let (sim, size) = (&mut rig.game.sim, vec3(6.0, 8.0, 1.0));
        let model = sim.assets.primitive(Shape::Stairs, size, PINK, Finish::Plain);
        let wall = sim.spawn((Transform::at(vec3(0.0, 4.0, -3.0)), model, CollisionShape::cuboid(size), Solid, Fade));

        rig.hold(1.0, RUN);
        let frame = rig.game.view.frame(&rig.game.sim);
        let [drawn] = pink(&frame.opaque)[..] else { panic!("not drawn once") };
        assert_eq!(drawn.instance.transform().translation, vec3(0.0, 4.0, -3.0).into());
        assert!(frame.assets.meshes[drawn.mesh as usize].triangles.len() > 100);
        assert_near(rig.feet().z, -2.5 + 0.35, 0.003);

        rig.game.view.aim.yaw = 180.0;
        rig.hold(0.5, STAND);
        let frame = rig.game.view.frame(&rig.game.sim);
        assert_eq!((pink(&frame.opaque).len(), pink(&frame.faded)[0].instance.color.w), (0, 0.25));

        rig.game.sim.despawn(wall);
        rig.frame(STAND);
        let frame = rig.game.view.frame(&rig.game.sim);
        assert!(pink(&frame.opaque).is_empty() && frame.faded.is_empty());
        rig.hold(1.0, BACK);
        assert!(rig.feet().z < -6.0, "its collider has gone too");
        assert!(Arc::ptr_eq(&baked, rig.game.view.static_scene()), "nothing was baked again");
    }
}

#[test]
fn a_baked_entity_that_is_despawned_is_struck_from_the_scene_even_while_faded() {
    let wall = block([0.0, 4.0, 3.0], [6.0, 8.0, 1.0], "name = 'wall'\ncolor = '#f0f'\ntags = ['fade']\ngroup = 'g'");
    let secret = block([9.0, 1.0, 0.0], [1.0; 3], "name = 'secret'\ntags = ['hidden']");
    let mut rig = Rig::on_floor(60.0, &(wall + &secret));
    rig.hold(0.5, STAND);
    let baked = rig.game.view.static_scene().clone();
    assert_eq!(rig.game.view.frame(&rig.game.sim).faded.len(), 1);
    for name in ["wall", "secret"] {
        rig.game.sim.despawn(rig.game.sim.find(name).unwrap());
    }
    rig.frame(STAND);
    let frame = rig.game.view.frame(&rig.game.sim);
    let struck: Vec<_> = frame.despawned.opaque.iter().map(|&index| baked.opaque[index as usize]).collect();
    assert_eq!((struck, &frame.despawned.hidden[..], frame.faded.len()), (pink(&baked.opaque), &[0][..], 0));
    assert!(Arc::ptr_eq(&baked, rig.game.view.static_scene()));
}
