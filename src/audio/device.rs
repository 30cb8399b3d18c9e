//! The sound thread and its device.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use kira::backend::cpal::cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use kira::backend::cpal::cpal::{self, ErrorKind};
use kira::backend::{Backend, Renderer};

use super::Volumes;
use super::mixer::Mixer;
use crate::scene::sound::Soundscape;

const REOPEN_AFTER: Duration = Duration::from_secs(3);

/// Plays until the game closes the channel, on whichever device is the default.
pub fn run(updates: &Receiver<(Soundscape, Volumes)>) {
    let warn = |error| eprintln!("warning: no sound device, so playing on in silence ({error})");
    retry(updates, REOPEN_AFTER, || play(updates), warn);
}

/// After each failure it discards updates for `wait`. Only the first failure is reported.
pub fn retry<T>(
    updates: &Receiver<T>,
    wait: Duration,
    mut play: impl FnMut() -> Result<()>,
    warn: impl FnOnce(anyhow::Error),
) {
    let mut warn = Some(warn);
    while let Err(error) = play() {
        if let Some(warn) = warn.take() {
            warn(error);
        }
        let lost = Instant::now();
        if !updates.iter().any(|_| lost.elapsed() >= wait) {
            return;
        }
    }
}

fn play(updates: &Receiver<(Soundscape, Volumes)>) -> Result<()> {
    // Catches what ALSA would print from this thread.
    #[cfg(target_os = "linux")]
    let _chatter = alsa::Output::local_error_handler()?;

    let (errors, stream_errors) = mpsc::channel();
    let mut mixer = Mixer::<CpalBackend>::new(errors)?;
    // Cues that queued while the device opened are too late to play.
    while updates.try_recv().is_ok() {}
    for (soundscape, volumes) in updates {
        let is_fatal = |kind| matches!(kind, ErrorKind::DeviceNotAvailable | ErrorKind::StreamInvalidated);
        if let Some(error) = stream_errors.try_iter().find(|error| is_fatal(error.kind())) {
            return Err(error.into());
        }
        mixer.update(&soundscape, volumes);
    }
    Ok(())
}

/// In place of kira's own backend, which reopens a lost device on a thread where ALSA prints and a failure panics.
struct CpalBackend {
    device: cpal::Device,
    config: cpal::StreamConfig,
    errors: Sender<cpal::Error>,
    stream: Option<cpal::Stream>,
}

impl Backend for CpalBackend {
    type Settings = Sender<cpal::Error>;
    type Error = anyhow::Error;

    fn setup(errors: Self::Settings, _buffer_size: usize) -> Result<(Self, u32)> {
        let device = cpal::default_host().default_output_device().context("none was found")?;
        let config = device.default_output_config()?.config();
        Ok((Self { device, config, errors, stream: None }, config.sample_rate))
    }

    fn start(&mut self, mut renderer: Renderer) -> Result<()> {
        let (channels, errors) = (self.config.channels, self.errors.clone());
        let fill = move |samples: &mut [f32], _: &_| {
            renderer.on_start_processing();
            renderer.process(samples, channels);
        };
        // Sending fails only once the sound thread has stopped listening.
        let report = move |error| _ = errors.send(error);
        let stream = self.device.build_output_stream(self.config, fill, report, None)?;
        Ok(self.stream.insert(stream).play()?)
    }
}
