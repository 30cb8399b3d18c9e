//! Turns a level's [`Music`] into a loop: an eight-bar tune, played three ways over its chords.
//! Each valve adds a layer, which is one verse long.

use std::collections::HashMap;

use fastrand::Rng;
use kira::sound::static_sound::StaticSoundData;

use super::synth::{
    BASS, BELL, Envelope, FLUTE, HARP, Instrument, KALIMBA, MARIMBA, MUSIC_BOX, PAD, SampleBuffer, between,
};
use crate::level::settings::{Mood, Music};

const VERSES: usize = 3;
pub const BARS_IN_A_VERSE: usize = 8;
pub const LAYERS: usize = 5;
/// Each echo of the tune: its delay in quavers, loudness and pan.
const ECHOES: [(f32, f32, f32); 3] = [(0.0, 1.0, 0.1), (3.0, 0.22, -0.7), (6.0, 0.07, 0.7)];

/// Notes are written one character to a quaver: `1` is the scale's root, `8` its octave, `9`, `a` and `b` go on up,
/// and a dot lets the last note ring.
struct Style {
    /// Semitones up from the key.
    scale: [u8; 7],
    /// The root of each bar's chord.
    chords: &'static str,
    tune: [&'static str; BARS_IN_A_VERSE],
    /// One bar of accompaniment, counted from the chord's root. Its length sets the metre.
    pattern: &'static str,
    /// One bar of the plucked bass, whose notes are also where the drum falls.
    groove: &'static str,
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
            groove: "1..15..5",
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
            groove: "1..5.8",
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
            groove: "1....15.",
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
            groove: "1...5.",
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
            groove: "1..1..58",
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
struct Voice<'a> {
    instrument: &'a Instrument,
    scale: [u8; 7],
    key: f32,
    ring_seconds: f32,
    notes: HashMap<i32, Vec<f32>>,
}

impl Voice<'_> {
    fn note(&mut self, step: i32) -> &[f32] {
        let semitones = (step.div_euclid(7) * 12 + i32::from(self.scale[step.rem_euclid(7) as usize])) as f32;
        self.notes.entry(step).or_insert_with(|| self.instrument.note(self.key + semitones, self.ring_seconds))
    }
}

impl Style {
    fn part<'a>(&self, music: Music, instrument: &'a Instrument, octave: f32, ring_seconds: f32) -> Voice<'a> {
        Voice { instrument, scale: self.scale, key: music.key + 12.0 * octave, ring_seconds, notes: HashMap::new() }
    }

    /// For each bar of a verse, its line of the tune and its chord's root.
    fn bars(&self) -> impl Iterator<Item = (usize, i32)> {
        // High roots drop an octave, so the chords stay close together.
        notes(self.chords).map(|(line, root)| (line, if root > 3 { root - 7 } else { root }))
    }
}

fn quaver_seconds(music: Music) -> f32 {
    30.0 / music.tempo
}

pub fn bar_seconds(music: Music) -> f32 {
    quaver_seconds(music) * style(music.mood).pattern.len() as f32
}

/// Octaves from the key to the deep bass, whose key note so lies between 46 and 92 Hz in any key.
fn bass_octave(music: Music) -> f32 {
    -2.0 - ((music.key + 6.0) / 12.0).floor()
}

fn drum() -> Vec<f32> {
    Envelope::pluck(0.32).tone(96.0, 34.0)
}

