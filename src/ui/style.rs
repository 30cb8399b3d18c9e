//! The game's look for text and panels: ink on warm paper.

use std::f32::consts::TAU;

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, vec2};

pub const INK: Color32 = Color32::from_rgb(0x24, 0x1c, 0x3a);
pub const PAPER: Color32 = Color32::from_rgb(0xfa, 0xf3, 0xe3);
pub const SAND: Color32 = Color32::from_rgb(0xef, 0xd7, 0xa7);
pub const CORAL: Color32 = Color32::from_rgb(0xe2, 0x70, 0x4f);
pub const GOLD: Color32 = Color32::from_rgb(0xff, 0xc2, 0x3a);
pub const TEAL: Color32 = Color32::from_rgb(0x35, 0xa3, 0x9b);
pub const LINE: Stroke = Stroke { width: 2.5, color: INK };

/// A card with an ink border and a hard shadow.
pub fn card(painter: &Painter, rect: Rect, fill: Color32) {
    painter.rect_filled(rect.translate(vec2(4.0, 5.0)), 10.0, INK.gamma_multiply(0.45));
    painter.rect(rect, 10.0, fill, LINE, StrokeKind::Middle);
}

/// Paints text several times round a small circle, which makes egui's light face as bold as wanted.
fn thick_text(painter: &Painter, position: Pos2, galley: &std::sync::Arc<egui::Galley>, weight: f32, color: Color32) {
    let copies = (weight * 5.0).clamp(6.0, 36.0) as u32;
    for copy in 0..copies {
        painter.galley(position + Vec2::angled(TAU * copy as f32 / copies as f32) * weight, galley.clone(), color);
    }
}

pub struct Text<'a> {
    pub text: &'a str,
    pub size: f32,
    pub color: Color32,
    /// An ink border, for text that stands directly on the scene.
    pub is_outlined: bool,
    pub wrap: f32,
    /// What would need more rows ends in an ellipsis.
    pub max_rows: usize,
}

impl<'a> Text<'a> {
    pub fn new(text: &'a str, size: f32) -> Self {
        Self { text, size, color: INK, is_outlined: false, wrap: f32::INFINITY, max_rows: usize::MAX }
    }

    pub fn outlined(text: &'a str, size: f32, color: Color32) -> Self {
        Self { color, is_outlined: true, ..Self::new(text, size) }
    }

    /// Keeps text of any length to one row of this width.
    pub fn cut_to(self, width: f32) -> Self {
        Self { wrap: width, max_rows: 1, ..self }
    }

    fn layout(&self, painter: &Painter) -> std::sync::Arc<egui::Galley> {
        let mut job = egui::text::LayoutJob::simple(
            self.text.to_owned(),
            FontId::proportional(self.size),
            Color32::PLACEHOLDER,
            self.wrap,
        );
        (job.wrap.max_rows, job.wrap.break_anywhere) = (self.max_rows, self.max_rows == 1);
        job.sections.iter_mut().for_each(|section| section.format.extra_letter_spacing = self.size * 0.04);
        painter.layout_job(job)
    }

    pub fn extent(&self, painter: &Painter) -> Vec2 {
        self.layout(painter).size()
    }

    pub fn paint(&self, painter: &Painter, anchor: Align2, position: Pos2) -> Rect {
        let galley = self.layout(painter);
        let rect = anchor.anchor_size(position, galley.size());
        let weight = self.size * if self.is_outlined { 0.025 } else { 0.012 };
        if self.is_outlined {
            thick_text(painter, rect.min, &galley, weight + 1.2 + self.size * 0.025, INK);
        }
        thick_text(painter, rect.min, &galley, weight, self.color);
        rect
    }
}

/// The spark, as a four-pointed star.
pub fn spark(painter: &Painter, centre: Pos2, radius: f32, fill: Color32) {
    let point = |index: u32| {
        centre + Vec2::angled(TAU * index as f32 / 8.0) * radius * if index.is_multiple_of(2) { 1.0 } else { 0.48 }
    };
    for tip in [0, 2] {
        let diamond = [tip, tip + 1, tip + 3, tip + 4, tip + 5, tip + 7].map(point);
        painter.add(Shape::convex_polygon(diamond.into(), fill, Stroke::NONE));
    }
    painter.add(Shape::closed_line((0..8).map(point).collect(), Stroke { width: 2.0, ..LINE }));
}
