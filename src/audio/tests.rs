//! Listens to the samples that a sound card would get.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use kira::Frame;
use kira::backend::{Backend, Renderer};

use super::mixer::Mixer;
use super::*;
use crate::level::settings::{Mood, Music};
use crate::scene::sound::{Cue, StreamSound};

const CARD_RATE: usize = 48_000;
const MOODS: [Mood; 5] = [Mood::Morning, Mood::Flowing, Mood::Airy, Mood::Nocturne, Mood::Rising];
const CUES: [Cue; 17] = [
    Cue::Jet,
    Cue::Burst,
    Cue::Step,
    Cue::Jump,
    Cue::Land { hardness: 1.0 },
    Cue::Splash,
    Cue::Spark { gathered: u32::MAX },
    Cue::Checkpoint,
    Cue::Valve,
    Cue::Plate { pressed: true },
    Cue::Plate { pressed: false },
    Cue::Tick,
    Cue::Respawn,
    Cue::Goal,
    Cue::MenuMove,
    Cue::MenuAccept,
    Cue::MenuBack,
];

struct Recorder(Option<Renderer>);

impl Backend for Recorder {
    type Settings = ();
    type Error = anyhow::Error;

    fn setup((): (), _: usize) -> anyhow::Result<(Self, u32)> {
        Ok((Self(None), CARD_RATE as u32))
    }

    fn start(&mut self, renderer: Renderer) -> anyhow::Result<()> {
        self.0 = Some(renderer);
        Ok(())
    }
}

struct Studio {
    mixer: Mixer<Recorder>,
    scape: Soundscape,
    volumes: Volumes,
}

impl Studio {
    fn new(scape: Soundscape) -> Self {
        let mut studio = Self { mixer: Mixer::new(()).unwrap(), scape, volumes: Volumes::default() };
        studio.record(1.0);
        studio
    }

    /// Runs at 60 frames a second. Cues are sent in the first frame only.
    fn record(&mut self, seconds: f32) -> Vec<Frame> {
        let mut frames = Vec::new();
        for _ in 0..(seconds * 60.0).round() as usize {
            self.mixer.update(&self.scape, self.volumes);
            self.scape.cues.clear();
            let began = std::time::Instant::now();
            while self.mixer.music_player.missing(self.scape.music, self.scape.music_layers).is_some() {
                assert!(began.elapsed().as_secs() < 120, "the music never started");
                thread::sleep(std::time::Duration::from_millis(1));
                self.mixer.update(&self.scape, self.volumes);
            }
            let renderer = self.mixer.manager.backend_mut().0.as_mut().unwrap();
            let mut samples = [0.0; 2 * CARD_RATE / 60];
            renderer.on_start_processing();
            renderer.process(&mut samples, 2);
            assert!(samples.iter().all(|sample| sample.is_finite()));
            frames.extend(samples.chunks(2).map(|pair| Frame::new(pair[0], pair[1])));
        }
        frames
    }

    fn play(&mut self, cue: Cue, seconds: f32) -> Vec<Frame> {
        self.scape.cues.push(cue);
        self.record(seconds)
    }

    /// Lets a change take hold, then records.
    fn settled(&mut self) -> Vec<Frame> {
        self.record(1.0);
        self.record(1.0)
    }
}

fn brisk(mood: Mood) -> Music {
    Music { mood, key: 0.0, tempo: 140.0 }
}

fn stream_at(position: Vec3) -> Soundscape {
    Soundscape { streams: vec![StreamSound { id: 7, position }], ..Default::default() }
}

fn everything() -> Soundscape {
    let streams = (0..6).map(|id| StreamSound { id, position: Vec3::X }).collect();
    Soundscape { streams, sea: 1.0, wind: 1.0, music: Some(brisk(Mood::Flowing)), ..Default::default() }
}

fn peak(frames: &[Frame]) -> f32 {
    frames.iter().map(|frame| frame.left.abs().max(frame.right.abs())).fold(0.0, f32::max)
}

fn rms(samples: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = samples.len() as f32;
    (samples.map(|sample| sample * sample).sum::<f32>() / count).sqrt()
}

