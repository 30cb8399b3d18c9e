//! Finds the mistakes in a level that loads: [`warnings`] at a glance, and [`reach`] by playing it.
//!
//! `reach` lists the spots worth standing on, and steers the game's own `Character` at those that it has
//! not been to. Time is left out of the search, so it assumes that:
//!
//! - The robot can take a run-up anywhere. A leap heads straight for its spot, or first swerves round a rim.
//! - A mover stands wherever on its path suits, and carries a rider to any point of it. Its speed
//!   adds nothing to a jump.
//! - A hazard that moves is waited out, unless it covers a place wherever it is. Riders are not hurt on the way.
//! - Once a switch or goal has been reached it is on or off as suits. Until then it is off. One that lets go,
//!   with no crate to hold it, is on only as far as the robot gets in that time, by way of any others that the
//!   same thing needs.
//! - Something brittle is there or gone as suits, once the robot has come to it with a full pack.
//! - A crate light enough to push is never in the way. Once touched, it can be slid over its floor, along
//!   ramps and off edges, though not up steps, to press a plate or to be jumped from. It holds one plate at
//!   a time, but can be jumped from meanwhile. It is not stacked, and streams do not carry it.

mod crates;
mod moves;
mod race;
mod sealed;
mod search;
mod sharing;
mod space;
mod spots;
#[cfg(test)]
mod tests;
mod timers;
mod visits;
mod warnings;
mod weights;

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;
use hecs::Entity;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rapier3d::prelude::{Aabb, PointProjection};

use self::search::Search;
use crate::level::kinds::Switch;
use crate::level::{Kind, Level, Object, Problem};
use crate::sim::Sim;
use crate::sim::components::LevelIndex;

/// The work after which a search that finds nothing new gives up, in the units of `SearchSpace::effort`.
const MAX_EFFORT: u64 = 120_000_000;
/// How many ways of sharing out too few crates are tried.
const MAX_SEARCHES: usize = 24;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SearchProgress {
    /// How many places' worth of moves have been tried.
    pub explored: usize,
    /// Places reached. It grows as the search goes on.
    pub known: usize,
    /// Pickups, switches and goals reached, out of `targets`.
    pub found: usize,
    pub targets: usize,
}

/// `sim` must not have been stepped.
pub fn warnings(sim: &Sim) -> Vec<Problem> {
    [warnings::warnings(sim), sharing::warnings(&sim.level)].concat()
}

/// An error for each pickup, switch and goal that the robot cannot get to. A level too large to
/// explore gets one error instead.
pub fn reach(level: Arc<Level>, progress: &mut dyn FnMut(SearchProgress)) -> Vec<Problem> {
    reach_within(MAX_EFFORT, level, progress)
}

/// An error if there is no goal to reach.
pub fn missing_goal(level: &Level) -> Option<Problem> {
    let has_goal = level.objects.iter().any(|object| matches!(object.kind, Kind::Goal(_)));
    (!has_goal)
        .then(|| Problem::error(level.span_of("player"), "there is no `[[goal]]`, so the level cannot be finished"))
}

/// Gives the last search, and whether it ran to its end. If there are more plates than crates, each search leaves
/// other plates bare, and starts with all that the earlier ones did for good.
fn explore(effort: u64, level: &Arc<Level>, progress: &mut dyn FnMut(SearchProgress)) -> (Search, bool) {
    let mut search = Search::new(level.clone(), effort, BTreeSet::new());
    let (mut achievements, mut plans, mut next, mut spent) = (BTreeSet::new(), vec![BTreeSet::new()], 1, 0);
    for _ in 1..MAX_SEARCHES {
        if !search.run(progress) {
            return (search, false);
        }
        let (weights, before) = (&search.weights, achievements.len());
        achievements.extend(search.achievements());
        // A latch may have opened a way that makes an earlier plan worth another try.
        if plans.len() > 1 && achievements.len() > before {
            next = 0;
        }
        for &plate in weights.rivals.iter().filter(|_| !weights.wanting.is_empty()) {
            let plan = &weights.bare | &BTreeSet::from([plate]);
            plans.extend((!plans.contains(&plan)).then_some(plan));
        }
        spent += search.space.effort();
        let Some(bare) = plans.get(next).filter(|_| !search.missing.is_empty()) else { return (search, true) };
        let missing = search.missing;
        search = Search::new(level.clone(), effort.saturating_sub(spent / 4), bare.clone());
        search.resume(&achievements, &missing);
        next += 1;
    }
    let is_complete = search.run(progress) && search.missing.is_empty();
    (search, is_complete)
}

fn reach_within(effort: u64, level: Arc<Level>, progress: &mut dyn FnMut(SearchProgress)) -> Vec<Problem> {
    let (search, is_complete) = explore(effort, &level, progress);
    let missing: Vec<&Object> =
        search.missing.iter().filter_map(|&entity| source_of(&search.space.sim, entity)).collect();
    if let Some(first) = missing.first().filter(|_| !is_complete) {
        let SearchProgress { known, found, targets, .. } = search.progress();
        let message = format!(
            "too large to explore in full: stopped after {known} places, with {found} of {targets} pickups, \
             switches and goals reached. The rest, such as {}, may still be reachable. \
             Give ornament `solid = false`, above all if it moves, to leave less to explore",
            title(first)
        );
        return vec![first.error(message)];
    }
    let places = search.places();
    let tree =
        Bvh::from_iter(BvhBuildStrategy::Binned, places.iter().map(|&place| Aabb::new(place, place)).enumerate());
    let suspect = search.space.timers.suspect().and_then(|switch| source_of(&search.space.sim, switch));
    let unreachable = |object: &Object| {
        if let Kind::Switch(Switch { count: Some(count), .. }) = object.kind
            && count > search.sparks as f32
        {
            let message = format!("{} needs {count} sparks, but only {} can be reached", title(object), search.sparks);
            return object.error(message);
        }
        let found = tree.project_point(object.position, f32::MAX, |index, _| {
            Some(PointProjection::new(false, places[index as usize]))
        });
        let nearest = found.map_or(level.settings.player.position, |(index, _)| places[index as usize]);
        let (place, distance) = (coordinates(nearest), nearest.distance(object.position));
        let message =
            format!("cannot reach {}: the nearest place reached is {place}, {distance:.1} m away", title(object));
        object.error(match suspect {
            Some(switch) => format!("{message}. Nothing keeps {} on, so it may let go too soon", title(switch)),
            None => message,
        })
    };
    missing.into_iter().map(unreachable).collect()
}

/// The part of the level file that an entity came from.
fn source_of(sim: &Sim, entity: Entity) -> Option<&Object> {
    sim.component(entity).map(|LevelIndex(index)| &sim.level.objects[index])
}

/// Copies share a line, so one with no name is told apart by its position.
fn title(object: &Object) -> String {
    match &object.name {
        Some(name) => format!("{} `{name}`", object.kind.table()),
        None => format!("the {} at {}", object.kind.table(), coordinates(object.position)),
    }
}

fn coordinates(point: Vec3) -> String {
    // Adding zero turns -0.0 into 0.0.
    format!("{:.1?}", ((point * 10.0).round() / 10.0 + 0.0).to_array())
}
