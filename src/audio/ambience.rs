//! Loops of running water, sea and wind, each a pile of overlapping puffs of noise.

use fastrand::Rng;
use kira::sound::static_sound::StaticSoundData;

use super::synth::{Envelope, SampleBuffer, between};

// The lengths share no factor, so the loops drift against each other.
pub const STREAM_SECONDS: f32 = 7.0;
const SEA_SECONDS: f32 = 24.0;
const WIND_SECONDS: f32 = 19.0;

/// A bubble rings for a few dozen cycles, and its pitch rises as it nears the surface.
pub fn bubble(rng: &mut Rng) -> Vec<f32> {
    let hz = 350.0 * between(rng, 0.0, 2.4).exp2();
    Envelope::pluck(0.02 + 45.0 / hz).tone(hz, hz * between(rng, 1.3, 2.0))
}

/// `count` moments spread evenly through a loop.
fn moments(count: u16, seconds: f32) -> impl Iterator<Item = f32> {
    (0..count).map(move |index| f32::from(index) * seconds / f32::from(count))
}

pub fn stream() -> StaticSoundData {
    let (mut buffer, rng) = (SampleBuffer::default(), &mut Rng::with_seed(1));
    for at in moments(28, STREAM_SECONDS) {
        buffer.add(at, 0.1, &Envelope::swell(1.2, 0.4).noise(420.0, 520.0, 1.2, rng));
        buffer.add(at, 0.06, &Envelope::swell(1.2, 0.4).noise(1900.0, 1500.0, 1.2, rng));
    }
    for at in moments(420, STREAM_SECONDS) {
        buffer.add(at + between(rng, 0.0, 0.1), 0.02 + 0.08 * rng.f32().powi(3), &bubble(rng));
    }
    buffer.looped(STREAM_SECONDS)
}

pub fn sea() -> StaticSoundData {
    let (mut buffer, rng) = (SampleBuffer::default(), &mut Rng::with_seed(2));
    for (at, pan) in moments(16, SEA_SECONDS).zip([-0.7, 0.7].into_iter().cycle()) {
        buffer.add_panned(at, 0.05, pan, &Envelope::swell(6.0, 0.4).noise(170.0, 210.0, 1.4, rng));
    }
    // Each wave gathers, breaks, and drains away as foam.
    for (at, pan) in moments(4, SEA_SECONDS).zip([-0.5, 0.3, -0.2, 0.6]) {
        let (at, size) = (at + between(rng, 0.0, 1.5), between(rng, 0.7, 1.0));
        buffer.add_panned(at, 0.11 * size, pan, &Envelope::swell(5.0, 0.5).noise(220.0, 900.0, 1.4, rng));
        buffer.add_panned(at + 2.0, 0.05 * size, -pan, &Envelope::swell(6.0, 0.2).noise(1900.0, 800.0, 1.4, rng));
    }
    buffer.looped(SEA_SECONDS)
}

pub fn wind() -> StaticSoundData {
    let (mut buffer, rng) = (SampleBuffer::default(), &mut Rng::with_seed(3));
    for (at, pan) in moments(10, WIND_SECONDS).zip([-0.6, 0.6].into_iter().cycle()) {
        let (from_hz, to_hz) = (between(rng, 260.0, 620.0), between(rng, 260.0, 620.0));
        let gust = Envelope::swell(between(rng, 5.0, 8.0), 0.45);
        buffer.add_panned(at, between(rng, 0.04, 0.08), pan, &gust.noise(from_hz, to_hz, 0.7, rng));
        buffer.add_panned(at, between(rng, 0.0, 0.03), -pan, &gust.noise(from_hz * 1.8, to_hz * 1.8, 0.1, rng));
    }
    buffer.looped(WIND_SECONDS)
}