fn loudness(frames: &[Frame]) -> f32 {
    rms(frames.iter().map(|frame| frame.as_mono().left))
}

fn right_over_left(frames: &[Frame]) -> f32 {
    rms(frames.iter().map(|frame| frame.right)) / rms(frames.iter().map(|frame| frame.left))
}

/// The second difference, which weighs each frequency by its square and so shows up treble and clicks.
fn treble(frames: &[Frame]) -> impl ExactSizeIterator<Item = f32> {
    frames.windows(3).map(|three| (three[0] - three[1] * 2.0 + three[2]).as_mono().left.abs())
}

/// How strongly the note that many semitones above middle C sounds.
fn strength(frames: &[Frame], rate: f32, semitones: i32) -> f32 {
    let hz = 440.0 * ((semitones - 9) as f32 / 12.0).exp2();
    let turned = |(index, frame): (usize, &Frame)| glam::Vec2::from_angle(TAU * hz * index as f32 / rate) * frame.left;
    frames.iter().enumerate().map(turned).sum::<glam::Vec2>().length()
}

#[test]
fn each_cue_is_heard_well_below_the_limiter() {
    let mut studio = Studio::new(Soundscape::default());
    for cue in CUES {
        assert!(peak(&studio.record(0.1)) < 0.02, "something still rings before {cue:?}");
        let peak = peak(&studio.play(cue, if cue == Cue::Goal { 3.0 } else { 1.5 }));
        assert!((0.05..0.7).contains(&peak), "{cue:?} peaks at {peak}");
    }
}

#[test]
fn cues_start_and_end_at_rest() {
    for cue in CUES {
        let frames = cues::render(cue, Music::default(), &mut fastrand::Rng::with_seed(0)).frames;
        assert!(peak(&[frames[0], frames[1], frames[frames.len() - 1]]) < 1e-3, "{cue:?}");
    }
}

#[test]
fn no_two_steps_are_the_same() {
    let rng = &mut fastrand::Rng::with_seed(0);
    let [first, second] = [(); 2].map(|()| cues::render(Cue::Step, Music::default(), rng).frames);
    assert!(first != second);
}

#[test]
fn everything_with_500_cues_a_frame_does_not_clip() {
    let mut studio = Studio::new(everything());
    let mut frames = Vec::new();
    for _ in 0..30 {
        studio.scape.cues = CUES.into_iter().cycle().take(500).collect();
        frames.extend(studio.record(1.0 / 60.0));
    }
    frames.extend(studio.record(1.0));
    // Kira cuts samples off at 1, so reaching 1 is clipping.
    assert!((0.5..0.95).contains(&peak(&frames)), "peak {}", peak(&frames));
}

#[test]
fn loops_have_no_click_or_gap_at_the_seam() {
    let music = MOODS.map(|mood| music::compose(brisk(mood)));
    for (index, sound) in [ambience::stream(), ambience::sea(), ambience::wind()].iter().chain(&music).enumerate() {
        assert!(sound.settings.loop_region.is_some());
        let (frames, side) = (&sound.frames, 800);
        let around = [&frames[frames.len() - side..], &frames[..side]].concat();
        let sharpest = |frames| treble(frames).fold(0.0, f32::max);
        let nearby = sharpest(&around[..side]).max(sharpest(&around[side..]));
        assert!(sharpest(&around[side - 2..side + 2]) <= nearby, "loop {index} clicks");
        assert!(loudness(&around[side - 100..side + 100]) > 0.1 * loudness(frames), "loop {index} has a gap");
        assert!(peak(frames) < 0.6, "loop {index} is too loud");
    }
}

#[test]
fn a_stream_is_heard_on_its_side_as_the_listener_turns_and_moves() {
    let mut studio = Studio::new(stream_at(Vec3::X * 5.0));
    assert!(right_over_left(&studio.settled()) > 2.0);
    studio.scape.listener_rotation = Quat::from_rotation_y(PI);
    assert!(right_over_left(&studio.settled()) < 0.5);
    // A quarter turn to the right faces +X, with +Z on the right.
    studio.scape.listener_rotation = Quat::from_rotation_y(-PI / 2.0);
    assert!((right_over_left(&studio.settled()) - 1.0).abs() < 0.05);
    studio.scape.listener_position = Vec3::new(5.0, 0.0, -5.0);
    assert!(right_over_left(&studio.settled()) > 2.0);
}

