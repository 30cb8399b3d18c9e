//! The parts that every sound is built from. Each one starts and ends at zero, so no sum of them can click.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::FloatExt;
use kira::sound::static_sound::StaticSoundData;
use kira::{Frame, Panning};

/// Samples a second. Nothing here is bright enough to need more.
pub const RATE: f32 = 32_000.0;
const MIDDLE_C_HZ: f32 = 261.626;
/// Overtones above this are left out as shrill.
const HIGHEST_HZ: f32 = 7_000.0;

/// The frequency of a note, given in semitones up from middle C.
fn hertz(semitones: f32) -> f32 {
    MIDDLE_C_HZ * (semitones / 12.0).exp2()
}

pub fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

/// How loudness rises and falls.
#[derive(Clone, Copy)]
pub struct Envelope {
    seconds: f32,
    attack_seconds: f32,
    decay_power: i32,
}

impl Envelope {
    pub fn pluck(seconds: f32) -> Self {
        Self { seconds, attack_seconds: 0.005, decay_power: 4 }
    }

    /// `rise` is the share of its length that it takes to peak.
    pub fn swell(seconds: f32, rise: f32) -> Self {
        Self { seconds, attack_seconds: seconds * rise, decay_power: 2 }
    }

    fn length(self) -> usize {
        (self.seconds * RATE) as usize
    }

    fn shape(self, wave: impl Iterator<Item = f32>) -> Vec<f32> {
        let shaped = wave.take(self.length()).enumerate().map(|(index, sample)| {
            let time = index as f32 / RATE;
            let fall = ((self.seconds - time) / (self.seconds - self.attack_seconds)).min(1.0);
            sample * time.smoothstep(0.0, self.attack_seconds) * fall.powi(self.decay_power)
        });
        shaped.collect()
    }

    /// A frequency for each sample, moving evenly in pitch.
    fn sweep(self, from_hz: f32, to_hz: f32) -> impl Iterator<Item = f32> {
        let ratio = f64::from(to_hz / from_hz).powf(1.0 / self.length() as f64);
        std::iter::successors(Some(f64::from(from_hz)), move |hz| Some(hz * ratio)).map(|hz| hz as f32)
    }

    /// A sine wave that slides from one frequency to another.
    pub fn tone(self, from_hz: f32, to_hz: f32) -> Vec<f32> {
        let mut turns = 0.0_f32;
        self.shape(self.sweep(from_hz, to_hz).map(|hz| {
            turns = (turns + hz / RATE).fract();
            (turns * TAU).sin()
        }))
    }

    /// A band of noise that slides likewise and peaks near 1. `width` runs from 0.1 for a whistle to 1.5 for a rush.
    pub fn noise(self, from_hz: f32, to_hz: f32, width: f32, rng: &mut Rng) -> Vec<f32> {
        // Two state-variable band-pass filters in a row; one alone leaves a hiss.
        let mut filters = [(0.0, 0.0); 2];
        self.shape(self.sweep(from_hz, to_hz).map(|hz| {
            let step = TAU * hz / RATE;
            let mut sample = between(rng, -1.0, 1.0) / (step * width).sqrt();
            for (low, band) in &mut filters {
                *low += step * *band;
                *band += step * (sample - *low - width * *band);
                sample = *band * width;
            }
            sample
        }))
    }
}

pub struct Instrument {
    /// The share of a note that it takes to swell, or none if it is struck.
    rise: Option<f32>,
    /// Each overtone's frequency, loudness and length, as shares of the note's.
    overtones: &'static [(f32, f32, f32)],
}

pub const MUSIC_BOX: Instrument =
    Instrument { rise: None, overtones: &[(1.0, 0.75, 1.0), (2.0, 0.14, 0.6), (4.0, 0.07, 0.3), (6.27, 0.04, 0.1)] };
pub const KALIMBA: Instrument =
    Instrument { rise: None, overtones: &[(1.0, 0.85, 0.8), (3.0, 0.05, 0.25), (5.9, 0.1, 0.06)] };
pub const MARIMBA: Instrument = Instrument { rise: None, overtones: &[(1.0, 0.85, 0.5), (4.0, 0.18, 0.12)] };
pub const HARP: Instrument =
    Instrument { rise: None, overtones: &[(1.0, 0.6, 1.0), (2.0, 0.26, 0.7), (3.0, 0.1, 0.45), (4.0, 0.04, 0.3)] };
pub const BELL: Instrument =
    Instrument { rise: None, overtones: &[(1.0, 0.6, 1.4), (1.003, 0.2, 1.4), (2.0, 0.14, 0.9), (3.01, 0.06, 0.5)] };
pub const FLUTE: Instrument =
    Instrument { rise: Some(0.1), overtones: &[(1.0, 0.5, 0.9), (2.0, 0.1, 0.8), (3.0, 0.03, 0.6)] };
/// Its overtones carry the note on small speakers.
pub const BASS: Instrument =
    Instrument { rise: Some(0.02), overtones: &[(1.0, 0.8, 1.0), (2.0, 0.4, 0.9), (4.0, 0.08, 0.6)] };
/// Its overtones come in slightly mistuned pairs, which beat slowly like a choir.
pub const PAD: Instrument = Instrument {
    rise: Some(0.35),
    overtones: &[(0.999, 0.5, 1.0), (1.002, 0.25, 1.0), (1.997, 0.08, 1.0), (2.002, 0.12, 1.0), (3.0, 0.04, 0.9)],
};

impl Instrument {
    pub fn note(&self, semitones: f32, seconds: f32) -> Vec<f32> {
        let mut note = Vec::new();
        for &(ratio, gain, share) in self.overtones {
            let (hz, seconds) = (hertz(semitones) * ratio, seconds * share);
            if hz < HIGHEST_HZ {
                let envelope = self.rise.map_or(Envelope::pluck(seconds), |rise| Envelope::swell(seconds, rise));
                let overtone = envelope.tone(hz, hz);
                note.resize(note.len().max(overtone.len()), 0.0);
                note.iter_mut().zip(overtone).for_each(|(sum, sample)| *sum += sample * gain);
            }
        }
        note
    }
}

/// Stereo samples, which grow as sounds are mixed in.
#[derive(Default)]
pub struct SampleBuffer(Vec<Frame>);

impl SampleBuffer {
    pub fn add(&mut self, at_seconds: f32, gain: f32, samples: &[f32]) {
        self.add_panned(at_seconds, gain, 0.0, samples);
    }

    /// `pan` runs from -1 for left to 1 for right.
    pub fn add_panned(&mut self, at_seconds: f32, gain: f32, pan: f32, samples: &[f32]) {
        let start = (at_seconds * RATE) as usize;
        let gains = Frame::from_mono(gain).panned(Panning(pan));
        self.0.resize(self.0.len().max(start + samples.len()), Frame::ZERO);
        for (frame, sample) in self.0[start..].iter_mut().zip(samples) {
            frame.left += gains.left * sample;
            frame.right += gains.right * sample;
        }
    }

    pub fn once(self) -> StaticSoundData {
        StaticSoundData { sample_rate: RATE as u32, frames: self.0.into(), settings: Default::default(), slice: None }
    }

    /// Whatever rings on past the end is laid over the start, so the loop has no seam.
    pub fn looped(mut self, seconds: f32) -> StaticSoundData {
        let length = (seconds * RATE) as usize;
        self.0.resize(self.0.len().max(length), Frame::ZERO);
        for (index, frame) in self.0.split_off(length).into_iter().enumerate() {
            self.0[index % length] += frame;
        }
        self.once().loop_region(..)
    }
}
