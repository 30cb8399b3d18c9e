//! The sounds that play once. Those with a pitch are in the music's key.

use fastrand::Rng;
use kira::sound::static_sound::StaticSoundData;

use super::ambience::bubble;
use super::music::pentatonic;
use super::synth::{BELL, Envelope, HARP, Instrument, KALIMBA, MARIMBA, MUSIC_BOX, PAD, SampleBuffer, between};
use crate::level::settings::Music;
use crate::scene::sound::Cue;

/// Sparks climb three octaves. Any more go round the top octave, as higher would be shrill.
fn spark_step(gathered: u32) -> u32 {
    let step = gathered.saturating_sub(1);
    if step < 15 { step } else { 10 + step % 5 }
}

pub fn render(cue: Cue, music: Music, rng: &mut Rng) -> StaticSoundData {
    let mut buffer = SampleBuffer::default();
    let pluck = Envelope::pluck;
    // Plays steps of the pentatonic scale one after another.
    let mut run = |instrument: &Instrument, steps: &[u32], gap_seconds: f32, ring_seconds: f32, gain: f32| {
        for (index, &step) in steps.iter().enumerate() {
            buffer.add(index as f32 * gap_seconds, gain, &instrument.note(pentatonic(music, step), ring_seconds));
        }
    };
    match cue {
        Cue::Step => {
            let (pitch, gain) = (between(rng, 0.88, 1.14), between(rng, 0.75, 1.0));
            buffer.add(0.0, 0.11 * gain, &pluck(0.09).tone(210.0 * pitch, 120.0 * pitch));
            buffer.add(0.0, 0.07 * gain, &pluck(0.06).noise(1300.0 * pitch, 800.0, 0.8, rng));
            buffer.add(0.004, 0.015 * gain, &pluck(0.07).tone(940.0 * pitch, 930.0 * pitch));
        }
        Cue::Jump => {
            let pitch = between(rng, 0.96, 1.04);
            buffer.add(0.0, 0.16, &Envelope::swell(0.2, 0.1).tone(240.0 * pitch, 640.0 * pitch));
            buffer.add(0.0, 0.05, &Envelope::swell(0.22, 0.2).noise(700.0, 1800.0, 0.8, rng));
        }
        Cue::Land { hardness } => {
            let gain = 0.16 + 0.22 * hardness;
            buffer.add(0.0, gain, &pluck(0.16 + 0.16 * hardness).tone(170.0, 55.0));
            buffer.add(0.0, gain * 0.5, &pluck(0.12 + 0.16 * hardness).noise(900.0, 300.0, 1.2, rng));
            buffer.add(0.03, 0.04 * hardness, &pluck(0.2).tone(620.0, 590.0));
        }
        Cue::Splash => {
            buffer.add(0.0, 0.16, &pluck(0.22).tone(260.0, 90.0));
            buffer.add(0.0, 0.22, &Envelope::swell(0.6, 0.04).noise(2000.0, 600.0, 1.2, rng));
            for _ in 0..14 {
                buffer.add_panned(between(rng, 0.05, 0.55), 0.06, between(rng, -0.6, 0.6), &bubble(rng));
            }
        }
        Cue::Jet => {
            // The valve knocks open during the pause, and then the water rushes out.
            buffer.add(0.0, 0.14, &pluck(0.05).noise(2200.0, 1500.0, 0.3, rng));
            buffer.add(0.04, 0.22, &pluck(0.22).tone(190.0, 60.0));
            buffer.add(0.04, 0.26, &Envelope::swell(0.42, 0.08).noise(3000.0, 700.0, 1.0, rng));
        }
        Cue::Burst => {
            buffer.add(0.0, 0.28, &pluck(0.35).tone(130.0, 40.0));
            buffer.add(0.0, 0.22, &pluck(0.4).noise(1800.0, 300.0, 1.3, rng));
            for _ in 0..10 {
                let hz = between(rng, 700.0, 2400.0);
                let shard = pluck(0.07).noise(hz, hz, 0.2, rng);
                buffer.add_panned(between(rng, 0.05, 0.7), 0.09, between(rng, -0.7, 0.7), &shard);
            }
        }
        Cue::Spark { gathered } => {
            let step = spark_step(gathered);
            // High notes sound louder.
            let gain = 0.3 - 0.009 * step as f32;
            run(&MUSIC_BOX, &[step], 0.0, 1.3, gain);
            buffer.add(0.07, gain * 0.25, &BELL.note(pentatonic(music, step + 5), 0.6));
        }
        Cue::Checkpoint => run(&BELL, &[3, 5, 8], 0.11, 1.2, 0.17),
        Cue::Valve => {
            // The wheel ratchets round and knocks home, then water rushes in.
            for notch in [0.0, 1.0, 2.0, 3.0, 4.0] {
                let hz = 900.0 + 110.0 * notch;
                buffer.add(0.075 * notch, 0.2, &pluck(0.06).noise(hz, hz, 0.25, rng));
            }
            buffer.add(0.4, 0.24, &pluck(0.3).tone(160.0, 90.0));
            buffer.add(0.35, 0.09, &Envelope::swell(1.0, 0.25).noise(500.0, 1600.0, 1.0, rng));
        }
        Cue::Plate { pressed } => {
            run(&MARIMBA, if pressed { &[0, 3] } else { &[3, 0] }, 0.08, 0.6, 0.17);
            buffer.add(0.0, 0.16, &pluck(0.12).noise(450.0, 220.0, 0.8, rng));
        }
        Cue::Tick => run(&MARIMBA, &[8], 0.0, 0.16, 0.17),
        Cue::Respawn => {
            run(&HARP, &[0, 3, 5, 7], 0.07, 0.9, 0.13);
            buffer.add(0.0, 0.06, &Envelope::swell(0.6, 0.4).noise(400.0, 1700.0, 0.5, rng));
        }
        Cue::Goal => {
            run(&PAD, &[0, 3, 5], 0.0, 3.0, 0.09);
            run(&MUSIC_BOX, &[0, 3, 5, 7, 8, 10], 0.12, 2.2, 0.2);
        }
        Cue::Tones(tones) => {
            for tone in tones {
                buffer.add(tone.start, tone.gain, &pluck(tone.seconds).tone(tone.from_hz, tone.to_hz));
            }
        }
        Cue::MenuMove => run(&MARIMBA, &[5], 0.0, 0.2, 0.12),
        Cue::MenuAccept => run(&KALIMBA, &[5, 8], 0.07, 0.45, 0.15),
        Cue::MenuBack => run(&KALIMBA, &[3, 0], 0.07, 0.4, 0.15),
    }
    buffer.once()
}
