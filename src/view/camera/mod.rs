//! The camera: a pipeline of small stages, each in a file with its tests.
//!
//! The player and [`assist`] set an [`Aim`] between them. That is all that the stick depends on, so the assistance
//! runs with the ticks. [`CameraRig`] turns the aim into a camera for each display frame, and never moves the robot.

mod aim;
pub mod assist;
mod collision;
mod eased;
mod fall;
mod follow;
mod fov;
mod look;
mod obstacles;
mod show;
mod walls;

use glam::{Vec2, Vec3};
use hecs::Entity;

pub use self::aim::{Aim, degrees_between};
use self::collision::Collision;
use self::fall::Fall;
use self::follow::Follow;
use self::look::Look;
use self::obstacles::Obstacles;
use self::show::Show;
use self::walls::Walls;
use super::Preferences;
use crate::scene::Camera;
use crate::sim::Sim;
use crate::sim::objects::water::flow_around_player;

/// Metres from the camera within which its near plane lies.
pub const CLEARANCE: f32 = 0.2;
/// Metres above the feet.
const PIVOT_HEIGHT: f32 = 1.4;
/// Degrees. A greater change of aim in one frame is a cut, and nothing eases across it.
const CUT: f32 = 25.0;
/// Degrees. Further up the floor would push the camera into the robot, so the boom stays and only the view tips.
const LOWEST_BOOM: f32 = -21.0;
/// Seconds after the player has turned the camera before a wall may turn it.
const HANDS_OFF: f32 = 0.5;

/// The robot, as it is shown in this frame.
#[derive(Clone, Copy, Default)]
struct Subject {
    feet: Vec3,
    velocity: Vec3,
    /// By the ground or by a geyser.
    is_supported: bool,
}

impl Subject {
    /// Where the boom starts: inside the robot, the one place that is sure to be clear of walls.
    fn pivot(&self) -> Vec3 {
        self.feet + Vec3::Y * PIVOT_HEIGHT
    }
}

/// What each stage hands to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Shot {
    eye: Vec3,
    /// The point to look at.
    focus: Vec3,
    /// Degrees. It settles which way is up when the eye is right over the focus.
    yaw: f32,
}

pub struct CameraRig {
    follow: Follow,
    obstacles: Obstacles,
    fall: Fall,
    collision: Collision,
    look: Look,
    show: Show,
    kick: fov::Kick,
    /// The aim at the last frame, with what the assistance has added since. None makes the next frame a cut.
    expected: Option<Aim>,
    /// The yaw and tilt that the assistance added at the last tick, to be shown bit by bit as the robot's move is.
    last_assist: Vec2,
    /// Seconds until a wall may turn the camera.
    hands_off: f32,
}

impl CameraRig {
    pub fn new(feet: Vec3) -> Self {
        Self {
            follow: Follow::new(feet),
            obstacles: Obstacles::default(),
            fall: Fall::new(feet),
            collision: Collision::default(),
            look: Look::default(),
            show: Show::default(),
            kick: fov::Kick::default(),
            expected: None,
            last_assist: Vec2::ZERO,
            hands_off: 0.0,
        }
    }

    /// Degrees by which a wall has turned the picture away from the aim.
    pub fn swing(&self) -> f32 {
        self.obstacles.swing()
    }

    /// The player turns the camera. They start from the picture that they see, and it goes where they put it.
    pub fn take_hold(&mut self, aim: &mut Aim) {
        let swing = self.obstacles.take_swing();
        aim.yaw += swing;
        self.expected.iter_mut().for_each(|expected| expected.yaw += swing);
        self.hands_off = HANDS_OFF;
        self.skip_show();
    }

    /// Notes what the assistance did to the aim in a tick.
    pub fn note_assist(&mut self, before: Aim, after: Aim) {
        let turn = degrees_between(before.yaw, after.yaw);
        self.last_assist = Vec2::new(turn, after.full_pitch() - before.full_pitch());
        if let Some(expected) = &mut self.expected {
            (expected.yaw, expected.tilt) = (expected.yaw + turn, expected.tilt + self.last_assist.y);
        }
    }

    /// Looks at `entity` for a moment.
    pub fn show(&mut self, entity: Entity) {
        self.show.start(entity);
    }

    pub fn skip_show(&mut self) {
        self.show.skip();
    }

    /// `feet` is where the robot is shown, `alpha` of the way between the last two ticks.
    pub fn update(&mut self, sim: &Sim, feet: Vec3, aim: Aim, preferences: Preferences, alpha: f32, dt: f32) -> Camera {
        let character = sim.player().character;
        let is_supported = character.ground.is_some() || flow_around_player(sim).y > 0.0;
        let (subject, walls) = (Subject { feet, velocity: character.velocity, is_supported }, Walls(sim));
        let by_hand = self.travel_by_hand(aim);
        let unshown = self.last_assist * (1.0 - alpha);
        let pitch = aim.full_pitch() - unshown.y;
        let boom = Aim { yaw: aim.yaw - unshown.x, pitch: pitch.max(LOWEST_BOOM), tilt: 0.0, ..aim };
        self.hands_off -= dt;
        let may_swing = preferences.assistance() > 0.0 && self.hands_off <= 0.0;
        let fov = fov::resting(&sim.level, preferences);

        let stray = self.follow.update(&subject, aim.distance, fov, preferences.motion, dt);
        let shot = self.obstacles.update(walls, &subject, stray, boom, may_swing, dt);
        let shot = self.fall.update(walls, &subject, shot, dt);
        let eye = self.collision.update(walls, subject.pivot(), shot.eye, by_hand, dt);
        let rotation = self.look.update(&subject, Shot { eye, ..shot }, boom.pitch - pitch, fov, dt);
        let camera = Camera { position: eye, rotation, fov, clearance: CLEARANCE, far: sim.level.settings.camera.far };
        let (camera, zoom) = self.show.update(walls, camera, preferences.motion, dt);
        let kick = self.kick.update(character.jet.dash().is_some(), preferences.motion, dt);
        Camera { fov: fov::widened(fov, [zoom, kick]), ..camera }
    }

    /// Metres by which a player or a script has moved the camera since the last frame. If that is a cut, the stages
    /// start afresh.
    fn travel_by_hand(&mut self, aim: Aim) -> f32 {
        let last = self.expected.replace(aim).filter(|last| {
            degrees_between(last.yaw, aim.yaw).abs().max((last.full_pitch() - aim.full_pitch()).abs()) < CUT
        });
        if last.is_none() {
            (self.obstacles, self.collision, self.look) = Default::default();
            self.fall.cut();
        }
        last.map_or(0.0, |last| last.boom().distance(aim.boom()))
    }
}

#[cfg(test)]
mod fixture;
