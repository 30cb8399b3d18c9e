//! The window loop: devices in, and picture and sound out. All its logic is in [`Shell`].

mod cursor;
mod display;
mod reloading;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use glam::{UVec2, Vec2};
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalPosition};
use winit::event::{DeviceEvent, DeviceId, KeyEvent, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{Key, KeyCode, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;
use winit::window::{CursorGrabMode, Fullscreen, Window, WindowId};

use self::cursor::Cursor;
use self::display::{Display, drawable};
use self::reloading::Reloading;
use crate::audio::Audio;
use crate::editor::Editor;
use crate::input::Raw;
use crate::input::pads::Pads;
use crate::shell::{Screen, Shell};
use crate::ui::debug::FrameTimes;

const WINDOW_SIZE: LogicalSize<u32> = LogicalSize::new(1280, 720);
/// How often pads are read, and a surface is tried again, while nothing is being drawn.
const IDLE_POLL: Duration = Duration::from_millis(40);
/// A touchpad's scroll that counts as one notch of a wheel.
const PIXELS_A_NOTCH: f32 = 40.0;

/// Ctrl+C in the terminal ends the loop in good order, so that no work is lost.
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
const TIME_TO_LEAVE: Duration = Duration::from_secs(10);

/// Opens the window and plays until it is closed. `level_file` is reloaded whenever it is saved.
pub fn run(shell: &mut Shell, level_file: Option<&Path>) -> Result<()> {
    let event_loop = EventLoop::new().map_err(|_| {
        anyhow!("there is no display: run this on a desktop (DISPLAY or WAYLAND_DISPLAY must be set), or use `inkfall run`, which needs none")
    })?;
    let proxy = event_loop.create_proxy();
    let interrupt = move || {
        IS_INTERRUPTED.store(true, Ordering::Relaxed);
        proxy.send_event(()).ok();
        // This thread outlives the wait only if the window no longer answers.
        std::thread::sleep(TIME_TO_LEAVE);
        std::process::exit(1);
    };
    ctrlc::set_handler(interrupt).context("cannot listen for Ctrl+C")?;
    let reloading = Reloading::start(level_file, shell, &event_loop.create_proxy());
    let editor = Editor::new(level_file);
    let mut app =
        App { shell, editor, reloading, audio: Audio::start(), pads: Pads::start(), open: None, failure: None };
    let ended = event_loop.run_app(&mut app);
    app.failure.take().map_or(ended.context("the window system failed"), Err)
}

struct App<'a> {
    shell: &'a mut Shell,
    editor: Editor,
    reloading: Reloading,
    audio: Audio,
    pads: Pads,
    open: Option<Open>,
    failure: Option<anyhow::Error>,
}

/// What exists only once there is a window.
struct Open {
    display: Display,
    window: Arc<Window>,
    egui: egui_winit::State,
    cursor: Cursor,
    times: FrameTimes,
    /// None after a rest, so that the time spent resting is not played.
    last_frame: Option<Instant>,
    is_focused: bool,
    is_hidden: bool,
    is_fullscreen: bool,
    title: String,
    /// Something has changed that a resting game must still show.
    is_stale: bool,
    retry_at: Option<Instant>,
}

impl Open {
    fn new(event_loop: &ActiveEventLoop) -> Result<Self> {
        let attributes = Window::default_attributes().with_title("Inkfall").with_inner_size(WINDOW_SIZE);
        let window = Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        let display = Display::new(window.clone(), &event_loop.owned_display_handle())?;
        let context = egui::Context::default();
        context.options_mut(|options| options.zoom_with_keyboard = false);
        let max_side = Some(display.gpu.max_side() as usize);
        let egui = egui_winit::State::new(context, egui::ViewportId::ROOT, &window, None, None, max_side);
        Ok(Self {
            display,
            window,
            egui,
            cursor: Cursor::default(),
            times: FrameTimes::default(),
            last_frame: None,
            is_focused: false,
            is_hidden: false,
            is_fullscreen: false,
            title: String::new(),
            is_stale: true,
            retry_at: None,
        })
    }

    /// Brings the cursor and the window into line with what the shell wants.
    fn follow(&mut self, shell: &Shell, editor: &Editor) {
        let wants_mouse = self.is_focused && shell.screen() == Screen::Playing && shell.script.is_none();
        let grab = |mode: CursorGrabMode| {
            // Windows and macOS lock it where it is, even over another window. Wayland refuses the move, and needs none.
            if mode == CursorGrabMode::Locked {
                let size = self.window.inner_size();
                self.window.set_cursor_position(PhysicalPosition::new(size.width / 2, size.height / 2)).ok();
            }
            self.window.set_cursor_grab(mode).is_ok()
        };
        if self.cursor.want(wants_mouse && !editor.is_open, grab) {
            self.window.set_cursor_visible(!self.cursor.is_held);
        }
        if self.is_fullscreen != shell.settings().fullscreen {
            self.is_fullscreen = shell.settings().fullscreen;
            self.window.set_fullscreen(self.is_fullscreen.then_some(Fullscreen::Borderless(None)));
        }
        if self.title != editor.window_title() {
            self.title = editor.window_title();
            self.window.set_title(&self.title);
        }
    }

    fn draw(&mut self, shell: &mut Shell, editor: &mut Editor, seconds: f64, texture: wgpu::SurfaceTexture) {
        let view = texture.texture.create_view(&Default::default());
        let size = UVec2::new(texture.texture.width(), texture.texture.height());
        let Display { gpu, renderer, overlay, .. } = &mut self.display;
        let scaled =
            drawable((size.as_vec2() * shell.settings().render_scale).as_uvec2(), gpu.max_side()).unwrap_or(size);
        let game = &shell.game;
        let played = || (game.view.static_scene().clone(), game.view.frame(&game.sim));
        let (stage, frame) = editor.frame(seconds).unwrap_or_else(played);
        renderer.draw(&stage, &frame, scaled, &view);

        let context = self.egui.egui_ctx().clone();
        context.set_zoom_factor(crate::ui::pixels_per_point(size) / self.window.scale_factor() as f32);
        let mut pointed = None;
        let mut output = context.run_ui(self.egui.take_egui_input(&self.window), |ui| {
            if editor.is_open {
                editor.show(ui, shell);
            } else {
                pointed = crate::ui::draw(ui, shell, &self.times);
            }
        });
        if self.cursor.is_held {
            output.platform_output.cursor_icon = egui::CursorIcon::None;
        }
        self.egui.handle_platform_output(&self.window, output.platform_output.take());
        overlay.draw(gpu, &context, output, &view);
        // On Wayland this holds the next frame back until the compositor wants it.
        if shell.settings().vsync {
            self.window.pre_present_notify();
        }
        gpu.queue.present(texture);
        self.is_stale = pointed.is_some() || context.has_requested_repaint();
        if let Some(input) = pointed {
            shell.navigate(input);
        }
    }
}

impl App<'_> {
    fn frame(&mut self) -> Result<()> {
        let Some(open) = &mut self.open else { return Ok(()) };
        // Waiting for the display comes first, so that the pads are read as late as they can be.
        let Some(texture) = open.display.acquire(self.shell.settings().vsync)? else {
            (open.retry_at, open.is_stale) = (Some(Instant::now() + IDLE_POLL), true);
            return Ok(());
        };
        read_pads(&mut self.pads, self.shell, &self.editor, open);
        let now = Instant::now();
        let seconds = (now - open.last_frame.replace(now).unwrap_or(now)).as_secs_f64();
        open.times.add(seconds);
        self.shell.update(if self.editor.is_open { 0.0 } else { seconds });
        self.audio.update(&self.shell.take_soundscape(), self.shell.settings().volumes);
        open.draw(self.shell, &mut self.editor, seconds, texture);
        Ok(())
    }

    fn fail(&mut self, event_loop: &ActiveEventLoop, error: anyhow::Error) {
        self.failure.get_or_insert(error);
        event_loop.exit();
    }

    /// Writes all that would otherwise be lost. A second call does nothing.
    fn put_away(&mut self) {
        self.shell.shut_down();
        match self.editor.rescue() {
            Ok(Some(path)) => eprintln!("your unsaved changes are in {}", path.display()),
            Ok(None) => {}
            Err(error) => eprintln!("error: your unsaved changes could not be kept: {error:#}"),
        }
    }
}

