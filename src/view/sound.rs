//! What is heard: a cue for each event, and the streams, sea and wind around the robot.

use glam::Vec3;
use hecs::Entity;
use rapier3d::prelude::ColliderHandle;

use super::View;
use crate::level::kinds::SwitchKind;
use crate::scene::sound::{Cue, Soundscape, StreamSound};
use crate::sim::character::TUNING;
use crate::sim::objects::switch::Switch;
use crate::sim::objects::water::Stream;
use crate::sim::{Sim, TICK_RATE};

const STREAMS_HEARD: usize = 4;
/// Metres above the sea at which it has given way to the wind.
const WINDY_HEIGHT: f32 = 50.0;

/// A tick for each second that passes on a timed switch.
pub fn countdown(sim: &Sim) -> Option<Cue> {
    let is_due = |switch: &Switch| {
        let is_counting = switch.is_on && switch.duration.is_some_and(|duration| switch.ticks_left < duration);
        is_counting && switch.ticks_left.is_multiple_of(TICK_RATE)
    };
    sim.world.query::<&Switch>().iter().any(is_due).then_some(Cue::Tick)
}

/// A timed one does not count, or the music would come and go.
fn is_open_valve(switch: &Switch) -> bool {
    switch.kind == SwitchKind::Valve && switch.is_on && switch.duration.is_none()
}

impl View {
    pub fn soundscape(&self, sim: &Sim) -> Soundscape {
        // Ears between the two: the camera's alone would miss a stream that the robot stands beside.
        let ears = (self.player_pose(sim).translation + Vec3::Y * TUNING.height).lerp(self.camera.position, 0.3);
        let mut streams: Vec<StreamSound> = Vec::new();
        for (entity, _, &collider) in &mut sim.world.query::<(Entity, &Stream, &ColliderHandle)>() {
            let collider = &sim.physics.colliders[collider];
            if collider.is_enabled() {
                let position = collider.shape().project_point(collider.position(), ears, true).point;
                streams.push(StreamSound { id: entity.to_bits().get(), position });
            }
        }
        streams.sort_by(|a, b| a.position.distance_squared(ears).total_cmp(&b.position.distance_squared(ears)));
        streams.truncate(STREAMS_HEARD);

        let settings = &sim.level.settings;
        let altitude = settings.sea.as_ref().map(|sea| ((ears.y - sea.height) / WINDY_HEIGHT).clamp(0.0, 1.0));
        Soundscape {
            listener_position: ears,
            listener_rotation: self.camera.rotation,
            streams,
            cues: self.cues.clone(),
            muffle: self.distortion(sim),
            sea: altitude.map_or(0.0, |altitude| 1.0 - 0.8 * altitude),
            wind: altitude.map_or(0.0, |altitude| 0.2 + 0.8 * altitude),
            music: settings.music,
            music_layers: sim.world.query::<&Switch>().iter().filter(|switch| is_open_valve(switch)).count(),
        }
    }
}
