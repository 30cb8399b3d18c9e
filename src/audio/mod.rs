//! Plays a [`Soundscape`]. Every sound is made by the code here, away from the game's thread.

mod ambience;
mod cues;
mod device;
mod limiter;
mod mixer;
mod music;
mod music_player;
mod synth;
#[cfg(test)]
mod tests;

use std::sync::mpsc::{self, SyncSender};
use std::thread;

use crate::scene::sound::Soundscape;

/// How many updates may wait for the sound thread. Any more are dropped, so the game never waits.
const QUEUED_UPDATES: usize = 64;

/// The player's volume sliders, each from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Volumes {
    pub master: f32,
    pub music: f32,
    /// Every cue, the menus' included.
    pub effects: f32,
    /// Streams, sea and wind.
    pub ambience: f32,
}

impl Default for Volumes {
    fn default() -> Self {
        Self { master: 1.0, music: 1.0, effects: 1.0, ambience: 1.0 }
    }
}

/// The game's end of the sound thread, which stops when this is dropped.
pub struct Audio {
    updates: SyncSender<(Soundscape, Volumes)>,
}

impl Audio {
    /// Returns at once. A missing sound device costs one line on stderr and nothing more.
    pub fn start() -> Self {
        let (updates, receiver) = mpsc::sync_channel(QUEUED_UPDATES);
        thread::spawn(move || device::run(&receiver));
        Self { updates }
    }

    /// Call this each frame. It never blocks.
    pub fn update(&mut self, soundscape: &Soundscape, volumes: Volumes) {
        _ = self.updates.try_send((soundscape.clone(), volumes));
    }
}
