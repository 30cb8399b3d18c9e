//! Depenetration: keeps the robot out of solids that move into it or appear around it.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use rapier3d::prelude::QueryPipeline;

use super::contacts::{Piece, gather, is_within_model};
use super::move_and_slide::{Capsule, contact, depth, middle, region, strides};
use crate::sim::DT;

/// Metres of overlap at which a squeeze becomes a crush.
const CRUSH_DEPTH: f32 = 0.04;

pub enum Trapped {
    /// By something in motion.
    Crushed,
    /// By something that has just appeared, or by a crate.
    Buried,
}

/// Where the robot is once the ground has carried it by `ride`, and movers have pushed it aside.
pub fn give_way(mut feet: Vec3, ride: Vec3, pieces: &[Piece<'_>]) -> Result<Vec3, Trapped> {
    // With the axis inside a solid, the shortest way out may lead through the floor.
    let before = Capsule::adrift(pieces, feet);
    if before.overlaps(feet).any(|contact| contact.piece.mover().is_none() && contact.distance <= 0.0) {
        return Err(Trapped::Buried);
    }
    // Movers have made their whole move already. Replay it in strides, so that none jumps past the robot.
    let speeds = pieces.iter().filter_map(Piece::mover).map(|body| body.velocity_at_point(feet).length());
    let count = strides(speeds.fold(0.0, f32::max) * DT + ride.length());
    for left in (0..count).rev() {
        let ago = DT * left as f32 / count as f32;
        let pieces: Vec<_> = pieces.iter().filter(|piece| !piece.is_crate()).map(|piece| piece.rewound(ago)).collect();
        let mut capsule = Capsule::adrift(&pieces, feet + ride / count as f32);
        let is_driven = ride != Vec3::ZERO || capsule.overlaps(feet).any(|contact| contact.piece.mover().is_some());
        capsule.push_out(Vec3::ONE);
        feet = capsule.feet;
        if capsule.overlap(feet) > CRUSH_DEPTH {
            return Err(if is_driven { Trapped::Crushed } else { Trapped::Buried });
        }
    }
    // Crates yield, but a mover can drive the robot into one faster than it does.
    if before.overlaps(feet).any(|contact| contact.distance < CRUSH_DEPTH) { Err(Trapped::Buried) } else { Ok(feet) }
}

/// `feet` if the capsule fits there, else the nearest place above or beside it where it does.
pub fn nearest_free_place(feet: Vec3, solids: &QueryPipeline<'_>) -> Vec3 {
    const FITS: f32 = 0.002;
    const GROWTH: f32 = 1.15;
    const FURTHEST: f32 = 20_000.0;
    let is_free = |&place: &Vec3| {
        gather(solids, region(place, 0.0)).iter().all(|piece| depth(&contact(piece, place)) < FITS)
            && !is_within_model(solids, middle(place))
    };
    let around = |rise: f32| {
        (0..8)
            .map(move |eighth| Quat::from_rotation_y(eighth as f32 * TAU / 8.0) * Vec3::new(1.0, rise, 0.0).normalize())
    };
    let distances = std::iter::successors(Some(0.02), |distance| Some(distance * GROWTH))
        .take_while(|&distance| distance < FURTHEST);
    let shell = |distance: f32| {
        [Vec3::Y].into_iter().chain(around(0.0)).chain(around(0.6)).map(move |way| feet + way * distance)
    };
    [feet].into_iter().chain(distances.flat_map(shell)).find(is_free).unwrap_or(feet)
}
