//! What loads, but is plainly not what its author meant.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use glam::Vec3;
use rapier3d::prelude::*;

use super::{paths, title};
use crate::level::kinds::Sign;
use crate::level::settings::Fog;
use crate::level::validate::unknown;
use crate::level::{Kind, Level, Object, Problem};
use crate::sim::Sim;
use crate::sim::body::{entity_of, is_solid, solids};
use crate::sim::nearby::{gather, is_within_model, sweep_ball};
use crate::sim::tuning::TUNING;

/// Metres inside a solid at which a point counts as buried.
const BURIED: f32 = 0.05;

/// `sim` must not have been stepped.
pub fn warnings(sim: &Sim) -> Vec<Problem> {
    misplaced(sim).into_iter().chain(backward_fog(&sim.level)).chain(unknown_placeholders(&sim.level)).collect()
}

fn backward_fog(level: &Level) -> Option<Problem> {
    let Fog { start, end } = level.settings.fog;
    let message = format!("the fog's `start` ({start}) is beyond its `end` ({end}), so it is a wall at {end} m");
    (start > end).then(|| Problem::warning(level.span_of("fog"), message))
}

fn unknown_placeholders(level: &Level) -> Vec<Problem> {
    let (mut problems, mut seen) = (Vec::new(), BTreeSet::new());
    for object in &level.objects {
        let Kind::Sign(sign) = &object.kind else { continue };
        for (word, _) in sign.text.split('{').skip(1).filter_map(|rest| rest.split_once('}')) {
            // Copies share a line, and a warning.
            if !Sign::PLACEHOLDERS.contains(&word) && seen.insert((object.span.start, word)) {
                let message = unknown("placeholder", word, Sign::PLACEHOLDERS);
                problems.push(object.warning(message));
            }
        }
    }
    problems
}

fn misplaced(sim: &Sim) -> Vec<Problem> {
    let level = &sim.level;
    let passing_support = LazyCell::new(|| passing_support(sim));
    let fault_of_start = |feet: Vec3, sea_level: f32| {
        let heights = [TUNING.step_height + BURIED, TUNING.height / 2.0, TUNING.height - BURIED];
        let is_under =
            |bounds: &Aabb| bounds.intersects(&Aabb::new(feet.with_y(sim.abyss), feet).loosened(TUNING.radius));
        if feet.y < sea_level {
            Some("is under the sea".to_owned())
        } else if let Some(solid) = heights.into_iter().find_map(|height| solid_around(sim, feet + Vec3::Y * height)) {
            Some(format!("is inside {}", cite(sim, solid)))
        } else if !has_floor(sim, feet) && !passing_support.iter().any(is_under) {
            Some("is over nothing, so the robot will fall again each time it respawns".to_owned())
        } else {
            None
        }
    };

    let sea_level = level.settings.sea.as_ref().map_or(f32::MIN, |sea| sea.height - TUNING.height / 2.0);
    let spawn = fault_of_start(level.settings.player.position, sea_level);
    let spawn = spawn.map(|fault| Problem::warning(level.span_of("player"), format!("the spawn {fault}")));
    let objects = level.objects.iter().filter(|object| !object.can_move()).filter_map(|object| {
        let fault = match object.kind {
            Kind::Checkpoint(_) => fault_of_start(object.position, sim.abyss.min(sea_level))?,
            Kind::Pickup(_) => format!("is buried in {}", cite(sim, solid_around(sim, object.position)?)),
            _ => return None,
        };
        Some(object.warning(format!("{} {fault}", title(object))))
    });
    spawn.into_iter().chain(objects).collect()
}

fn cite(sim: &Sim, solid: &Object) -> String {
    format!("the {} on line {}", solid.kind.table(), sim.level.source.line(solid.span.start))
}

/// The solid that holds `point` and will never move or vanish.
fn solid_around(sim: &Sim, point: Vec3) -> Option<&Object> {
    let solids = solids(&sim.physics);
    let region = Aabb::new(point, point);
    let pieces = gather(&solids, region);
    let convex = pieces.iter().filter(|piece| piece.nearest_to_point(point).distance < -BURIED);
    let hollow = solids.intersect_aabb_conservative(region).filter(|&(model, _)| {
        let is_model = |handle: ColliderHandle, _: &Collider| handle == model;
        is_within_model(&solids.with_filter(QueryFilter::new().predicate(&is_model)), point + Vec3::Y * BURIED)
    });
    let holders = convex.map(|piece| piece.collider).chain(hollow.map(|(_, collider)| collider));
    let objects = holders.filter_map(|collider| sim.object(entity_of(collider)));
    objects.filter(|object| !object.can_move() && object.conditions.is_empty()).min_by_key(|object| object.span.start)
}

fn has_floor(sim: &Sim, feet: Vec3) -> bool {
    let (from, to) = (feet + Vec3::Y * TUNING.height / 2.0, feet.with_y(sim.abyss + TUNING.radius));
    sweep_ball(&solids(&sim.physics), from, to, TUNING.radius) < from.distance(to) - BURIED
}

/// Everywhere that a mover, a switched solid or a stream might catch a falling robot.
fn passing_support(sim: &Sim) -> Vec<Aabb> {
    let mut bounds = Vec::new();
    for (index, object) in sim.level.objects.iter().enumerate() {
        let supports = match &object.kind {
            Kind::Water(water) => water.flow.y > 0.0 || water.flow.with_y(0.0) != Vec3::ZERO,
            _ => is_solid(object) && (object.can_move() || !object.conditions.is_empty()),
        };
        if supports && let Some(collider) = sim.component::<ColliderHandle>(sim.entities[index]) {
            let shape = sim.physics.colliders[collider].shape();
            let along = paths::poses(sim, index, |_| true).into_iter().map(|pose| shape.compute_aabb(&pose));
            bounds.extend(along.reduce(|a, b| a.merged(&b)));
        }
    }
    bounds
}
