//! Changes to rapier's contacts that make crates behave as a level's author expects.

use rapier3d::prelude::*;

pub struct ContactRules;

impl PhysicsHooks for ContactRules {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext<'_>) {
        ignore_seam(context);
        heighten_kerb(context);
    }
}

/// Stops a sliding crate from tripping on the side of the next floor tile.
fn ignore_seam(context: &mut ContactModificationContext<'_>) {
    /// Metres by which a tile may stand proud, and the least height of an upright unit normal.
    const LIP: f32 = 0.015;
    const UPRIGHT: f32 = 0.999;
    let pair = [context.collider1, context.collider2].map(|handle| &context.colliders[handle]);
    if let Some(contacts) = context.rigid_mut().filter(|contacts| contacts.normal.y.abs() < UPRIGHT) {
        let [first, second] = pair.map(Collider::compute_aabb);
        if first.maxs.y.min(second.maxs.y) - first.mins.y.max(second.mins.y) < LIP {
            contacts.solver_contacts.clear();
        }
    }
}

/// A kerb meets a crate below its centre, so a push would tip the crate over it. This moves the contact up to the
/// centre, where it stops the crate as a wall would.
fn heighten_kerb(context: &mut ContactModificationContext<'_>) {
    /// The greatest height of a side's unit normal, and the least of the axis of a crate that stands on a face.
    const SIDE: f32 = 0.5;
    const STANDING: f32 = 0.85;
    let bodies = [context.rigid_body1, context.rigid_body2].map(|handle| Some(&context.bodies[handle?]));
    let ([Some(body), None] | [None, Some(body)]) = bodies.map(|body| body.filter(|body| body.is_dynamic())) else {
        return;
    };
    let is_box = context.colliders[body.colliders()[0]].shape().as_cuboid().is_some();
    let is_standing = is_box && (body.rotation().inverse() * Vector::Y).abs().max_element() > STANDING;
    let centre = body.center_of_mass().y;
    if let Some(contacts) = context.rigid_mut().filter(|contacts| is_standing && contacts.normal.y.abs() < SIDE)
        && contacts.solver_contacts.iter().all(|contact| contact.anchor1.y < centre)
    {
        for contact in contacts.solver_contacts.iter_mut() {
            let rise = centre - contact.anchor1.y;
            contact.anchor1.y += rise;
            contact.anchor2.y += rise;
        }
    }
}
