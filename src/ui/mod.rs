//! What is drawn over the picture, with egui.

pub mod map;
mod style;

use glam::UVec2;

/// A frame's input for a picture of `size` pixels, with nothing pressed.
pub fn input_for(size: UVec2, pixels_per_point: f32) -> egui::RawInput {
    let points = egui::vec2(size.x as f32, size.y as f32) / pixels_per_point;
    let mut input =
        egui::RawInput { screen_rect: Some(egui::Rect::from_min_size(egui::Pos2::ZERO, points)), ..Default::default() };
    input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(pixels_per_point);
    input
}
