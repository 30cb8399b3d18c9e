//! The follow camera: a damped focus, and a boom that shortens for walls that will not fade.

use glam::{EulerRot, FloatExt, Quat, Vec2, Vec3};
use rapier3d::prelude::{Collider, ColliderHandle, QueryFilter};

use super::{Preferences, damp};
use crate::level::Level;
use crate::scene::Camera;
use crate::sim::Sim;
use crate::sim::character::TUNING;
use crate::sim::character::contacts::sweep_ball;
use crate::sim::components::BlocksCamera;
use crate::sim::objects::water::flow_around_player;
use crate::sim::physics::entity_of;

/// Metres above the feet.
const FOCUS_HEIGHT: f32 = 1.4;
/// Metres. The ball that the boom sweeps; the near plane fits inside it.
const BOOM_RADIUS: f32 = 0.25;
pub const CLEARANCE: f32 = 0.2;

/// Time constants, in seconds.
const FOLLOW_LAG: f32 = 0.08;
const LEAD_LAG: f32 = 0.35;
const HEIGHT_LAG: f32 = 0.11;
const BOOM_RETURN: f32 = 0.45;
/// The focus leads the robot by this many seconds of its travel, up to so many metres.
const LEAD_TIME: f32 = 0.15;
const MAX_LEAD: f32 = 1.2;
/// Metres that the robot may rise above its last ground before the camera goes with it.
const JUMP_ROOM: f32 = TUNING.held_jump_height + 0.15;
/// Metres that the focus may trail a fall or a climb.
const MAX_HEIGHT_LAG: f32 = 1.2;
/// With a boom shorter than this many metres, the camera rises by up to `PEEK_HEIGHT` and looks down.
const CRAMPED: f32 = 1.8;
const PEEK_HEIGHT: f32 = 1.1;
/// Shares of the way from the picture's middle to its top: how far the focus may stray from the robot,
/// and how far the robot may get before the camera tips after it.
const MAX_STRAY: f32 = 0.65;
const SAFE_FRAME: f32 = 0.85;

/// Where the player points the camera. Degrees and metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aim {
    pub yaw: f32,
    pub pitch: f32,
    pub distance: f32,
}

impl Aim {
    pub fn at_start(level: &Level) -> Self {
        let settings = &level.settings;
        Self { yaw: settings.player.yaw, pitch: settings.camera.pitch, distance: settings.camera.distance }
    }

    /// A stick's right and forward, as world x and z.
    pub fn to_world(self, stick: Vec2) -> Vec2 {
        Vec2::from_angle(-self.yaw.to_radians()).rotate(Vec2::new(stick.x, -stick.y))
    }

    pub fn to_stick(self, direction: Vec2) -> Vec2 {
        Vec2::from_angle(self.yaw.to_radians()).rotate(direction) * Vec2::new(1.0, -1.0)
    }

    fn rotation(self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw.to_radians(), -self.pitch.to_radians(), 0.0)
    }
}

pub struct Follow {
    last_feet: Vec3,
    /// The focus's offset from the robot is the sum of these two.
    trail: Vec3,
    lead: Vec3,
    /// The height to follow, then that smoothed once and twice. Twice is what irons out stairs.
    heights: [f32; 3],
    /// Share of the boom's full length.
    boom: f32,
}

impl Follow {
    pub fn new(feet: Vec3) -> Self {
        Self { last_feet: feet, trail: Vec3::ZERO, lead: Vec3::ZERO, heights: [feet.y; 3], boom: 1.0 }
    }

