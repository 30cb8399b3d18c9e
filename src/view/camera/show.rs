//! Stage 6: looks at what a switch has set going, for a moment. Play goes on meanwhile, and the aim is untouched.

use glam::{EulerRot, FloatExt, Vec3};
use hecs::Entity;
use rapier3d::prelude::{Collider, ColliderHandle};

use super::aim::{rotation, yaw_along};
use super::degrees_between;
use super::eased::Eased;
use super::walls::Walls;
use crate::scene::Camera;

/// Seconds: to turn there or back, to stay, and to come back when skipped.
const TURN: f32 = 0.7;
const STAY: f32 = 1.2;
const SKIP: f32 = 0.25;
/// Metres. The camera climbs by the first of these from which it sees the object.
const CLIMBS: [f32; 5] = [0.0, 2.0, 4.0, 6.0, 9.0];
/// Seconds.
const CLIMB_LAG: f32 = 0.2;
/// The field of view narrows by up to this share, for an object that is this many metres away or more.
const MOST_ZOOM: f32 = 0.35;
const FAR: f32 = 30.0;

#[derive(Default)]
pub struct Show {
    entity: Option<Entity>,
    /// Its last known place.
    target: Vec3,
    /// From 0 for the usual camera to 1.
    progress: f32,
    stay_left: f32,
    is_skipped: bool,
    climb: Eased,
    /// Degrees of yaw to the target. Kept, so that the way round does not change when that passes behind.
    turn: f32,
    /// It waits for the camera to come back from the one before.
    next: Option<Entity>,
}

impl Show {
    pub fn start(&mut self, entity: Entity) {
        self.next = Some(entity);
    }

    pub fn skip(&mut self) {
        (self.is_skipped, self.stay_left, self.next) = (true, 0.0, None);
    }

    /// Gives the camera, and the degrees to add to its field of view. `motion` is the comfort setting: less of it
    /// makes the turn slower and the zoom less, and with none there is no show.
    pub(super) fn update(&mut self, walls: Walls<'_>, camera: Camera, motion: f32, dt: f32) -> (Camera, f32) {
        let sim = walls.0;
        if self.entity.is_none() && self.next.is_some() {
            let entity = self.next.filter(|&entity| motion > 0.0 && sim.world.contains(entity));
            *self = Self { entity, stay_left: STAY, ..Self::default() };
        }
        let Some(entity) = self.entity else { return (camera, 0.0) };
        if sim.world.contains(entity) {
            self.target = sim.position(entity);
        }
        self.advance(if self.is_skipped { SKIP } else { TURN * (2.0 - motion) }, dt);
        let weight = self.progress.smoothstep(0.0, 1.0);

        let headroom = CLIMBS[4] * walls.reach(camera.position, camera.position + Vec3::Y * CLIMBS[4]);
        let collider = sim.component::<ColliderHandle>(entity).and_then(|handle| sim.physics.colliders.get(handle));
        let sees = |climb: &f32| {
            let eye = camera.position + Vec3::Y * *climb;
            let end = eye.lerp(self.target, walls.sight(eye, self.target));
            // The object may be a wall itself.
            let is_its_own = |it: &Collider| it.compute_aabb().add_half_extents(Vec3::ONE).contains_local_point(end);
            *climb <= headroom && (end.distance(self.target) < 1.0 || collider.is_some_and(is_its_own))
        };
        let climb = self.climb.approach(CLIMBS.into_iter().find(sees).unwrap_or(0.0), CLIMB_LAG, dt);
        let position = camera.position + Vec3::Y * (climb * weight).clamp(0.0, headroom);

        let (yaw, pitch, _) = camera.rotation.to_euler(EulerRot::YXZ);
        let (yaw, pitch, to_target) = (yaw.to_degrees(), -pitch.to_degrees(), self.target - position);
        self.turn += degrees_between(yaw + self.turn, yaw_along(to_target));
        let down = f32::atan2(-to_target.y, to_target.with_y(0.0).length()).to_degrees();
        let rotation = rotation(yaw + self.turn * weight, pitch.lerp(down, weight));
        let zoom = -camera.fov * MOST_ZOOM * (to_target.length() / FAR).min(1.0) * motion * weight;
        (Camera { position, rotation, ..camera }, zoom)
    }

    fn advance(&mut self, turn_seconds: f32, dt: f32) {
        if self.progress == 1.0 {
            self.stay_left -= dt;
        }
        let is_returning = self.stay_left <= 0.0;
        self.progress = (self.progress + if is_returning { -dt } else { dt } / turn_seconds).clamp(0.0, 1.0);
        self.entity.take_if(|_| is_returning && self.progress == 0.0);
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::super::fixture::*;
    use super::*;

    const TARGET: Vec3 = vec3(20.0, 1.0, 0.0);

    fn usual() -> Camera {
        Camera { position: Vec3::Y, ..Camera::default() }
    }

    /// The camera in each frame, with a skip before one of them.
    fn cameras(objects: &str, motion: f32, skip_at: usize) -> Vec<Camera> {
        let sim = on_floor(&format!("{}name = 'bridge'\n{objects}", block(TARGET.into(), [4.0, 2.0, 4.0])));
        let mut show = Show::default();
        show.start(sim.find("bridge").unwrap());
        let camera = |frame: usize| {
            if frame == skip_at {
                show.skip();
            }
            show.update(Walls(&sim), usual(), motion, FRAME).0
        };
        (0..200).map(camera).collect()
    }

    fn faces_target(camera: Camera) -> bool {
        (camera.rotation * Vec3::NEG_Z).abs_diff_eq((TARGET - camera.position).normalize(), 1e-3)
    }

    #[test]
    fn it_eases_to_the_object_and_back() {
        let cameras = cameras("", 1.0, usize::MAX);
        assert!(faces_target(cameras[80]) && cameras[80].position == Vec3::Y && cameras[199] == usual());
        // A smooth step is half as steep again as a straight line.
        let most = (1.5 * 90.0 * FRAME / TURN).to_radians() + 2e-3;
        assert!(cameras.windows(2).all(|pair| pair[0].rotation.angle_between(pair[1].rotation) < most));
    }

    #[test]
    fn it_climbs_to_see_over_a_wall_but_not_into_a_ceiling() {
        let wall = block([5.0, 1.5, 0.0], [1.0, 3.0, 40.0]);
        let over = cameras(&wall, 1.0, usize::MAX)[100];
        assert!(faces_target(over) && (over.position.y - 5.0).abs() < 0.1, "{}", over.position);
        let roofed = cameras(&(wall + &block([0.0, 3.5, 0.0], [9.0, 1.0, 9.0])), 1.0, usize::MAX);
        assert!(roofed.iter().all(|camera| camera.position.y < 2.8));
    }

    #[test]
    fn a_skip_ends_it_quickly_and_with_no_motion_it_never_starts() {
        let skipped = cameras("", 1.0, 60);
        assert!(faces_target(skipped[59]) && skipped[65] != usual() && skipped[77] == usual());
        assert!(cameras("", 0.0, usize::MAX).iter().all(|&camera| camera == usual()));
    }
}
