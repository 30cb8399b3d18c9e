//! What should be heard this frame.

use glam::{Quat, Vec3};

use crate::level::settings::Music;

/// A sound that plays once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    Step,
    Jump,
    /// `hardness` runs from 0 for a hop to 1 for a long fall.
    Land {
        hardness: f32,
    },
    Splash,
    Jet,
    Burst,
    /// `gathered` counts this one, so the first is 1.
    Spark {
        gathered: u32,
    },
    Checkpoint,
    Valve,
    Plate {
        pressed: bool,
    },
    /// A second has passed on a timed switch.
    Tick,
    Respawn,
    Goal,
    /// Spelled out, so that a kind of object can keep its sound in its own file.
    Tones(&'static [Tone]),
    MenuMove,
    MenuAccept,
    MenuBack,
}

/// A plucked sine wave that slides from one pitch to another.
#[derive(Debug, PartialEq)]
pub struct Tone {
    /// Seconds into the cue.
    pub start: f32,
    pub seconds: f32,
    pub from_hz: f32,
    pub to_hz: f32,
    /// Peak amplitude. A jump's is 0.16.
    pub gain: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StreamSound {
    /// The same for one stream from frame to frame.
    pub id: u64,
    /// The stream's nearest point to the listener.
    pub position: Vec3,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Soundscape {
    pub listener_position: Vec3,
    /// The listener faces -Z, with +X on the right, before this rotation.
    pub listener_rotation: Quat,
    /// The few running streams nearest to the listener.
    pub streams: Vec<StreamSound>,
    pub cues: Vec<Cue>,
    /// From 0 for dry to 1 inside a stream.
    pub muffle: f32,
    /// Loudness of the sea, from 0 to 1.
    pub sea: f32,
    /// Loudness of the wind, from 0 to 1.
    pub wind: f32,
    pub music: Option<Music>,
    /// How many layers the music has gained.
    pub music_layers: usize,
}
