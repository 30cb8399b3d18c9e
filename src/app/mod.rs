//! The window loop: it feeds input and time to the [`Shell`], and presents its frames and sound.

mod auto_quality;
mod cursor;
mod display;
mod plugin;
#[cfg(test)]
mod tests;
#[cfg(feature = "tools")]
mod tools;
mod window;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use glam::Vec2;
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
pub use winit::keyboard::KeyCode;
use winit::keyboard::{Key, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;
use winit::window::WindowId;

use self::plugin::{FrameCallback, Plugin};
use self::window::GameWindow;
use crate::audio::Audio;
use crate::game::Game;
use crate::input::InputEvent;
use crate::input::pads::Pads;
use crate::level::Level;
use crate::shell::Shell;
use crate::store::Store;

/// How often pads are read, and a surface is tried again, while nothing is being drawn.
const IDLE_POLL: Duration = Duration::from_millis(40);
/// A touchpad's scroll that counts as one notch of a wheel.
const PIXELS_PER_NOTCH: f32 = 40.0;

/// Ctrl+C in the terminal ends the loop in good order, so that no work is lost.
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
/// If the loop has not ended this long after Ctrl+C, the process exits anyway.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(10);

/// Opens the window and plays until it is closed. With the tools, `level_file` is reloaded whenever it is saved.
#[cfg_attr(not(feature = "tools"), allow(unused_variables))]
pub fn run(shell: &mut Shell, level_file: Option<&Path>) -> Result<()> {
    let event_loop = create_event_loop()?;
    let mut plugin = cfg_select! {
        feature = "tools" => { tools::Tools::start(level_file, shell, &event_loop.create_proxy()) }
        _ => { plugin::NoPlugin }
    };
    run_loop(event_loop, shell, &mut plugin)
}

/// Plays one level in the window, and calls `on_frame` before each frame of play with the keys pressed since the last.
///
/// It follows the player's settings and never opens their save. "Start level again" replaces the `Game` with a new one.
pub fn run_with(level: Arc<Level>, on_frame: impl FnMut(&mut Game, &[KeyCode])) -> Result<()> {
    let mut shell = Shell::playing(level, Store::of_player_without_progress());
    run_loop(create_event_loop()?, &mut shell, &mut FrameCallback::new(on_frame))
}

fn create_event_loop() -> Result<EventLoop<()>> {
    let hint = if cfg!(feature = "tools") { ", or use `inkfall run`, which needs none" } else { "" };
    EventLoop::new().map_err(|_| {
        anyhow!("there is no display: run this on a desktop (DISPLAY or WAYLAND_DISPLAY must be set){hint}")
    })
}

fn run_loop(event_loop: EventLoop<()>, shell: &mut Shell, plugin: &mut dyn Plugin) -> Result<()> {
    let proxy = event_loop.create_proxy();
    let interrupt = move || {
        IS_INTERRUPTED.store(true, Ordering::Relaxed);
        proxy.send_event(()).ok();
        // This thread outlives the wait only if the window no longer answers.
        std::thread::sleep(SHUTDOWN_TIMEOUT);
        std::process::exit(1);
    };
    ctrlc::set_handler(interrupt).context("cannot listen for Ctrl+C")?;
    let mut app = App { shell, plugin, audio: Audio::start(), pads: Pads::start(), window: None, failure: None };
    let ended = event_loop.run_app(&mut app);
    app.failure.take().map_or(ended.context("the window system failed"), Err)
}

struct App<'a> {
    shell: &'a mut Shell,
    plugin: &'a mut dyn Plugin,
    audio: Audio,
    pads: Pads,
    window: Option<GameWindow>,
    failure: Option<anyhow::Error>,
}

impl App<'_> {
    fn run_frame(&mut self) -> Result<()> {
        let Some(window) = &mut self.window else { return Ok(()) };
        // Waiting for the display comes first, so that the pads are read as late as they can be.
        let Some(texture) = window.display.acquire(self.shell.settings().vsync)? else {
            (window.retry_at, window.needs_redraw) = (Some(Instant::now() + IDLE_POLL), true);
            return Ok(());
        };
        read_pads(&mut self.pads, self.shell, self.plugin, window);
        let now = Instant::now();
        let seconds = (now - window.last_frame.replace(now).unwrap_or(now)).as_secs_f64();
        window.times.add(seconds);
        window.choose_quality(self.shell.settings().quality, seconds);
        self.plugin.update(self.shell);
        self.shell.update(if self.plugin.is_modal() { 0.0 } else { seconds });
        self.audio.update(&self.shell.take_soundscape(), self.shell.settings().volumes);
        window.draw(self.shell, self.plugin, seconds, texture);
        Ok(())
    }

    fn fail(&mut self, event_loop: &ActiveEventLoop, error: anyhow::Error) {
        self.failure.get_or_insert(error);
        event_loop.exit();
    }

    /// Writes all that would otherwise be lost. A second call does nothing.
    fn shut_down(&mut self) {
        self.shell.shut_down();
        self.plugin.shut_down();
    }
}

impl Drop for App<'_> {
    /// For a panic: winit has one if an X11 window is destroyed in the middle of a frame.
    fn drop(&mut self) {
        self.shut_down();
    }
}

