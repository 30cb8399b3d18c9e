//! Frames that bring new assets, or take baked instances away, while the static scene stays on the GPU.

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec4, vec3};
use image::{Rgba, RgbaImage};
use inkfall::level::kinds::Finish;
use inkfall::level::material::{Material, Sampler, Texture};
use inkfall::level::mesh::{Mesh, Vertex};
use inkfall::render::{Offscreen, Stats};
use inkfall::scene::{Frame, Instance, MeshId, MeshInstance, Transparent};

use super::studio::*;

const FLOOR: Block = Block([0.0, -0.5, 0.0], [200.0, 1.0, 200.0]);

/// Draws the frames in one turn at the studio, so that no other test's scene comes between them.
fn draw_all<const N: usize>(shot: &Shot, frames: [&Frame; N]) -> [(Picture, Stats); N] {
    let Studio { gpu, renderer } = &mut *studio();
    let target = Offscreen::new(gpu, shot.size, Offscreen::FORMAT).unwrap();
    frames.map(|frame| {
        let stats = renderer.draw(shot.game.view.static_scene(), frame, shot.size, &target.view);
        (Picture(target.read(gpu).unwrap()), stats)
    })
}

fn index_at(baked: &[MeshInstance], Block(centre, _): Block) -> u32 {
    baked.iter().position(|it| it.instance.transform().translation.abs_diff_eq(centre.into(), 0.01)).unwrap() as u32
}

#[test]
fn a_mesh_and_a_lens_that_arrive_in_play_are_drawn_and_nothing_is_uploaded_twice() {
    let wall = Block([-2.0, 0.0, -6.0], [1.0; 3]).flat("#f00", "repeat = { count = 2000, step = [0, 0, -1] }");
    let mut shot = Shot::of(&wall);
    let (before, mut after) = (shot.frame(), shot.frame());

    let green = RgbaImage::from_pixel(1, 1, Rgba([0, 255, 0, 255]));
    let base = Some(Texture { image: Arc::new(green), sampler: Sampler::default() });
    let mut triangle = Mesh { material: Some(Material { base, ..Material::default() }), ..Mesh::default() };
    triangle.add_polygon([-Vec3::X, Vec3::X, Vec3::Y].map(|corner| Vertex::new(corner, Vec3::Z)));
    let blue_lens =
        Shot::of("[[lens]]\nposition = [0, 0, 0]\nsize = [1, 1]\nbackdrop = '#00f'").frame().assets.lenses[0].clone();
    let assets = Arc::make_mut(&mut after.assets);
    let (mesh, material) = (assets.meshes.len() as MeshId, assets.lenses.len());
    assets.meshes.push(Arc::new(triangle));
    assets.lenses.push(blue_lens);
    let at = |x: f32| Affine3A::from_translation(vec3(x, 0.0, -6.0));
    after.opaque.push(MeshInstance::new(mesh, at(0.0), Vec3::ONE, Finish::Glow));
    after.transparent.push(Transparent::Lens { material, instance: Instance::new(at(2.0), Vec4::ONE, Vec4::ZERO) });

    let [_, (first, _), (second, stats)] = draw_all(&shot, [&before, &before, &after]);
    for (x, was, is) in [(-2.0, Vec3::X, Vec3::X), (0.0, Vec3::ZERO, Vec3::Y), (2.0, Vec3::ZERO, Vec3::Z)] {
        first.assert_at(shot.pixel_of(vec3(x, 0.2, -6.0)), was, LEVEL);
        second.assert_at(shot.pixel_of(vec3(x, 0.2, -6.0)), is, LEVEL);
    }
    // The 2,000 baked instances are 160,000 bytes.
    assert!(stats.uploaded_bytes < 8192, "{stats:?}");
}

#[test]
fn despawned_blocks_vanish_with_their_shadows_in_both_cascades() {
    let kept = Block([-8.0, 5.0, -12.0], [4.0, 1.0, 4.0]);
    let (near, far) = (Block([0.0, 5.0, -12.0], [4.0, 1.0, 4.0]), Block([10.0, 9.0, -70.0], [20.0, 1.0, 20.0]));
    let shot_of = |blocks: &[Block]| {
        let level: String = blocks.iter().map(|block| block.with("color = '#fff'")).collect();
        Shot::of(&level).from(Vec3::Y * 16.0, [-35.0, 0.0, 0.0])
    };
    let mut shot = shot_of(&[FLOOR, near, kept, far]);
    let (before, mut after) = (shot.frame(), shot.frame());
    let gone = [near, far].map(|block| index_at(&shot.game.view.static_scene().opaque, block));
    Arc::make_mut(&mut after.despawned).opaque.extend(gone);

    // The first two frames upload and warm up.
    let [_, _, (first, steady), (second, _), (third, settled)] =
        draw_all(&shot, [&before, &before, &before, &after, &after]);
    for Block([x, _, z], _) in [near, far] {
        first.assert_at(shot.pixel_of(vec3(x, 0.0, z)), rgb(0x888888), 0.05);
        second.assert_at(shot.pixel_of(vec3(x, 0.0, z)), Vec3::ONE, LEVEL);
    }
    assert!(second == shot_of(&[FLOOR, kept]).take() && third == second);
    assert_eq!(settled, steady);
}

#[test]
fn a_despawned_hidden_block_is_gone_from_the_lens() {
    let [kept, gone] = [-1.0, 1.0].map(|x| Block([x, 0.0, -6.0], [1.0; 3]));
    let shot_of = |blocks: &[Block]| {
        let hidden: String = blocks.iter().map(|block| block.with("tags = ['hidden']")).collect();
        Shot::of(&(hidden + "[[lens]]\nposition = [0, 0, -2]\nsize = [4, 4]"))
    };
    let mut shot = shot_of(&[kept, gone]);
    let (before, mut after) = (shot.frame(), shot.frame());
    Arc::make_mut(&mut after.despawned).hidden.push(index_at(&shot.game.view.static_scene().hidden, gone));

    let [(first, _), (second, _)] = draw_all(&shot, [&before, &after]);
    assert!(first != second);
    assert!(second == shot_of(&[kept]).take());
}
