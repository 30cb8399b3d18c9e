//! What loads, but is plainly not what its author meant.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use glam::Vec3;
use hecs::Entity;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::prelude::*;

use super::sealed::sealed_by;
use super::space::flow_of;
use super::timers::swept_bounds;
use super::{source_of, title};
use crate::level::kinds::Sign;
use crate::level::settings::Fog;
use crate::level::validate::unknown;
use crate::level::{Kind, Level, Object, Problem};
use crate::sim::Sim;
use crate::sim::character::TUNING;
use crate::sim::character::contacts::{gather, is_within_model, sweep_ball};
use crate::sim::components::{Dynamic, Solid};
use crate::sim::enabled::Enabled;
use crate::sim::hazard::Hazard;
use crate::sim::mover::Mover;
use crate::sim::objects::checkpoint::Checkpoint;
use crate::sim::objects::pickup::Pickup;
use crate::sim::objects::sign;
use crate::sim::objects::switch::Switch;
use crate::sim::physics::{entity_of, solids};
use crate::sim::trigger::{OnTouch, touched_along};

/// Metres inside a solid at which a point counts as buried.
const BURIED: f32 = 0.05;
/// More than this many might not fit in one message.
const NAMES_A_WARNING: usize = 10;

/// `sim` must not have been stepped.
pub fn warnings(sim: &Sim) -> Vec<Problem> {
    misplaced(sim)
        .into_iter()
        .chain(hungry_meters(sim))
        .chain(bare_names(&sim.level))
        .chain(backward_fog(&sim.level))
        .chain(unknown_placeholders(sim))
        .chain(undrawn(&sim.level))
        .collect()
}

fn hungry_meters(sim: &Sim) -> Vec<Problem> {
    let total = sim.world.query::<&Pickup>().iter().len();
    let warning = |(entity, switch): (Entity, &Switch)| {
        let (count, object) = (switch.sparks.filter(|&count| count as usize > total)?, source_of(sim, entity)?);
        Some(object.warning(format!("{} needs {count} sparks, but the level has {total}", title(object))))
    };
    sim.world.query::<(Entity, &Switch)>().iter().filter_map(warning).collect()
}

/// Events call the first copy `p`, so `["p", "p#2"]` looks like both, though the second alone will do.
fn bare_names(level: &Level) -> Vec<Problem> {
    let (mut problems, mut seen) = (Vec::new(), BTreeSet::new());
    for object in &level.objects {
        for list in object.motions.iter().map(|motion| &motion.when).chain([&object.conditions]) {
            let names: BTreeSet<&str> = list.iter().map(|condition| &*condition.written).collect();
            for (copy, (name, _)) in names.iter().filter_map(|&copy| Some((copy, copy.split_once('#')?))) {
                // The parts of a placement share its `when`, and a warning.
                if names.contains(name) && seen.insert((object.top_level_span().start, name)) {
                    let message =
                        format!("`{name}` means any copy, `{copy}` included: for the first, write `{name}#1`");
                    problems.push(object.warning(message));
                }
            }
        }
    }
    problems
}

/// What each model's file holds that is not drawn, at the first object that uses it.
fn undrawn(level: &Level) -> Vec<Problem> {
    let (mut problems, mut seen) = (Vec::new(), BTreeSet::new());
    for object in &level.objects {
        if let Kind::Model(model) = &object.kind
            && seen.insert(&model.file)
        {
            let lists = level.assets.models[&model.file].left_out.chunks(NAMES_A_WARNING).map(|list| list.join(", "));
            problems
                .extend(lists.map(|list| object.warning(format!("model `{}` is drawn without: {list}", model.file))));
        }
    }
    problems
}

fn backward_fog(level: &Level) -> Option<Problem> {
    let Fog { start, end } = level.settings.fog;
    let message = format!("the fog's `start` ({start}) is beyond its `end` ({end}), so it is a wall at {end} m");
    (start > end).then(|| Problem::warning(level.span_of("fog"), message))
}

