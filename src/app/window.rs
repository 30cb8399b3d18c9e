//! The open window: its state, and how a frame is drawn in it.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use glam::UVec2;
use winit::dpi::{LogicalSize, PhysicalPosition};
use winit::event_loop::ActiveEventLoop;
use winit::window::{CursorGrabMode, Fullscreen, Window};

use super::auto_quality::AutoQuality;
use super::cursor::Cursor;
use super::display::{Display, drawable};
use super::plugin::Plugin;
use crate::scene::Quality;
use crate::shell::Shell;
use crate::ui::debug::FrameTimes;

const TITLE: &str = "Inkfall";
const SIZE: LogicalSize<u32> = LogicalSize::new(1280, 720);

pub struct GameWindow {
    pub display: Display,
    pub handle: Arc<Window>,
    pub egui: egui_winit::State,
    pub cursor: Cursor,
    pub times: FrameTimes,
    auto_quality: AutoQuality,
    /// None while nothing is being drawn, so that idle time is not played.
    pub last_frame: Option<Instant>,
    pub is_focused: bool,
    pub is_hidden: bool,
    is_fullscreen: bool,
    title: String,
    /// Something has changed that a paused game must still show.
    pub needs_redraw: bool,
    /// When to ask again for a surface texture, after there was none.
    pub retry_at: Option<Instant>,
}

impl GameWindow {
    pub fn new(event_loop: &ActiveEventLoop, quality: Option<Quality>) -> Result<Self> {
        let attributes = Window::default_attributes().with_title(TITLE).with_inner_size(SIZE);
        let window = Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        let display = Display::new(window.clone(), &event_loop.owned_display_handle(), quality)?;
        let context = crate::ui::context();
        context.options_mut(|options| options.zoom_with_keyboard = false);
        let max_side = Some(display.gpu.max_side() as usize);
        let mut egui = egui_winit::State::new(context, egui::ViewportId::ROOT, &window, None, None, max_side);
        // Its clipboard is its own. Edit mode answers these keys with the system's.
        egui.set_clipboard_shortcuts(false);
        Ok(Self {
            auto_quality: AutoQuality::new(display.gpu.default_quality()),
            display,
            handle: window,
            egui,
            cursor: Cursor::default(),
            times: FrameTimes::default(),
            last_frame: None,
            is_focused: false,
            is_hidden: false,
            is_fullscreen: false,
            title: String::new(),
            needs_redraw: true,
            retry_at: None,
        })
    }

    /// Brings the cursor and the window into line with what the shell wants.
    pub fn sync(&mut self, shell: &Shell, plugin: &dyn Plugin) {
        let wants_mouse = self.is_focused && shell.is_player_in_control();
        let grab = |mode: CursorGrabMode| {
            // Windows and macOS lock it where it is, even over another window. Wayland refuses the move, and needs none.
            if mode == CursorGrabMode::Locked {
                let size = self.handle.inner_size();
                self.handle.set_cursor_position(PhysicalPosition::new(size.width / 2, size.height / 2)).ok();
            }
            self.handle.set_cursor_grab(mode).is_ok()
        };
        if self.cursor.set_wanted(wants_mouse && !plugin.is_modal(), grab) {
            self.handle.set_cursor_visible(!self.cursor.is_held);
        }
        if self.is_fullscreen != shell.settings().fullscreen {
            self.is_fullscreen = shell.settings().fullscreen;
            self.handle.set_fullscreen(self.is_fullscreen.then_some(Fullscreen::Borderless(None)));
        }
        if let Some(title) = plugin.window_title().filter(|title| *title != self.title) {
            self.title = title;
            self.handle.set_title(&self.title);
        }
    }

    /// Follows the player's choice, or with none the pace of the frames. `seconds` is the length of the last.
    pub fn choose_quality(&mut self, chosen: Option<Quality>, seconds: f64) {
        // A desktop may hold back a window that is not in use.
        if chosen.is_none() && self.is_focused {
            let refresh_rate = || Some(f64::from(self.handle.current_monitor()?.refresh_rate_millihertz()?) / 1000.0);
            self.auto_quality.add_frame(seconds, refresh_rate);
        }
        self.display.set_quality(chosen.unwrap_or(self.auto_quality.quality));
    }

    pub fn draw(&mut self, shell: &mut Shell, plugin: &mut dyn Plugin, seconds: f64, texture: wgpu::SurfaceTexture) {
        let view = texture.texture.create_view(&Default::default());
        let size = UVec2::new(texture.texture.width(), texture.texture.height());
        let Display { gpu, renderer, overlay, .. } = &mut self.display;
        let scaled =
            drawable((size.as_vec2() * shell.settings().render_scale).as_uvec2(), gpu.max_side()).unwrap_or(size);
        let game = &shell.game;
        let played = || (game.view.static_scene().clone(), game.view.frame(&game.sim));
        let (static_scene, frame) = plugin.scene(seconds).unwrap_or_else(played);
        renderer.draw(&static_scene, &frame, scaled, &view);

        let context = self.egui.egui_ctx().clone();
        context.set_zoom_factor(crate::ui::pixels_per_point(size) / self.handle.scale_factor() as f32);
        let mut pointer_input = None;
        let mut output = context.run_ui(self.egui.take_egui_input(&self.handle), |ui| {
            if plugin.is_modal() {
                plugin.ui(ui, shell);
            } else {
                pointer_input = crate::ui::draw(ui, shell, &self.times);
            }
        });
        if self.cursor.is_held {
            output.platform_output.cursor_icon = egui::CursorIcon::None;
        }
        self.egui.handle_platform_output(&self.handle, output.platform_output.take());
        overlay.draw(gpu, &context, output, &view);
        // On Wayland this holds the next frame back until the compositor wants it.
        if shell.settings().vsync {
            self.handle.pre_present_notify();
        }
        gpu.queue.present(texture);
        self.needs_redraw = pointer_input.is_some() || context.has_requested_repaint();
        if let Some(input) = pointer_input {
            shell.navigate(input);
        }
    }
}