    pub fn update(&mut self, sim: &Sim, feet: Vec3, aim: Aim, preferences: Preferences, dt: f32) -> Camera {
        let character = sim.player().character;
        self.follow_sideways(feet, character.velocity, dt);
        // A geyser holds the robot up as the ground does.
        self.follow_height(feet.y, character.ground.is_some() || flow_around_player(sim).y > 0.0, dt);
        let settings = &sim.level.settings.camera;
        let fov = (settings.fov + preferences.extra_fov).clamp(10.0, 130.0);
        // Zoomed in, the picture has less room for a jump or a lead.
        let room = MAX_STRAY * aim.distance * (fov.to_radians() / 2.0).tan();
        let sideways = ((self.trail + self.lead) * preferences.motion).with_y(0.0).clamp_length_max(room);
        let stray = sideways.with_y((self.heights[2] - feet.y).clamp(-room, room));

        let blocks_view = |_: ColliderHandle, collider: &Collider| sim.has::<BlocksCamera>(entity_of(collider));
        let walls =
            sim.physics.query_pipeline_with_filter(QueryFilter::new().exclude_sensors().predicate(&blocks_view));
        // The boom starts inside the robot, the one place that is sure to be clear of walls.
        let pivot = feet + Vec3::Y * FOCUS_HEIGHT;
        let over_sea = sim.level.settings.sea.as_ref().map(|sea| pivot.y - sea.height - BOOM_RADIUS);
        let clear_share = |boom: Vec3| {
            let dry = over_sea.filter(|room| (0.0..-boom.y).contains(room)).map_or(1.0, |room| room / -boom.y);
            dry.min(sweep_ball(&walls, pivot, pivot + boom, BOOM_RADIUS) / boom.length().max(1e-6))
        };

        let rotation = aim.rotation();
        let full = stray + rotation * Vec3::Z * aim.distance;
        let clear = clear_share(full);
        self.boom = damp(self.boom, clear, BOOM_RETURN, dt).min(clear);
        let roomy = CRAMPED.min(aim.distance);
        let cramped = (1.0 - self.boom * aim.distance / roomy).max(0.0);
        let back = Quat::from_rotation_y(aim.yaw.to_radians()) * Vec3::Z;
        let (mut boom, mut slid) = (full * self.boom, 0.0);
        if cramped > 0.0 {
            boom.y += PEEK_HEIGHT * cramped;
            let risen = clear_share(boom);
            boom *= risen;
            // Where a ceiling leaves no room to rise, it slides back along the ceiling instead.
            let wanted = back * roomy * cramped * (1.0 - risen);
            slid = sweep_ball(&walls, pivot + boom, pivot + boom + wanted, BOOM_RADIUS);
            boom += back * slid;
            boom *= clear_share(boom);
        }
        // Tip down by as much as the rise calls for, so that the robot stays in the picture.
        let to_robot = f32::atan2(boom.y, boom.with_y(0.0).length() + TUNING.radius).to_degrees();
        let pitch = aim.pitch + (to_robot - aim.pitch).max(0.0) * (2.0 * cramped).min(1.0);
        let (to_chest, margin) = (f32::atan2(boom.y, boom.dot(back)).to_degrees(), SAFE_FRAME * fov / 2.0);
        // A slide takes the camera off the line of its aim, so it turns to the robot.
        let pitch = pitch.lerp(to_chest, (2.0 * slid / roomy).min(1.0));
        let pitch = pitch.clamp(to_chest - margin, to_chest + margin);
        Camera {
            position: pivot + boom,
            rotation: Aim { pitch, ..aim }.rotation(),
            fov,
            clearance: CLEARANCE,
            far: settings.far,
        }
    }

    fn follow_sideways(&mut self, feet: Vec3, velocity: Vec3, dt: f32) {
        // Exact for a robot at a steady speed, so uneven frames do not shake the camera.
        let speed = (feet - self.last_feet) / dt.max(1e-6);
        self.trail = damp(self.trail, -speed * FOLLOW_LAG, FOLLOW_LAG, dt).clamp_length_max(MAX_LEAD * 2.0);
        self.lead = damp(self.lead, (velocity.with_y(0.0) * LEAD_TIME).clamp_length_max(MAX_LEAD), LEAD_LAG, dt);
        self.last_feet = feet;
    }

    fn follow_height(&mut self, feet: f32, is_supported: bool, dt: f32) {
        let [target, once, twice] = &mut self.heights;
        *target = if is_supported { feet } else { target.clamp(feet - JUMP_ROOM, feet) };
        // Hurrying when far behind keeps a long fall from hitting the limit with a jolt.
        let lag = HEIGHT_LAG / (1.0 + (*twice - feet).max(0.0).powi(2) * 3.0);
        *once = damp(*once, *target, lag, dt);
        *twice = damp(*twice, *once, lag, dt).clamp(feet - JUMP_ROOM - MAX_HEIGHT_LAG, feet + MAX_HEIGHT_LAG);
    }
}