#[test]
fn a_stream_is_quieter_far_away() {
    let mut studio = Studio::new(stream_at(Vec3::NEG_Z * 3.0));
    let near = loudness(&studio.settled());
    studio.scape.streams[0].position = Vec3::NEG_Z * 20.0;
    let far = loudness(&studio.settled());
    assert!(far > 0.0 && far < near / 5.0, "{far} against {near}");
}

#[test]
fn a_stream_fades_in_and_out() {
    let mut studio = Studio::new(Soundscape::default());
    studio.scape = stream_at(Vec3::NEG_Z);
    let (start, full) = (loudness(&studio.record(0.05)), loudness(&studio.settled()));
    assert!(start < full / 10.0);
    studio.scape.streams.clear();
    assert!(loudness(&studio.record(0.2)) > full / 2.0);
    assert!(peak(&studio.settled()) < 1e-6);
}

#[test]
fn muffle_cuts_the_highs_and_keeps_the_lows() {
    let [dry, wet] = [0.0, 1.0].map(|muffle| Studio::new(Soundscape { muffle, ..stream_at(Vec3::NEG_Z) }).record(1.0));
    assert!(rms(treble(&wet)) < rms(treble(&dry)) / 10.0);
    assert!(loudness(&wet) > loudness(&dry) / 3.0);
}

#[test]
fn menus_are_not_muffled() {
    let accept = |muffle| Studio::new(Soundscape { muffle, ..Default::default() }).play(Cue::MenuAccept, 0.3);
    let (dry, wet) = (accept(0.0), accept(1.0));
    assert!(peak(&dry) > 0.05 && dry == wet);
}

#[test]
fn sparks_climb_the_pentatonic_scale_of_the_music() {
    let mut studio = Studio::new(Soundscape::default());
    studio.volumes.music = 0.0;
    let d_major = [2, 4, 6, 9, 11, 14, 16, 18, 21, 23, 26, 28, 30, 33, 35];
    let a_minor = [-3, 0, 2, 4, 7, 9];
    for (mood, key, scale) in [(Mood::Morning, 2.0, &d_major[..]), (Mood::Nocturne, 9.0, &a_minor)] {
        studio.scape.music = Some(Music { key, ..brisk(mood) });
        for (gathered, &expected) in (1..).zip(scale) {
            let frames = studio.play(Cue::Spark { gathered }, 0.8);
            let heard = |note: &i32| strength(&frames[..CARD_RATE / 10], CARD_RATE as f32, *note);
            assert_eq!((-12..48).max_by(|a, b| heard(a).total_cmp(&heard(b))), Some(expected), "spark {gathered}");
        }
    }
}

#[test]
fn each_mood_has_its_own_mode() {
    // Whether the third, fourth, sixth and seventh are the higher of their two forms tells the modes apart.
    let modes = [
        [true, false, true, true],    // major
        [false, false, true, false],  // dorian
        [true, true, true, true],     // lydian
        [false, false, false, false], // minor
        [true, false, true, false],   // mixolydian
    ];
    for (mood, mode) in MOODS.into_iter().zip(modes) {
        let frames = music::compose(brisk(mood)).frames;
        let verse = &frames[..frames.len() / 3];
        let power = |note| verse.chunks_exact(8000).map(|part| strength(part, synth::RATE, note).powi(2)).sum::<f32>();
        let in_two_octaves = |note| power(note) + power(note + 12);
        assert_eq!([3, 5, 8, 10].map(|note| in_two_octaves(note + 1) > in_two_octaves(note)), mode, "{mood:?}");
    }
}

#[test]
fn the_music_has_a_bass_under_90_hz_in_any_key() {
    for key in [-12, 0, 5, 12] {
        let frames = music::compose(Music { key: key as f32, ..brisk(Mood::Morning) }).frames;
        // Between the first two drum beats. 18.5 semitones under middle C is 90 Hz.
        let heard = |note: &i32| strength(&frames[11_000..26_000], synth::RATE, *note);
        let loudest = (-36..-6).max_by(|a, b| heard(a).total_cmp(&heard(b))).unwrap();
        assert!(loudest < -18 && (loudest - key) % 12 == 0, "{loudest} in the key of {key}");
    }
}

