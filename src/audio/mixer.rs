//! Follows the soundscape with kira's tracks.
//!
//! ```text
//! main (limiter) ┬ menus
//!                └ world (muffle) ┬ effects
//!                                 ├ music
//!                                 └ ambience: sea, wind, and a spatial track for each stream
//! ```

use std::collections::{HashMap, HashSet};
use std::mem::discriminant;
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use glam::{Quat, Vec3};
use kira::backend::Backend;
use kira::effect::filter::{FilterBuilder, FilterHandle};
use kira::effect::reverb::ReverbBuilder;
use kira::listener::ListenerHandle;
use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use kira::track::{MainTrackBuilder, SpatialTrackBuilder, SpatialTrackHandle, TrackBuilder, TrackHandle};
use kira::{AudioManager, AudioManagerSettings, Decibels, Easing, Mix, StartTime, Tween};

use super::limiter::Limiter;
use super::music_player::MusicPlayer;
use super::{Volumes, ambience, cues};
use crate::scene::sound::{Cue, Soundscape, StreamSound};

const DRY_CUTOFF_HZ: f64 = 16_000.0;
const MUFFLED_CUTOFF_HZ: f64 = 450.0;
/// A stream is at its loudest within the first distance and silent beyond the second.
const STREAM_METRES: (f32, f32) = (3.0, 50.0);
/// How many cues may ring at once on a track.
const VOICES: usize = 32;
const FRAMES_PER_BLOCK: usize = 128;

/// Smooths the steps between updates.
const SMOOTHING: Tween = tween(40, Easing::Linear);
const AMBIENCE_FADE: Tween = tween(300, Easing::Linear);
const STREAM_FADE_IN: Tween = tween(600, Easing::OutPowi(3));
const STREAM_FADE_OUT: Tween = tween(800, Easing::InPowi(2));

const fn tween(milliseconds: u64, easing: Easing) -> Tween {
    Tween { start_time: StartTime::Immediate, duration: Duration::from_millis(milliseconds), easing }
}

/// The floor is below kira's silence, which a tween that restarts each frame would otherwise never quite reach.
fn decibels(amplitude: f32) -> Decibels {
    Decibels((20.0 * amplitude.clamp(0.0, 1.0).log10()).max(-80.0))
}

/// Squared, so that the middle of a slider sounds about half as loud.
fn slider_volume(position: f32) -> Decibels {
    decibels(position * position)
}

pub struct Mixer<B: Backend> {
    pub manager: AudioManager<B>,
    pub music_player: MusicPlayer,
    listener: ListenerHandle,
    muffle: FilterHandle,
    menus: TrackHandle,
    effects: TrackHandle,
    music: TrackHandle,
    ambience: TrackHandle,
    sea: StaticSoundHandle,
    wind: StaticSoundHandle,
    water: StaticSoundData,
    streams: HashMap<u64, (SpatialTrackHandle, StaticSoundHandle)>,
    rng: Rng,
}

impl<B: Backend<Error = anyhow::Error>> Mixer<B> {
    pub fn new(backend_settings: B::Settings) -> Result<Self> {
        let mut manager = AudioManager::<B>::new(AudioManagerSettings {
            capacities: Default::default(),
            main_track_builder: MainTrackBuilder::new().with_built_effect(Box::new(Limiter::default())),
            internal_buffer_size: FRAMES_PER_BLOCK,
            backend_settings,
        })?;
        // Tracks are silent until the first update brings the player's volumes.
        let track = || TrackBuilder::new().volume(Decibels::SILENCE).sound_capacity(VOICES);
        let reverb = |feedback, mix| ReverbBuilder::new().feedback(feedback).damping(0.6).mix(Mix(mix));
        let mut world = TrackBuilder::new();
        let muffle = world.add_effect(FilterBuilder::new().cutoff(DRY_CUTOFF_HZ).resonance(0.3));
        // Kira keeps this track for as long as those under it.
        let mut world = manager.add_sub_track(world)?;
        let mut ambience = world.add_sub_track(track())?;
        Ok(Self {
            music_player: MusicPlayer::default(),
            listener: manager.add_listener(Vec3::ZERO, Quat::IDENTITY)?,
            muffle,
            menus: manager.add_sub_track(track())?,
            effects: world.add_sub_track(track().with_effect(reverb(0.7, 0.04)))?,
            music: world.add_sub_track(track().with_effect(reverb(0.86, 0.2)))?,
            sea: ambience.play(ambience::sea().volume(Decibels::SILENCE))?,
            wind: ambience.play(ambience::wind().volume(Decibels::SILENCE))?,
            water: ambience::stream().fade_in_tween(STREAM_FADE_IN),
            streams: HashMap::new(),
            rng: Rng::with_seed(5),
            ambience,
            manager,
        })
    }