impl Drop for App<'_> {
    /// For a panic: winit has one if an X11 window is destroyed in the middle of a frame.
    fn drop(&mut self) {
        self.put_away();
    }
}

fn read_pads(pads: &mut Pads, shell: &mut Shell, editor: &Editor, open: &mut Open) {
    let is_heeded = open.is_focused && !editor.is_open;
    while let Some(raw) = pads.poll() {
        // Pads have no focus of their own, and the player may be using one in another program.
        match raw {
            Raw::Button { is_down: true, .. } if !is_heeded => {}
            Raw::Axis { .. } if !is_heeded => shell.controls.feed(&raw),
            _ => shell.input(&raw),
        }
        open.is_stale = true;
    }
}

fn is_press(event: &WindowEvent) -> bool {
    match event {
        WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => event.state.is_pressed(),
        WindowEvent::MouseInput { state, .. } => state.is_pressed(),
        _ => false,
    }
}

fn translate_key(event: &KeyEvent) -> Option<Raw> {
    let PhysicalKey::Code(code) = event.physical_key else { return None };
    let cap = match event.key_without_modifiers() {
        Key::Character(cap) => Some(cap.to_string()),
        _ => None,
    };
    (!event.repeat).then_some(Raw::Key { code, is_down: event.state.is_pressed(), cap })
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.open.is_none() {
            match Open::new(event_loop) {
                Ok(open) => self.open = Some(open),
                Err(error) => self.fail(event_loop, error),
            }
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        if let Some(open) = &mut self.open {
            self.reloading.apply(self.shell, &mut self.editor, &mut open.display);
            open.is_stale = true;
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        if event == WindowEvent::RedrawRequested {
            return self.frame().unwrap_or_else(|error| self.fail(event_loop, error));
        }
        open.is_stale = true;
        // In play, egui is told only of the keys let go, so that it never thinks one is still held.
        if self.editor.is_open
            || !matches!(&event, WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed())
        {
            let _ = open.egui.on_window_event(&open.window, &event);
        }
        // Some desktops never send the first focus event, but only a window in use is sent presses.
        open.is_focused |= is_press(&event);
        match event {
            WindowEvent::CloseRequested => self.shell.wants_quit = true,
            WindowEvent::Destroyed => {
                self.open = None;
                event_loop.exit();
            }
            WindowEvent::Focused(is_focused) => {
                if open.is_focused && !is_focused {
                    self.shell.lose_focus();
                }
                open.is_focused = is_focused;
            }
            WindowEvent::Occluded(is_hidden) => open.is_hidden = is_hidden,
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => match translate_key(&event) {
                Some(Raw::Key { code: KeyCode::F2, is_down: true, .. })
                    if self.editor.is_open || !self.shell.is_listening() =>
                {
                    self.editor.toggle(self.shell)
                }
                Some(Raw::Key { code, .. }) if self.editor.is_open && code != KeyCode::F11 => {}
                Some(raw) => self.shell.input(&raw),
                None => {}
            },
            _ if self.editor.is_open => {}
            WindowEvent::MouseInput { state, .. } if state.is_pressed() => {
                self.shell.come_back();
                open.cursor.retry();
            }
            WindowEvent::MouseWheel { delta, .. } => self.shell.input(&Raw::Wheel(match delta {
                MouseScrollDelta::LineDelta(_, notches) => notches,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_A_NOTCH,
            })),
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (x, y) } = event
            && self.open.as_ref().is_some_and(|open| open.is_focused)
            && !self.editor.is_open
        {
            self.shell.input(&Raw::MouseMotion(Vec2::new(x as f32, y as f32)));
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.editor.guard_quit(self.shell);
        self.reloading.follow(&self.editor, self.shell);
        if self.shell.wants_quit || IS_INTERRUPTED.load(Ordering::Relaxed) {
            return event_loop.exit();
        }
        let Some(open) = &mut self.open else { return };
        read_pads(&mut self.pads, self.shell, &self.editor, open);
        self.pads.rumble(self.shell.controls.pad, if self.editor.is_open { 0.0 } else { self.shell.rumble() });
        open.follow(self.shell, &self.editor);
        let now = Instant::now();
        let can_draw = !open.is_hidden && open.retry_at.is_none_or(|at| at <= now);
        if can_draw && (open.is_stale || self.editor.is_open || self.shell.is_animating()) {
            open.window.request_redraw();
        } else {
            open.last_frame = None;
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(now + IDLE_POLL));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // After Cmd+Q on macOS, `run_app` never returns and nothing is dropped.
        self.put_away();
        // The surface must go while the connection to the display is still there.
        self.open = None;
    }
}