fn read_pads(pads: &mut Pads, shell: &mut Shell, plugin: &dyn Plugin, window: &mut GameWindow) {
    let has_input = window.is_focused && !plugin.is_modal();
    while let Some(input) = pads.poll() {
        // Pads have no focus of their own, and the player may be using one in another program.
        match input {
            InputEvent::Button { is_down: true, .. } if !has_input => {}
            InputEvent::Axis { .. } if !has_input => shell.controls.handle_event(&input),
            _ => shell.input(&input),
        }
        window.needs_redraw = true;
    }
}

fn is_press(event: &WindowEvent) -> bool {
    match event {
        WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => event.state.is_pressed(),
        WindowEvent::MouseInput { state, .. } => state.is_pressed(),
        _ => false,
    }
}

fn translate_key(event: &KeyEvent) -> Option<InputEvent> {
    let PhysicalKey::Code(code) = event.physical_key else { return None };
    let label = match event.key_without_modifiers() {
        Key::Character(label) => Some(label.to_string()),
        _ => None,
    };
    (!event.repeat).then_some(InputEvent::Key { code, is_down: event.state.is_pressed(), label })
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_none() {
            match GameWindow::new(event_loop, self.shell.settings().quality) {
                Ok(window) => self.window = Some(window),
                Err(error) => self.fail(event_loop, error),
            }
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        if let Some(window) = &mut self.window {
            self.plugin.woken(self.shell, &mut window.display);
            window.needs_redraw = true;
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(window) = &mut self.window else { return };
        if event == WindowEvent::RedrawRequested {
            return self.run_frame().unwrap_or_else(|error| self.fail(event_loop, error));
        }
        window.needs_redraw = true;
        // In play, egui is told only of key releases, so that it never thinks one is still held.
        if self.plugin.is_modal()
            || !matches!(&event, WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed())
        {
            let _ = window.egui.on_window_event(&window.handle, &event);
        }
        // Some desktops never send the first focus event, but only a window in use is sent presses.
        window.is_focused |= is_press(&event);
        match event {
            WindowEvent::CloseRequested => self.shell.wants_quit = true,
            WindowEvent::Destroyed => {
                self.window = None;
                event_loop.exit();
            }
            WindowEvent::Focused(is_focused) => {
                if window.is_focused && !is_focused {
                    self.shell.lose_focus();
                }
                // The player may be back from putting a level in their folder.
                if is_focused {
                    self.shell.refresh_levels();
                }
                window.is_focused = is_focused;
            }
            WindowEvent::DroppedFile(path) => {
                self.shell.open_file(path);
                // The keyboard is still with the program that the file came from.
                if !window.is_focused {
                    self.shell.lose_focus();
                }
            }
            WindowEvent::Occluded(is_hidden) => window.is_hidden = is_hidden,
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => match translate_key(&event) {
                Some(InputEvent::Key { code, is_down: true, .. }) if self.plugin.key_pressed(self.shell, code) => {}
                Some(InputEvent::Key { code, .. }) if self.plugin.is_modal() && code != KeyCode::F11 => {}
                Some(input) => self.shell.input(&input),
                None => {}
            },
            _ if self.plugin.is_modal() => {}
            WindowEvent::MouseInput { state, button, .. } => {
                // Before the focus returns, so that the click that brings it back does not spend the pack.
                if button == MouseButton::Right {
                    self.shell.input(&InputEvent::RightMouse { is_down: state.is_pressed() });
                }
                if state.is_pressed() {
                    self.shell.regain_focus();
                    window.cursor.retry();
                }
            }
            WindowEvent::MouseWheel { delta, .. } => self.shell.input(&InputEvent::Wheel(match delta {
                MouseScrollDelta::LineDelta(_, notches) => notches,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
            })),
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (x, y) } = event
            && self.window.as_ref().is_some_and(|window| window.is_focused)
            && !self.plugin.is_modal()
        {
            self.shell.input(&InputEvent::MouseMotion(Vec2::new(x as f32, y as f32)));
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.plugin.after_events(self.shell);
        if self.shell.wants_quit || IS_INTERRUPTED.load(Ordering::Relaxed) {
            return event_loop.exit();
        }
        if let Some(folder) = self.shell.folder_to_show.take()
            && open::that_detached(folder).is_err()
        {
            self.shell.notice.append("No file manager could be started".into());
        }
        let Some(window) = &mut self.window else { return };
        read_pads(&mut self.pads, self.shell, self.plugin, window);
        self.pads.rumble(self.shell.controls.pad, if self.plugin.is_modal() { 0.0 } else { self.shell.rumble() });
        window.sync(self.shell, self.plugin);
        let now = Instant::now();
        let can_draw = !window.is_hidden && window.retry_at.is_none_or(|at| at <= now);
        if can_draw && (window.needs_redraw || self.plugin.is_modal() || self.shell.is_animating()) {
            window.handle.request_redraw();
        } else {
            window.last_frame = None;
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(now + IDLE_POLL));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // After Cmd+Q on macOS, `run_app` never returns and nothing is dropped.
        self.shut_down();
        // The surface must go while the connection to the display is still there.
        self.window = None;
    }
}