    pub fn update(&mut self, soundscape: &Soundscape, volumes: Volumes) {
        self.manager.main_track().set_volume(slider_volume(volumes.master), SMOOTHING);
        self.menus.set_volume(slider_volume(volumes.effects), SMOOTHING);
        self.effects.set_volume(slider_volume(volumes.effects), SMOOTHING);
        self.music.set_volume(slider_volume(volumes.music), SMOOTHING);
        self.ambience.set_volume(slider_volume(volumes.ambience), SMOOTHING);

        self.sea.set_volume(decibels(soundscape.sea), AMBIENCE_FADE);
        self.wind.set_volume(decibels(soundscape.wind), AMBIENCE_FADE);
        let muffle = f64::from(soundscape.muffle.clamp(0.0, 1.0));
        self.muffle.set_cutoff(DRY_CUTOFF_HZ * (MUFFLED_CUTOFF_HZ / DRY_CUTOFF_HZ).powf(muffle), SMOOTHING);
        self.listener.set_position(soundscape.listener_position, SMOOTHING);
        self.listener.set_orientation(soundscape.listener_rotation, SMOOTHING);

        self.play_cues(soundscape);
        self.follow_streams(&soundscape.streams);
        self.music_player.update(soundscape.music, soundscape.music_layers, &mut self.manager, &mut self.music);
    }

    /// Plays the last cue of each kind: copies that start together would only be louder.
    fn play_cues(&mut self, soundscape: &Soundscape) {
        let music = soundscape.music.unwrap_or_default();
        let mut kinds = HashSet::new();
        let kind =
            |cue: &Cue| (discriminant(cue), if let Cue::Tones(tones) = cue { Some(tones.as_ptr()) } else { None });
        for &cue in soundscape.cues.iter().rev().filter(|cue| kinds.insert(kind(cue))) {
            let in_menu = matches!(cue, Cue::MenuMove | Cue::MenuAccept | Cue::MenuBack);
            let track = if in_menu { &mut self.menus } else { &mut self.effects };
            if track.num_sounds() < VOICES {
                _ = track.play(cues::render(cue, music, &mut self.rng));
            }
        }
    }

    fn follow_streams(&mut self, streams: &[StreamSound]) {
        for (_, (_, mut sound)) in self.streams.extract_if(|id, _| streams.iter().all(|stream| stream.id != *id)) {
            sound.stop(STREAM_FADE_OUT);
        }
        for stream in streams {
            if let Some((track, _)) = self.streams.get_mut(&stream.id) {
                track.set_position(stream.position, SMOOTHING);
            } else if let Some(voice) = self.start_stream(stream.position) {
                self.streams.insert(stream.id, voice);
            }
        }
    }

    /// Gives nothing if kira has no room for another track.
    fn start_stream(&mut self, position: Vec3) -> Option<(SpatialTrackHandle, StaticSoundHandle)> {
        let track = SpatialTrackBuilder::new().distances(STREAM_METRES).persist_until_sounds_finish(true);
        let mut track = self.ambience.add_spatial_sub_track(&self.listener, position, track).ok()?;
        // Each starts somewhere else in the loop, or two would sound like one between them.
        let start_seconds = self.rng.f64() * f64::from(ambience::STREAM_SECONDS);
        let sound = track.play(self.water.start_position(start_seconds)).ok()?;
        Some((track, sound))
    }
}