fn unknown_placeholders(sim: &Sim) -> Vec<Problem> {
    let (mut problems, mut seen) = (Vec::new(), BTreeSet::new());
    for (entity, sign) in &mut sim.world.query::<(Entity, &sign::Sign)>() {
        // Copies share a line, and a warning.
        let Some(object) = source_of(sim, entity).filter(|object| seen.insert(object.span.start)) else { continue };
        let mut words = BTreeSet::new();
        for (word, _) in sign.text.split('{').skip(1).filter_map(|rest| rest.split_once('}')) {
            if !Sign::PLACEHOLDERS.contains(&word) && words.insert(word) {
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
        let column = Aabb::new(feet.with_y(sim.kill_plane), feet).loosened(TUNING.radius);
        if feet.y < sea_level {
            Some("is under the sea".to_owned())
        } else if let Some(solid) = heights.into_iter().find_map(|height| solid_around(sim, feet + Vec3::Y * height)) {
            Some(format!("is inside {}", cite(sim, solid)))
        } else if let Some(hazard) = hazard_under(sim, feet) {
            Some(format!("is on or in a hazard: {}", cite(sim, hazard)))
        } else if drop_to_floor(sim, feet).is_none() && passing_support.intersect_aabb(&column).next().is_none() {
            Some("is over nothing, so the robot will fall again each time it respawns".to_owned())
        } else {
            None
        }
    };

    let sea_level = level.settings.sea.as_ref().map_or(f32::MIN, |sea| sea.height - TUNING.height / 2.0);
    let spawn = fault_of_start(level.settings.player.position, sea_level).or_else(|| sealed_in(sim));
    let spawn = spawn.map(|fault| Problem::warning(level.span_of("player"), format!("the spawn {fault}")));
    let still = sim.level_entities().into_iter().filter(|&entity| !sim.has::<Mover>(entity));
    let objects = still.filter_map(|entity| {
        let fault = if sim.has::<Checkpoint>(entity) {
            fault_of_start(sim.position(entity), sim.kill_plane.min(sea_level))?
        } else if sim.has::<Pickup>(entity) {
            format!("is buried in {}", cite(sim, solid_around(sim, sim.position(entity))?))
        } else {
            return None;
        };
        let object = source_of(sim, entity)?;
        Some(object.warning(format!("{} {fault}", title(object))))
    });
    spawn.into_iter().chain(objects).collect()
}

fn cite(sim: &Sim, solid: &Object) -> String {
    format!("the {} on {}", solid.kind.table(), sim.level.source.cite(solid.span.start))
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
    let permanent = holders.map(entity_of).filter(|&entity| is_permanent(sim, entity));
    permanent.filter_map(|entity| source_of(sim, entity)).min_by_key(|object| object.span.start)
}

fn is_permanent(sim: &Sim, entity: Entity) -> bool {
    !(sim.has::<Mover>(entity) || sim.has::<Dynamic>(entity) || sim.has::<Enabled>(entity))
}

/// How far the robot would fall from `feet`, if it would land.
fn drop_to_floor(sim: &Sim, feet: Vec3) -> Option<f32> {
    let (from, to) = (feet + Vec3::Y * TUNING.height / 2.0, feet.with_y(sim.kill_plane + TUNING.radius));
    let fallen = sweep_ball(&solids(&sim.physics), from, to, TUNING.radius);
    (fallen < from.distance(to) - BURIED).then_some(fallen + TUNING.radius - TUNING.height / 2.0)
}

/// A hazard that the robot meets between `feet` and the floor.
fn hazard_under(sim: &Sim, feet: Vec3) -> Option<&Object> {
    let is_hazard = |_: ColliderHandle, collider: &Collider| sim.has::<Hazard>(entity_of(collider));
    let hazards = sim.physics.query_pipeline_with_filter(QueryFilter::new().predicate(&is_hazard));
    let touched = touched_along(&hazards, feet, feet - Vec3::Y * drop_to_floor(sim, feet)?);
    touched.into_iter().filter_map(|(entity, _)| source_of(sim, entity)).min_by_key(|object| object.span.start)
}

/// Everywhere that a mover, a switched solid, a stream or a spring might catch a falling robot.
fn passing_support(sim: &Sim) -> Bvh {
    let catches = |&entity: &Entity| {
        let flow = flow_of(sim, entity);
        let carries = flow.y > 0.0 || flow.with_y(0.0) != Vec3::ZERO || sim.has::<OnTouch>(entity);
        carries || (sim.has::<Solid>(entity) && !is_permanent(sim, entity))
    };
    let bounds = sim.level_entities().into_iter().filter(catches).map(|entity| swept_bounds(sim, entity));
    Bvh::from_iter(BvhBuildStrategy::Binned, bounds.enumerate())
}

fn sealed_in(sim: &Sim) -> Option<String> {
    let is_wall = |_: ColliderHandle, collider: &Collider| {
        sim.has::<Solid>(entity_of(collider)) && is_permanent(sim, entity_of(collider))
    };
    let walls = sim.physics.query_pipeline_with_filter(QueryFilter::new().predicate(&is_wall));
    let wall = source_of(sim, sealed_by(sim, &walls, sim.player().character.feet)?)?;
    Some(format!("is sealed in under {}, with no way out", cite(sim, wall)))
}
