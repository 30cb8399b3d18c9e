//! What is drawn over the scene, with egui. It is laid out in points, on a screen 720 high.

pub mod debug;
mod fonts;
mod hud;
#[cfg(feature = "tools")]
pub mod map;
mod menu;
pub mod style;
#[cfg(test)]
mod tests;

use glam::UVec2;

use self::debug::FrameTimes;
pub use self::fonts::context;
use crate::shell::{MenuInput, Shell};

/// The least room that the layout needs, in points.
const DESIGN_SIZE: glam::Vec2 = glam::Vec2::new(860.0, 720.0);

pub fn pixels_per_point(window: UVec2) -> f32 {
    (window.as_vec2() / DESIGN_SIZE).min_element().max(0.25)
}

/// A frame's input for an image of `size` pixels, with nothing pressed.
pub fn input_for(size: UVec2, pixels_per_point: f32) -> egui::RawInput {
    let points = egui::vec2(size.x as f32, size.y as f32) / pixels_per_point;
    let mut input =
        egui::RawInput { screen_rect: Some(egui::Rect::from_min_size(egui::Pos2::ZERO, points)), ..Default::default() };
    input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(pixels_per_point);
    input
}

/// Snapped to whole pixels, the copies that thicken small letters would make them ragged.
fn smooth_text(ui: &egui::Ui) {
    ui.ctx().tessellation_options_mut(|options| options.round_text_to_pixels = false);
}

/// Gives what the pointer did to the menu.
pub fn draw(ui: &mut egui::Ui, shell: &Shell, times: &FrameTimes) -> Option<MenuInput> {
    let (painter, screen) = (ui.painter().clone(), ui.ctx().content_rect());
    smooth_text(ui);
    if shell.shows_debug {
        debug::draw(&painter, screen, &shell.game, times);
    }
    let input = match shell.menu() {
        Some(menu) => menu::draw(ui, screen, shell, &menu),
        None => {
            hud::draw(&painter, screen, shell);
            None
        }
    };
    if let Some(message) = shell.notice.text() {
        hud::notice(&painter, screen, message);
    }
    if shell.fade.opacity > 0.0 {
        painter.rect_filled(screen, 0.0, style::INK.gamma_multiply(shell.fade.opacity));
    }
    if let Some(report) =
        shell.problems.as_ref().or(shell.shader_problems.as_ref()).filter(|_| shell.failure().is_none())
    {
        hud::problems(&painter, screen, screen.min + egui::vec2(24.0, 76.0), report);
    }
    input
}
