//! Move and slide: moves the robot's capsule among solids: along walls, up steps, onto ledges, round corners.
//!
//! Each move is short enough that the capsule's axis stays outside every solid; the capsule is then
//! pushed back out of what it overlaps. Sideways moves are never turned into height, except by a
//! surface that can be stood on, so nothing steep can be climbed.

use glam::Vec3;
use rapier3d::prelude::{Aabb, ColliderHandle, Ray};

use super::contacts::{Contact, Piece, TOUCH};
use super::tuning::TUNING;

const RADIUS: f32 = TUNING.radius;
/// Length of the capsule's straight part.
const AXIS: f32 = TUNING.height - 2.0 * RADIUS;
/// Metres. The longest single move.
const STRIDE: f32 = 0.12;
const LONGEST_PUSH: f32 = 1.5 * STRIDE;
/// Metres of overlap that are let be.
const SLOP: f32 = 0.002;
/// Metres and degrees of grace, so that a step or slope exactly at its limit always passes.
const STEP_GRACE: f32 = 0.02;
const SLOPE_GRACE: f32 = 1.0;
const MAX_STEP: f32 = TUNING.step_height + STEP_GRACE;
/// The axes of a push that must not lift the capsule.
const SIDEWAYS: Vec3 = Vec3::new(1.0, 0.0, 1.0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    pub collider: ColliderHandle,
    pub point: Vec3,
    pub normal: Vec3,
}

impl From<Contact<'_>> for Ground {
    fn from(contact: Contact<'_>) -> Self {
        Self { collider: contact.piece.handle, point: contact.point, normal: contact.normal }
    }
}

/// All that a capsule at `feet` could touch or step down to after moving `distance`.
pub fn region(feet: Vec3, distance: f32) -> Aabb {
    let margin = Vec3::splat(RADIUS + MAX_STEP + 2.0 * distance);
    Aabb::new(feet - margin, feet + Vec3::Y * TUNING.height + margin)
}

pub fn middle(feet: Vec3) -> Vec3 {
    feet + Vec3::Y * TUNING.height / 2.0
}

pub fn contact<'a>(piece: &'a Piece<'a>, feet: Vec3) -> Contact<'a> {
    contact_above(piece, feet, 0.0)
}

/// With the capsule less its lowest `skipped` metres.
pub fn contact_above<'a>(piece: &'a Piece<'a>, feet: Vec3, skipped: f32) -> Contact<'a> {
    piece.nearest_to_upright(feet + Vec3::Y * (RADIUS + skipped), AXIS - skipped)
}

/// The box round the capsule.
pub fn bounds(feet: Vec3) -> Aabb {
    Aabb::new(feet - Vec3::splat(RADIUS).with_y(0.0), feet + Vec3::splat(RADIUS).with_y(TUNING.height))
}

pub fn depth(contact: &Contact<'_>) -> f32 {
    RADIUS - contact.distance
}

pub fn is_walkable(normal: Vec3) -> bool {
    normal.y >= (TUNING.max_slope + SLOPE_GRACE).to_radians().cos()
}

pub fn strides(distance: f32) -> u32 {
    (distance / STRIDE).ceil().max(1.0) as u32
}

#[derive(Clone, Copy)]
pub struct Capsule<'a> {
    pub pieces: &'a [Piece<'a>],
    pub feet: Vec3,
    pub ground: Option<Ground>,
    /// Where the player is steering. Only a robot that heads for an edge climbs it.
    pub wish: Vec3,
}

