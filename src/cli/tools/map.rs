//! `inkfall map`: a picture of a level from high above.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use glam::{Quat, UVec2, Vec2, Vec3};
use hecs::Entity;
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::prelude::Aabb;

use super::parse_size;
use super::shot::{QualityOption, Screenshot, parse_output};
use crate::game::Game;
use crate::level::settings::Fog;
use crate::level::{self, Level};
use crate::render::{Offscreen, Overlay};
use crate::scene::{Camera, Transparent};
use crate::sim::Sim;
use crate::sim::components::{Dynamic, Model};
use crate::sim::objects::pickup::Pickup;
use crate::sim::objects::water::Stream;
use crate::sim::physics::entity_of;
use crate::ui::map;

/// Degrees. A long lens keeps the scale nearly even, and a slant shows heights.
const FOV: f32 = 20.0;
const PITCH: f32 = 60.0;
/// Metres. Scenery further than this from all the rest is skyline, and does not widen the picture.
const SKYLINE_GAP: f32 = 14.0;
/// With more sparks than this, each is smaller than the mark that covers it.
const MAX_DRAWN_SPARKS: usize = 1000;
const SHADOW_MAP: u32 = 4096;
const HIDDEN_COLOR: Vec3 = Vec3::new(1.0, 0.48, 0.85);

#[derive(clap::Args)]
pub struct Options {
    /// A level file, or the name of a built-in level
    level: PathBuf,
    /// Where to save the picture
    #[arg(value_name = "OUT.png", value_parser = parse_output)]
    output: PathBuf,
    #[arg(long, value_name = "WxH", default_value = "1600x1200", value_parser = parse_size)]
    size: UVec2,
    #[command(flatten)]
    quality: QualityOption,
}

pub fn run(Options { level, output, size, quality }: Options) -> Result<()> {
    let mut level = Level::parse(level::find(&level)?)?;
    level.settings.fog = Fog { start: f32::MAX, end: f32::MAX };
    level.objects.iter_mut().for_each(|object| object.conditions.clear());
    let mut game = Game::new(Arc::new(level));
    let bounds = played_area(&game.sim);
    game.view.camera = camera_over(bounds, size);
    thin_out_sparks(&mut game.sim);
    let mut frame = game.view.frame(&game.sim);
    frame.focus = bounds.center();
    // From so far off a pane shows only its backdrop, which would cover the path under it.
    frame.transparent.retain(|layer| !matches!(layer, Transparent::Lens { .. }));
    for mut revealed in game.view.static_scene().hidden.iter().chain(&frame.hidden).copied() {
        revealed.instance.color = HIDDEN_COLOR.extend(1.0);
        frame.opaque.push(revealed);
    }

    let shot = Screenshot::draw(game.view.static_scene(), &frame, size, &quality, Some(SHADOW_MAP))?;
    let context = crate::ui::context();
    let input = crate::ui::input_for(size, map::pixels_per_point(size));
    let marks = context.run_ui(input, |ui| map::draw(ui, &game.sim, &frame.camera));
    Overlay::new(&shot.gpu, Offscreen::FORMAT).draw(&shot.gpu, &context, marks, &shot.target.view);
    shot.save_png(&output)
}

/// Leaves a great many sparks to their marks, since the map has all of them in view at once.
fn thin_out_sparks(sim: &mut Sim) {
    let sparks = Vec::from_iter(sim.world.query_mut::<Entity>().with::<&Pickup>());
    if sparks.len() > MAX_DRAWN_SPARKS {
        sparks.into_iter().for_each(|spark| _ = sim.world.remove_one::<Model>(spark));
    }
}

/// The box round everything that is played with, and all the scenery that adjoins it.
fn played_area(sim: &Sim) -> Aabb {
    let mut area = Aabb::from_half_extents(sim.player().character.feet, Vec3::splat(2.0));
    let mut scenery: Vec<Aabb> = Vec::new();
    for (_, collider) in sim.physics.colliders.iter() {
        let entity = entity_of(collider);
        let is_scenery = sim.has::<Stream>(entity)
            || (matches!(sim.component(entity), Some(Model::Meshes { .. })) && !sim.has::<Dynamic>(entity));
        if is_scenery { scenery.push(collider.compute_aabb()) } else { area.merge(&collider.compute_aabb()) }
    }
    loop {
        let reach = area.loosened(SKYLINE_GAP);
        let adjoining = scenery.extract_if(.., |bounds| bounds.intersects(&reach)).reduce(|a, b| a.merged(&b));
        match adjoining {
            Some(bounds) => area.merge(&bounds),
            None => return area,
        }
    }
}

/// Keeps `bounds` clear of the key, with as much room below for labels.
fn camera_over(bounds: Aabb, size: UVec2) -> Camera {
    let aspect = size.x as f32 / size.y as f32;
    let clear = Vec2::new(1.0, (1.0 - 2.0 * map::KEY_HEIGHT * map::pixels_per_point(size) / size.y as f32).max(0.5));
    let camera = Camera { rotation: Quat::from_rotation_x(-PITCH.to_radians()), fov: FOV, ..Camera::default() };
    let distance_to_fit = |corner: Vec3| {
        let seen = camera.rotation.inverse() * (corner - bounds.center());
        seen.z + (seen.truncate().abs() / (camera.spread(aspect) * clear)).max_element()
    };
    let distance = bounds.vertices().into_iter().map(distance_to_fit).fold(0.0, f32::max);
    Camera {
        position: bounds.center() + camera.rotation * Vec3::Z * distance,
        clearance: distance / 4.0,
        far: distance * 1.6,
        ..camera
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_great_many_sparks_add_nothing_to_the_frame() {
        let drawn = |count: usize| {
            let sparks = format!("[[pickup]]\nposition = [0, 9, 0]\nrepeat = {{ count = {count}, step = [1, 0, 0] }}");
            let mut game = Game::new(crate::sim::fixture::level([0.0; 3], &sparks));
            thin_out_sparks(&mut game.sim);
            game.view.frame(&game.sim).opaque.len()
        };
        assert!(drawn(MAX_DRAWN_SPARKS) > MAX_DRAWN_SPARKS && drawn(5 * MAX_DRAWN_SPARKS) < drawn(1));
    }

    #[test]
    fn the_key_covers_none_of_the_level() {
        let bounds = Aabb::new(Vec3::new(-4.0, 0.0, -50.0), Vec3::new(4.0, 8.0, 5.0));
        for size in [UVec2::new(480, 300), UVec2::new(600, 200), UVec2::new(1600, 1200)] {
            let (camera, key) = (camera_over(bounds, size), map::KEY_HEIGHT * map::pixels_per_point(size));
            let rows = bounds.vertices().map(|corner| camera.project(corner, size.as_vec2()).unwrap().y);
            assert!(rows.iter().all(|&y| y > key - 0.1) && key < size.y as f32 / 9.0, "{size}: {rows:?}");
        }
    }
}
