//! Keeps a pile-up of sounds from clipping. Kira's compressor lets the first peak through.

use kira::Frame;
use kira::effect::Effect;
use kira::info::Info;

const CEILING: f32 = 0.9;
const RELEASE_SECONDS: f64 = 0.3;

#[derive(Default)]
pub struct Limiter {
    recent_peak: f32,
}

impl Effect for Limiter {
    fn process(&mut self, frames: &mut [Frame], seconds_per_frame: f64, _: &Info) {
        let release = (-seconds_per_frame / RELEASE_SECONDS).exp() as f32;
        for frame in frames {
            self.recent_peak = (self.recent_peak * release).max(frame.left.abs()).max(frame.right.abs()).max(CEILING);
            *frame *= CEILING / self.recent_peak;
        }
    }
}