#[test]
fn each_layer_comes_in_on_a_bar_line_in_time_with_the_tune_and_leaves_again() {
    let music = Some(brisk(Mood::Flowing));
    let bar = (music::bar_seconds(brisk(Mood::Flowing)) * CARD_RATE as f32) as usize;
    let [mut plain, mut built] = [(); 2].map(|()| Studio::new(Soundscape { music, ..Default::default() }));
    let mut added = |layers: usize, seconds: f32| -> Vec<Frame> {
        built.scape.music_layers = layers;
        built.record(seconds).into_iter().zip(plain.record(seconds)).map(|(with, without)| with - without).collect()
    };
    // A second has been played already.
    let first = added(1, 2.0);
    let entry = CARD_RATE + first.iter().position(|frame| frame.left.abs() > 1e-4).unwrap();
    assert!(entry.abs_diff(bar) < CARD_RATE / 50, "{entry} against {bar}");
    let levels: Vec<f32> =
        (1..=music::LAYERS).map(|layers| loudness(&added(layers, 3.0)[3 * CARD_RATE - bar..])).collect();
    assert!(levels.windows(2).all(|pair| pair[1] > pair[0] * 1.02), "{levels:?}");
    assert!(loudness(&added(0, 5.0)[4 * CARD_RATE..]) < levels[0] / 20.0);
}

#[test]
fn music_crossfades_and_stops() {
    let mut studio = Studio::new(Soundscape { music: Some(brisk(Mood::Morning)), ..Default::default() });
    let before = loudness(&studio.settled());
    studio.scape.music = Some(brisk(Mood::Nocturne));
    for part in studio.record(3.0).chunks(CARD_RATE / 2) {
        assert!((0.3..2.0).contains(&(loudness(part) / before)));
    }
    studio.scape.music = None;
    studio.record(4.0);
    assert!(loudness(&studio.settled()) < before / 100.0);
}

#[test]
fn volume_zero_is_silent() {
    let mut studio = Studio::new(everything());
    let none = Volumes { master: 1.0, music: 0.0, effects: 0.0, ambience: 0.0 };
    for (volumes, heard) in [
        (Volumes { master: 0.0, ..Volumes::default() }, false),
        (none, false),
        (Volumes { music: 1.0, ..none }, true),
        (Volumes { effects: 1.0, ..none }, true),
        (Volumes { ambience: 1.0, ..none }, true),
    ] {
        studio.volumes = volumes;
        studio.record(0.5);
        studio.scape.cues = CUES.to_vec();
        let peak = peak(&studio.record(0.5));
        assert!(if heard { peak > 0.05 } else { peak < 1e-6 }, "{volumes:?} peaks at {peak}");
    }
}

#[test]
fn a_stalled_sound_thread_does_not_hold_up_the_game() {
    let (updates, stalled) = mpsc::sync_channel(QUEUED_UPDATES);
    let mut audio = Audio { updates };
    for _ in 0..2 * QUEUED_UPDATES {
        audio.update(&Soundscape::default(), Volumes::default());
    }
    assert_eq!(stalled.try_iter().count(), QUEUED_UPDATES);
}

#[test]
fn a_device_that_is_unplugged_twice_gives_one_warning_and_plays_again() {
    let (game, updates) = std::sync::mpsc::channel();
    (0..6).for_each(|frame| game.send(frame).unwrap());
    drop(game);
    let (mut heard, mut warnings) = (Vec::new(), Vec::new());
    let play = || {
        for frame in &updates {
            anyhow::ensure!(frame != 0 && frame != 2, "unplugged at {frame}");
            heard.push(frame);
        }
        Ok(())
    };
    device::retry(&updates, std::time::Duration::ZERO, play, |error| warnings.push(error.to_string()));
    assert_eq!((heard, warnings), (vec![4, 5], vec!["unplugged at 0".to_owned()]));
}
