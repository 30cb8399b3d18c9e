//! The marks and key on `inkfall map`'s picture.

use std::collections::HashSet;

use egui::{Align2, Color32, Painter, Pos2, StrokeKind, pos2, vec2};
use glam::{UVec2, Vec2, Vec3};

use super::style::{self, CORAL, GOLD, LINE, PAPER, TEAL, Text};
use crate::scene::Camera;
use crate::sim::Sim;
use crate::sim::components::{LevelIndex, Objective};
use crate::sim::objects::checkpoint::Checkpoint;

const KEY: [(&str, Color32); 5] = [
    ("spawn", Color32::from_rgb(0x58, 0xe0, 0x6a)),
    ("pickup", GOLD),
    ("checkpoint", TEAL),
    ("switch", CORAL),
    ("goal", Color32::from_rgb(0xc8, 0x5c, 0xff)),
];
/// With more marks than this, their labels would hide the level.
const MAX_LABELS: usize = 80;
/// Pixels. Of the marks of one kind in a square this wide, only one is drawn.
const MARK_SPACING: f32 = 10.0;
/// Points: the strip that holds the key, along the top.
pub const KEY_HEIGHT: f32 = 36.0;
/// Points: the least room for the key and the level.
const DESIGN_SIZE: Vec2 = Vec2::new(720.0, 360.0);

/// In a small picture the marks and the key shrink with the level.
pub fn pixels_per_point(size: UVec2) -> f32 {
    (size.as_vec2() / DESIGN_SIZE).min_element().clamp(0.25, 1.0)
}

pub fn draw(ui: &mut egui::Ui, sim: &Sim, camera: &Camera) {
    let (painter, screen) = (ui.painter(), ui.ctx().content_rect());
    super::smooth_text(ui);
    let project =
        |point: Vec3| camera.project(point, Vec2::new(screen.width(), screen.height())).map(|at| pos2(at.x, at.y));
    let level = &sim.level;
    let is_marked = |entity: &_| sim.has::<Objective>(*entity) || sim.has::<Checkpoint>(*entity);
    let marked = sim.level_entities().into_iter().filter(is_marked).filter_map(|entity| sim.component(entity));
    let marked = marked.map(|LevelIndex(index)| &level.objects[index]);
    let mut marks: Vec<(&str, Vec3, String)> =
        marked.map(|object| (object.kind.table(), object.position, level.label(object))).collect();
    marks.push(("spawn", level.settings.player.position, "spawn".into()));
    let mut taken = HashSet::new();
    for (kind, position, label) in &marks {
        if let Some(at) = project(*position)
            && (marks.len() <= MAX_LABELS || taken.insert((kind, [at.x, at.y].map(|at| (at / MARK_SPACING) as i32))))
        {
            mark(painter, kind, at);
            if marks.len() <= MAX_LABELS {
                Text::outlined(label, 14.0, PAPER).paint(painter, Align2::CENTER_TOP, at + vec2(0.0, 13.0));
            }
        }
    }

    let strip = screen.with_max_y(KEY_HEIGHT);
    painter.rect(strip, 0.0, PAPER, LINE, StrokeKind::Outside);
    let mut at = strip.left_center() + vec2(22.0, 0.0);
    for (kind, _) in KEY {
        mark(painter, kind, at);
        at.x = Text::new(kind, 16.0).paint(painter, Align2::LEFT_CENTER, at + vec2(17.0, 0.0)).right() + 28.0;
    }
    Text::new("-Z is up, +X is right", 16.0).paint(
        painter,
        Align2::RIGHT_CENTER,
        strip.right_center() - vec2(12.0, 0.0),
    );
}

fn mark(painter: &Painter, kind: &str, at: Pos2) {
    match KEY.iter().find(|(name, _)| *name == kind) {
        Some(("pickup", color)) => style::spark(painter, at, 13.0, *color),
        Some((_, color)) => {
            painter.circle(at, 9.0, *color, LINE);
        }
        None => {}
    }
}