/// One verse of what the valve with this number adds: drums, a plucked bass, an arpeggio, a second voice, and bells.
pub fn compose_layer(music: Music, layer: usize) -> StaticSoundData {
    let (style, quaver_seconds, bar_seconds) = (style(music.mood), quaver_seconds(music), bar_seconds(music));
    let quavers = style.pattern.len();
    let mut part = match layer {
        0 | 1 => style.part(music, &HARP, bass_octave(music) + 1.0, 0.9),
        2 => style.part(music, &KALIMBA, 1.0, 0.5),
        3 => style.part(music, &FLUTE, 0.0, bar_seconds * 0.7),
        _ => style.part(music, &BELL, 2.0, 1.6),
    };
    let (mut buffer, rng) = (SampleBuffer::default(), &mut Rng::with_seed(4));
    for (bar, root) in style.bars() {
        let at = |quaver: f32| bar as f32 * bar_seconds + quaver * quaver_seconds;
        match layer {
            0 => {
                // The main loop has the drum's first beat.
                notes(style.groove).skip(1).for_each(|(quaver, _)| buffer.add(at(quaver as f32), 0.1, &drum()));
                for quaver in 0..quavers {
                    let shaker = Envelope::swell(0.09, 0.2).noise(3800.0, 3000.0, 0.5, rng);
                    buffer.add_panned(at(quaver as f32), if quaver % 2 == 1 { 0.04 } else { 0.02 }, 0.4, &shaker);
                }
            }
            1 => notes(style.groove)
                .for_each(|(quaver, step)| buffer.add(at(quaver as f32), 0.1, part.note(root + step))),
            2 => {
                for (semiquaver, step) in [0, 2, 4, 7, 9, 7, 4, 2].into_iter().cycle().take(2 * quavers).enumerate() {
                    let (gain, pan) = (between(rng, 0.02, 0.035), if semiquaver % 2 == 0 { -0.6 } else { 0.6 });
                    buffer.add_panned(at(semiquaver as f32 / 2.0), gain, pan, part.note(root + step));
                }
            }
            3 => {
                buffer.add_panned(at(0.0), 0.08, -0.3, part.note(root + 9));
                buffer.add_panned(at(quavers as f32 / 2.0), 0.07, -0.3, part.note(root + 7));
            }
            _ => {
                for (quaver, step) in [(0, 7), (1, 4), (2, 2), (3, 0)] {
                    buffer.add_panned(at(quaver as f32), 0.035, 0.5, part.note(root + step));
                }
            }
        }
    }
    buffer.looped(BARS_IN_A_VERSE as f32 * bar_seconds)
}

pub fn compose(music: Music) -> StaticSoundData {
    let (style, quaver_seconds, bar_seconds) = (style(music.mood), quaver_seconds(music), bar_seconds(music));
    let part = |instrument, octave: f32, ring_seconds: f32| style.part(music, instrument, octave, ring_seconds);
    let (mut lead, mut second_lead) = (part(&style.lead, 1.0, 2.2), part(&style.second_lead, 1.0, 2.2));
    let mut backing = part(&style.backing, 0.0, 1.6);
    let (mut pad, mut bass) = (part(&PAD, 0.0, bar_seconds * 1.4), part(&BASS, bass_octave(music), bar_seconds * 1.1));

    let (mut buffer, rng) = (SampleBuffer::default(), &mut Rng::with_seed(4));
    let bars = VERSES * BARS_IN_A_VERSE;
    for (bar, (line, root)) in (0..VERSES).flat_map(|_| style.bars()).enumerate() {
        let at = |quaver: f32| bar as f32 * bar_seconds + quaver * quaver_seconds;
        buffer.add(at(0.0), 0.075, bass.note(root));
        // The pulse: a pump that beats twice in a bar.
        buffer.add(at(0.0), 0.12, &drum());
        buffer.add(at(style.pattern.len() as f32 / 2.0), 0.06, &drum());
        for (step, pan) in [(0, -0.5), (2, 0.5), (4, 0.0)] {
            buffer.add_panned(at(0.0), 0.024, pan, pad.note(root + step));
        }
        for (quaver, step) in notes(style.pattern) {
            // Humanised: the timing and loudness vary a little.
            let start = at(quaver as f32) + between(rng, 0.0, 0.012);
            buffer.add_panned(start, between(rng, 0.04, 0.06), step as f32 * 0.1 - 0.5, backing.note(root + step));
        }
        // The middle verse only hints at the tune, to rest the ear.
        let (player, note_count) = match bar / BARS_IN_A_VERSE {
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