impl<'a> Capsule<'a> {
    /// Airborne, with no input.
    pub fn adrift(pieces: &'a [Piece<'a>], feet: Vec3) -> Self {
        Self { pieces, feet, ground: None, wish: Vec3::ZERO }
    }

    /// Moves sideways, keeping to the ground if on it. Gives the way that walls pushed back.
    pub fn walk(&mut self, movement: Vec3) -> Vec3 {
        let count = strides(movement.length());
        let mut pushed_back = Vec3::ZERO;
        for _ in 0..count {
            let start = self.feet;
            let goal = start + movement / count as f32;
            self.feet = goal;
            self.clear_walls(start.y + self.climb());
            self.undo_if_deeper(start);
            pushed_back += (self.feet - goal).with_y(0.0);
            if self.ground.is_some() {
                self.ground = None;
                self.descend(MAX_STEP + STRIDE, MAX_STEP);
            }
        }
        pushed_back
    }

    /// Moves up. Gives false if a ceiling ended the rise.
    pub fn rise(&mut self, distance: f32) -> bool {
        const CEILING: f32 = -0.5;
        let count = strides(distance);
        for _ in 0..count {
            let start = self.feet;
            self.feet.y += distance / count as f32;
            let Some(deepest) = self.deepest(self.feet) else { continue };
            let slips_past = self.can_slip_past(&deepest);
            self.push_out(if slips_past { SIDEWAYS } else { Vec3::ONE });
            if self.undo_if_deeper(start) || (!slips_past && deepest.normal.y < CEILING) {
                return false;
            }
        }
        true
    }

    /// Moves down, sliding off what is too steep, until it lands.
    pub fn fall(&mut self, distance: f32) {
        const WEDGED: f32 = 0.05;
        let count = strides(distance);
        let drop = distance / count as f32;
        for _ in 0..count {
            if self.descend(drop, TUNING.ledge_nudge) {
                return;
            }
            let start = self.feet;
            self.feet.y -= drop;
            let Some(deepest) = self.deepest(self.feet) else { continue };
            self.push_out(Vec3::ONE);
            self.undo_if_deeper(start);
            // Held between steep faces: stand there, or there would be no way to jump out.
            if start.y - self.feet.y < WEDGED * drop && drop > SLOP {
                self.feet = start;
                self.ground = Some(Ground { normal: Vec3::Y, ..deepest.into() });
                return;
            }
        }
    }

    /// Pushes the capsule out of what it overlaps, along the given axes only.
    pub fn push_out(&mut self, axes: Vec3) {
        for _ in 0..4 {
            let overlap = self.overlap(self.feet);
            if overlap == 0.0 {
                return;
            }
            // What it does not touch yet counts too, or it would be passed to and fro between two faces.
            let near: Vec<Contact<'_>> = self.contacts(self.feet, (2.0 * overlap).min(LONGEST_PUSH)).collect();
            self.feet += shortest_way_out(&near, axes);
        }
    }

    pub fn overlaps(&self, feet: Vec3) -> impl Iterator<Item = Contact<'a>> + use<'a> {
        self.contacts(feet, -TOUCH)
    }

    /// With all that is less than `margin` from the capsule's surface.
    fn contacts(&self, feet: Vec3, margin: f32) -> impl Iterator<Item = Contact<'a>> + use<'a> {
        let bottom = feet + Vec3::Y * RADIUS;
        let near =
            self.pieces.iter().filter(move |piece| piece.may_be_near(bottom, bottom + Vec3::Y * AXIS, RADIUS + margin));
        near.map(move |piece| contact(piece, feet)).filter(move |contact| depth(contact) > -margin)
    }

    fn deepest(&self, feet: Vec3) -> Option<Contact<'a>> {
        self.overlaps(feet).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    pub fn overlap(&self, feet: Vec3) -> f32 {
        self.deepest(feet).map_or(0.0, |contact| depth(&contact))
    }

    /// A backstop: no move leaves the capsule further inside anything than it was.
    fn undo_if_deeper(&mut self, start: Vec3) -> bool {
        let deepest = |feet: Vec3, crates: bool| {
            let of_kind = self.overlaps(feet).filter(|contact| contact.piece.is_crate() == crates);
            of_kind.map(|contact| depth(&contact)).fold(SLOP, f32::max)
        };
        // Crates are judged apart, so that one pressing on the robot is no excuse for entering a wall.
        let is_deeper = self.overlap(self.feet) > SLOP
            && [false, true].into_iter().any(|crates| deepest(self.feet, crates) > deepest(start, crates));
        if is_deeper {
            self.feet = start;
        }
        is_deeper
    }

    fn climb(&self) -> f32 {
        if self.ground.is_some() { MAX_STEP } else { TUNING.ledge_nudge }
    }

    /// Lifts the capsule onto footing no higher than `highest`, and pushes it back from all else.
    fn clear_walls(&mut self, highest: f32) {
        for _ in 0..8 {
            let Some(deepest) = self.deepest(self.feet) else { return };
            // A slope goes first, since it hides the seams and edges that lie just under it.
            if is_walkable(deepest.normal) {
                self.feet.y += self.lift_over(&deepest);
                continue;
            }
            let (footing, walls): (Vec<_>, Vec<_>) =
                self.overlaps(self.feet).partition(|contact| self.is_footing(contact, highest));
            // Then walls: they may take the capsule away from the step.
            let push = shortest_way_out(&walls, SIDEWAYS);
            if push.length() > SLOP || footing.is_empty() {
                self.feet += push;
            } else {
                self.feet.y += footing.iter().map(|contact| self.lift_over(contact)).fold(0.0, f32::max);
            }
        }
    }

    fn lift_over(&self, contact: &Contact<'_>) -> f32 {
        if is_walkable(contact.normal) {
            return depth(contact) / contact.normal.y;
        }
        let to_edge = contact.point - (self.feet + Vec3::Y * RADIUS);
        to_edge.y + (RADIUS * RADIUS - to_edge.with_y(0.0).length_squared()).max(0.0).sqrt()
    }

    /// Lowers the capsule onto footing within `range`, unless something else is in the way.
    fn descend(&mut self, range: f32, climb: f32) -> bool {
        const TOGETHER: f32 = 0.005;
        let hits: Vec<(f32, Contact<'_>)> = self.hits_below(range).collect();
        let first = hits.iter().map(|(drop, _)| *drop).fold(range, f32::min);
        let footing = hits
            .iter()
            .filter(|(drop, contact)| {
                *drop <= first + TOGETHER && self.is_footing(contact, self.feet.y - first + climb)
            })
            .max_by(|a, b| a.1.normal.y.total_cmp(&b.1.normal.y));
        if let Some(&(_, contact)) = footing {
            self.feet.y -= first;
            self.ground = Some(contact.into());
        }
        footing.is_some()
    }

    fn hits_below(&self, range: f32) -> impl Iterator<Item = (f32, Contact<'a>)> + use<'a> {
        let centre = self.feet + Vec3::Y * RADIUS;
        self.pieces.iter().filter_map(move |piece| piece.cast_ball(centre, RADIUS, Vec3::NEG_Y, range))
    }

    /// A gentle slope bears the robot. So does the edge of a step, if the robot is climbing it or has
    /// the next step under it; on any other edge it would hang in the air.
    fn is_footing(&self, contact: &Contact<'_>, highest: f32) -> bool {
        if is_walkable(contact.normal) {
            return true;
        }
        let inward = -contact.normal.with_y(0.0).normalize_or_zero();
        let has_step_below = || {
            let lowest = contact.point.y - MAX_STEP;
            self.hits_below(2.0 * MAX_STEP).any(|(_, below)| is_walkable(below.normal) && below.point.y >= lowest)
        };
        self.is_step_edge(contact, inward, highest) && (self.wish.dot(inward) > 0.1 || has_step_below())
    }

    fn is_step_edge(&self, contact: &Contact<'_>, inward: Vec3, highest: f32) -> bool {
        /// Metres past the edge at which to look for its top: a sharp edge, then a bevelled one.
        const LOOK_PAST: [f32; 2] = [0.005, 0.15];
        let above = self.feet.with_y(highest + RADIUS / 2.0);
        if contact.point.y > highest || contact.piece.nearest_to_point(above).point.y > highest {
            return false;
        }
        // From well above and among all the pieces, since a seam in a steep face is no step.
        let range = AXIS + highest - contact.point.y + 2.0 * STEP_GRACE;
        LOOK_PAST.into_iter().any(|past| {
            let ray = Ray::new((contact.point + inward * past).with_y(highest + AXIS), Vec3::NEG_Y);
            let hits = self.pieces.iter().filter_map(|piece| piece.cast_ray(&ray, range));
            let top = hits.min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact));
            top.is_some_and(|top| top.time_of_impact > AXIS - STEP_GRACE && is_walkable(top.normal))
        })
    }

    fn can_slip_past(&self, ceiling: &Contact<'_>) -> bool {
        let aside = (self.feet - ceiling.point).with_y(0.0);
        let shift = RADIUS - aside.length();
        let beside = self.feet + aside.normalize_or_zero() * (shift + SLOP) + Vec3::Y * RADIUS;
        ceiling.normal.y < 0.0 && shift <= TUNING.corner_nudge && self.deepest(beside).is_none()
    }
}

/// The shortest move along `axes` that clears every contact, each taken as a plane.
fn shortest_way_out(contacts: &[Contact<'_>], axes: Vec3) -> Vec3 {
    /// Enough to settle in a corner as sharp as 20 degrees.
    const MAX_ITERATIONS: u32 = 200;
    // Hildreth's method: mend the worst plane, and take back any push that proves needless.
    let mut pushes = vec![0.0_f32; contacts.len()];
    let mut movement = Vec3::ZERO;
    for _ in 0..MAX_ITERATIONS {
        let changes = contacts.iter().zip(&mut pushes).filter_map(|(contact, push)| {
            let way = contact.normal * axes;
            let needed = (depth(contact) - way.dot(movement)) / way.length_squared();
            (way.length_squared() > 1e-4).then_some((needed.max(-*push), way, push))
        });
        match changes.max_by(|a, b| a.0.abs().total_cmp(&b.0.abs())) {
            Some((change, way, push)) if change.abs() > TOUCH / 8.0 => {
                *push += change;
                movement += way * change;
            }
            _ => break,
        }
    }
    movement.clamp_length_max(LONGEST_PUSH)
}
