//! Keeps the wanted music playing. It composes on a thread of its own, so that cues are not held up.

use std::thread::{self, JoinHandle};
use std::time::Duration;

use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use kira::track::TrackHandle;
use kira::{Easing, StartTime, Tween};

use super::music::compose;
use crate::level::settings::Music;

const CROSSFADE: Duration = Duration::from_millis(2500);
// Kira fades in decibels; without these curves the middle of a crossfade is nearly silent.
const FADE_IN: Tween = Tween { start_time: StartTime::Immediate, duration: CROSSFADE, easing: Easing::OutPowi(4) };
const FADE_OUT: Tween = Tween { easing: Easing::InPowi(4), ..FADE_IN };

#[derive(Default)]
pub struct MusicPlayer {
    playing: Option<(Music, StaticSoundHandle)>,
    composing: Option<(Music, JoinHandle<StaticSoundData>)>,
}

impl MusicPlayer {
    pub fn playing(&self) -> Option<Music> {
        self.playing.as_ref().map(|(music, _)| *music)
    }

    pub fn update(&mut self, wanted: Option<Music>, track: &mut TrackHandle) {
        if let Some((music, composer)) = self.composing.take_if(|(_, composer)| composer.is_finished())
            && wanted == Some(music)
            && let Ok(sound) = composer.join()
            && let Ok(handle) = track.play(sound.fade_in_tween(FADE_IN))
        {
            self.fade_out();
            self.playing = Some((music, handle));
        }
        match wanted {
            None => self.fade_out(),
            Some(music) if wanted != self.playing() && self.composing.is_none() => {
                self.composing = Some((music, thread::spawn(move || compose(music))));
            }
            Some(_) => {}
        }
    }

    fn fade_out(&mut self) {
        if let Some((_, mut handle)) = self.playing.take() {
            handle.stop(FADE_OUT);
        }
    }
}
