//! Keeps the wanted music playing, with its layers. It composes on a thread of its own, so that cues are not held up.

use std::thread::{self, JoinHandle};
use std::time::Duration;

use kira::backend::Backend;
use kira::clock::{ClockHandle, ClockSpeed, ClockTime};
use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use kira::track::TrackHandle;
use kira::{AudioManager, Easing, StartTime, Tween};

use super::music::{self, BARS_IN_A_VERSE, LAYERS};
use crate::level::settings::Music;

const CROSSFADE: Duration = Duration::from_millis(2500);
// Kira fades in decibels; without these curves the middle of a crossfade is nearly silent.
const FADE_IN: Tween = Tween { start_time: StartTime::Immediate, duration: CROSSFADE, easing: Easing::OutPowi(4) };
const FADE_OUT: Tween = Tween { easing: Easing::InPowi(4), ..FADE_IN };
/// Bars. A layer that is ready later than this before a bar waits for the next, as the clock is read a little late.
const NOTICE: f64 = 0.1;

/// A piece's main loop is its stem 0, and its layers follow.
type Stem = (Music, usize);

struct Performance {
    music: Music,
    /// Ticks once a bar, from the start of the main loop.
    bars: ClockHandle,
    stems: Vec<StaticSoundHandle>,
}

#[derive(Default)]
pub struct MusicPlayer {
    piece: Option<Performance>,
    composing: Option<(Stem, JoinHandle<StaticSoundData>)>,
}

impl MusicPlayer {
    /// The next stem to start, if any that is wanted is not yet playing.
    pub fn missing(&self, wanted: Option<Music>, layers: usize) -> Option<Stem> {
        let playing = self.piece.as_ref().filter(|piece| Some(piece.music) == wanted);
        let next = playing.map_or(0, |piece| piece.stems.len());
        (next <= layers.min(LAYERS)).then_some((wanted?, next))
    }

    pub fn update<B: Backend>(
        &mut self,
        wanted: Option<Music>,
        layers: usize,
        manager: &mut AudioManager<B>,
        track: &mut TrackHandle,
    ) {
        if let Some((stem, composer)) = self.composing.take_if(|(_, composer)| composer.is_finished())
            && self.missing(wanted, layers) == Some(stem)
            && let Ok(sound) = composer.join()
        {
            match stem {
                (music, 0) => self.begin(music, sound, manager, track),
                _ => self.add_layer(sound, track),
            }
        }
        self.keep_stems(if wanted.is_some() { 1 + layers } else { 0 });
        if let Some((music, stem)) = self.missing(wanted, layers).filter(|_| self.composing.is_none()) {
            let compose = move || if stem == 0 { music::compose(music) } else { music::compose_layer(music, stem - 1) };
            self.composing = Some(((music, stem), thread::spawn(compose)));
        }
    }

    fn begin<B: Backend>(
        &mut self,
        music: Music,
        sound: StaticSoundData,
        manager: &mut AudioManager<B>,
        track: &mut TrackHandle,
    ) {
        if let Ok(mut bars) = manager.add_clock(ClockSpeed::SecondsPerTick(music::bar_seconds(music).into()))
            && let Ok(main) = track.play(sound.start_time(bars.time()).fade_in_tween(FADE_IN))
        {
            bars.start();
            self.keep_stems(0);
            self.piece = Some(Performance { music, bars, stems: vec![main] });
        }
    }

    /// Brings a layer in on the next bar line, at its own place for that bar.
    fn add_layer(&mut self, sound: StaticSoundData, track: &mut TrackHandle) {
        let Some(Performance { music, bars, stems }) = &mut self.piece else { return };
        let bar = (bars.time() + NOTICE).ticks + 1;
        let position = (bar % BARS_IN_A_VERSE as u64) as f64 * f64::from(music::bar_seconds(*music));
        let start = StartTime::from(ClockTime::from_ticks_u64(&*bars, bar));
        // Too short to hear as a fade, but the layer may be in the middle of a note.
        let fade = Tween { start_time: start, duration: Duration::from_millis(5), easing: Easing::OutPowi(4) };
        stems.extend(track.play(sound.start_time(start).start_position(position).fade_in_tween(fade)));
    }

    /// Fades out all but the first `count` stems.
    fn keep_stems(&mut self, count: usize) {
        if let Some(Performance { stems, .. }) = &mut self.piece {
            stems.drain(count.min(stems.len())..).for_each(|mut stem| stem.stop(FADE_OUT));
        }
    }
}
