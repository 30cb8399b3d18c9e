//! Turns a level's [`Music`] into a loop: an eight-bar tune, played three ways over its chords.

use std::collections::HashMap;

use fastrand::Rng;
use kira::sound::static_sound::StaticSoundData;

use super::synth::{BASS, BELL, FLUTE, HARP, Instrument, KALIMBA, MARIMBA, MUSIC_BOX, PAD, SampleBuffer, between};
use crate::level::settings::{Mood, Music};

const VERSES: usize = 3;
/// Each echo of the tune: its delay in quavers, loudness and pan.
const ECHOES: [(f32, f32, f32); 3] = [(0.0, 1.0, 0.1), (3.0, 0.22, -0.7), (6.0, 0.07, 0.7)];

/// Notes are written one character to a quaver: `1` is the scale's root, `8` its octave, `9`, `a` and `b` go on up,
/// and a dot lets the last note ring.
struct Style {
    /// Semitones up from the key.
    scale: [u8; 7],
    /// The root of each bar's chord.
    chords: &'static str,
    tune: [&'static str; 8],
    /// One bar of accompaniment, counted from the chord's root. Its length sets the metre.
    pattern: &'static str,
    lead: Instrument,
    /// Takes over the tune in the last verse.
    second_lead: Instrument,
    backing: Instrument,
}

fn style(mood: Mood) -> Style {
    match mood {
        // Major, at a stroll.
        Mood::Morning => Style {
            scale: [0, 2, 4, 5, 7, 9, 11],
            chords: "15641425",
            tune: ["3.5.8..5", "7.9.5...", "6.8.a..8", "9.8.6...", "3.5.8..5", "6.8.4..6", "4.3.2.6.", "5......."],
            pattern: "1.5.8.5.",
            lead: MUSIC_BOX,
            second_lead: FLUTE,
            backing: KALIMBA,
        },
        // Dorian, rippling in six-eight.
        Mood::Flowing => Style {
            scale: [0, 2, 3, 5, 7, 9, 10],
            chords: "14173451",
            tune: ["5..345", "6..4..", "5..321", "2..4..", "5..578", "8..6.4", "5.4.2.", "1....."],
            pattern: "135853",
            lead: KALIMBA,
            second_lead: MUSIC_BOX,
            backing: HARP,
        },
        // Lydian, with long gaps.
        Mood::Airy => Style {
            scale: [0, 2, 4, 6, 7, 9, 11],
            chords: "12126532",
            tune: ["5...7...", "6.....9.", "a...7.5.", "6.......", "8...a...", "9.....7.", "7...5.3.", "4...2..."],
            pattern: "..5..8.a",
            lead: FLUTE,
            second_lead: BELL,
            backing: MUSIC_BOX,
        },
        // A slow waltz in the minor.
        Mood::Nocturne => Style {
            scale: [0, 2, 3, 5, 7, 8, 10],
            chords: "16374165",
            tune: ["5...43", "3.1...", "5...78", "7.4...", "6...54", "5.3.1.", "3...1.", "2....."],
            pattern: "1.5.3.",
            lead: BELL,
            second_lead: HARP,
            backing: HARP,
        },
        // Mixolydian, climbing in threes, threes and twos.
        Mood::Rising => Style {
            scale: [0, 2, 4, 5, 7, 9, 10],
            chords: "17412477",
            tune: ["1..3..5.", "2..4..7.", "4..6..8.", "a..98...", "2..4..6.", "4..6..8.", "7..9..b.", "9...7..."],
            pattern: "15815858",
            lead: HARP,
            second_lead: BELL,
            backing: MARIMBA,
        },
    }
}

/// The semitones up from middle C of a step on the pentatonic scale that fits the music. Step 0 is the key note
/// nearest to middle C.
pub fn pentatonic(music: Music, step: u32) -> f32 {
    let has_minor_third = style(music.mood).scale[2] == 3;
    let scale = if has_minor_third { [0, 3, 5, 7, 10] } else { [0, 2, 4, 7, 9] };
    let key = (music.key + 6.0).rem_euclid(12.0) - 6.0;
    key + (step / 5 * 12 + scale[step as usize % 5]) as f32
}

/// Each written note's quaver, and its steps up from the root.
fn notes(written: &str) -> impl Iterator<Item = (usize, i32)> {
    written.chars().enumerate().filter_map(|(quaver, note)| Some((quaver, note.to_digit(16)? as i32 - 1)))
}

/// One instrument of the piece. It synthesises each note once and caches it.
struct Part<'a> {
    instrument: &'a Instrument,
    scale: [u8; 7],
    key: f32,
    ring_seconds: f32,
    notes: HashMap<i32, Vec<f32>>,
}

impl Part<'_> {
    fn note(&mut self, step: i32) -> &[f32] {
        let semitones = (step.div_euclid(7) * 12 + i32::from(self.scale[step.rem_euclid(7) as usize])) as f32;
        self.notes.entry(step).or_insert_with(|| self.instrument.note(self.key + semitones, self.ring_seconds))
    }
}

pub fn compose(music: Music) -> StaticSoundData {
    let style = style(music.mood);
    let quaver_seconds = 30.0 / music.tempo;
    let bar_seconds = quaver_seconds * style.pattern.len() as f32;
    let part = |instrument, octave: f32, ring_seconds| Part {
        instrument,
        scale: style.scale,
        key: music.key + 12.0 * octave,
        ring_seconds,
        notes: HashMap::new(),
    };
    let (mut lead, mut second_lead) = (part(&style.lead, 1.0, 2.2), part(&style.second_lead, 1.0, 2.2));
    let mut backing = part(&style.backing, 0.0, 1.6);
    let (mut pad, mut bass) = (part(&PAD, 0.0, bar_seconds * 1.4), part(&BASS, -1.0, bar_seconds * 1.1));

    let (mut buffer, rng) = (SampleBuffer::default(), &mut Rng::with_seed(4));
    let bars = VERSES * style.tune.len();
    let chords: Vec<_> = notes(style.chords).collect();
    for (bar, &(line, root)) in chords.iter().cycle().take(bars).enumerate() {
        let at = |quaver: f32| bar as f32 * bar_seconds + quaver * quaver_seconds;
        // High roots drop an octave, so the chords stay close together.
        let root = if root > 3 { root - 7 } else { root };
        buffer.add(at(0.0), 0.055, bass.note(root));
        for (step, pan) in [(0, -0.5), (2, 0.5), (4, 0.0)] {
            buffer.add_panned(at(0.0), 0.024, pan, pad.note(root + step));
        }
        for (quaver, step) in notes(style.pattern) {
            // Humanised: the timing and loudness vary a little.
            let start = at(quaver as f32) + between(rng, 0.0, 0.012);
            buffer.add_panned(start, between(rng, 0.04, 0.06), step as f32 * 0.1 - 0.5, backing.note(root + step));
        }
        // The middle verse only hints at the tune, to rest the ear.
        let (player, note_count) = match bar / style.tune.len() {
            0 => (&mut lead, usize::MAX),
            1 => (&mut lead, 1),
            _ => (&mut second_lead, usize::MAX),
        };
        for (quaver, step) in notes(style.tune[line]).take(note_count) {
            let gain = if quaver == 0 { 0.125 } else { between(rng, 0.085, 0.11) };
            for (delay, share, pan) in ECHOES {
                buffer.add_panned(at(quaver as f32 + delay), gain * share, pan, player.note(step));
            }
        }
    }
    buffer.looped(bars as f32 * bar_seconds)
}
