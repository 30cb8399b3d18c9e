//! The quality that is used until the player picks one. It steps down if the GPU cannot keep up with the display.

use crate::scene::Quality;

/// A verdict takes at least this many seconds and this many frames, so that no one hitch decides it.
const TRIAL_SECONDS: f64 = 3.0;
const TRIAL_FRAMES: usize = 30;
/// The share of a trial's frames, the longest, that is put down to loading or to other programs.
const FORGIVEN: f64 = 0.05;
/// The rest must come at this share of the display's rate.
const MIN_RATE: f64 = 0.9;
/// Hertz, for a display that does not say.
const USUAL_REFRESH_RATE: f64 = 60.0;

pub struct AutoQuality {
    /// It never steps back up, since a picture that came and went would be worse than either.
    pub quality: Quality,
    /// The length of each frame of this trial, and of them all, in seconds.
    frames: Vec<f64>,
    seconds: f64,
}

impl AutoQuality {
    pub fn new(quality: Quality) -> Self {
        Self { quality, frames: Vec::new(), seconds: 0.0 }
    }

    /// Counts a frame that was drawn at this quality. `refresh_rate` is in hertz, and is asked for once a trial.
    pub fn add_frame(&mut self, seconds: f64, refresh_rate: impl FnOnce() -> Option<f64>) {
        // The first frame after a rest has no length.
        if self.quality == Quality::Standard || seconds <= 0.0 {
            return;
        }
        self.frames.push(seconds);
        self.seconds += seconds;
        if self.seconds < TRIAL_SECONDS || self.frames.len() < TRIAL_FRAMES {
            return;
        }
        self.frames.sort_by(f64::total_cmp);
        let forgiven = (self.frames.len() as f64 * FORGIVEN).ceil() as usize;
        let counted = &self.frames[..self.frames.len() - forgiven];
        let rate = counted.len() as f64 / counted.iter().sum::<f64>();
        let is_too_slow = rate < MIN_RATE * refresh_rate().unwrap_or(USUAL_REFRESH_RATE);
        *self = Self::new(if is_too_slow { Quality::Standard } else { self.quality });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// After a minute at 144 Hz of frames that each last this many refreshes, over and over.
    fn after(refreshes: &[f64]) -> Quality {
        let (mut auto, mut clock) = (AutoQuality::new(Quality::High), 0.0);
        for seconds in refreshes.iter().cycle().map(|refreshes| refreshes / 144.0) {
            auto.add_frame(seconds, || Some(144.0));
            clock += seconds;
            if clock > 60.0 {
                break;
            }
        }
        auto.quality
    }

    #[test]
    fn it_steps_down_for_good_when_frames_keep_missing_the_display() {
        for slow in [&[2.0][..], &[1.0, 1.0, 1.0, 2.0], &[1.2], &[200.0], &[vec![2.0; 500], vec![1.0; 9000]].concat()] {
            assert_eq!(after(slow), Quality::Standard, "{:?}", &slow[..1]);
        }
    }

    #[test]
    fn it_stays_through_jitter_rests_and_the_loading_of_a_level() {
        let loading = [vec![900.0, 60.0], vec![1.0; 300]].concat();
        for fast in [&[1.0][..], &[0.5, 1.5], &[0.0, 1.0], &[0.1], &loading] {
            assert_eq!(after(fast), Quality::High, "{:?}", &fast[..1]);
        }
    }
}
