//! The lines drawn over the picture: outlines, far ends, tracks and wires.

use std::collections::BTreeSet;

use egui::{Color32, Painter, Pos2, Shape, Stroke};

use super::camera::FreeCamera;
use super::document::Document;
use super::entry::EntryId;
use super::guides::{Guide, Meaning};
use super::preview::OUTLINE_RANGE;
use crate::ui::style::{CORAL, GOLD, INK};

const UNSEEN: Color32 = Color32::from_rgba_unmultiplied_const(0x70, 0x48, 0xe8, 150);
pub const MOTION: Color32 = Color32::from_rgb(0x1c, 0xd8, 0xe0);
const WIRE: Color32 = Color32::from_rgb(0xff, 0x4c, 0xb8);
/// Points.
const ARROW: f32 = 11.0;

pub fn paint(painter: &Painter, camera: &FreeCamera, document: &Document) {
    let Document { preview, scope, toml, .. } = document;
    let eye = camera.camera.position;
    let selection = if document.errors.is_none() { &document.selection[..] } else { &[] };
    let unseen = preview.unseen_outlines(eye);
    let open = if scope.is_top_level() { Vec::new() } else { preview.scope_outline(scope, scope.to_world(toml)) };
    let selected = preview.outlines(scope, selection);
    let (far_ends, selected_far_ends) = (preview.far_ends_near(eye), preview.far_ends_of(scope, selection));
    for (lines, width, color) in [
        (&unseen, 1.0, UNSEEN),
        (&far_ends, 1.0, MOTION.lerp_to_gamma(INK, 0.6)),
        (&open, 3.5, INK),
        (&open, 2.0, CORAL),
        (&selected_far_ends, 3.0, INK),
        (&selected_far_ends, 1.5, MOTION),
        (&selected, 3.5, INK),
        (&selected, 2.0, GOLD),
    ] {
        for line in lines.iter().filter_map(|&(_, from, to)| camera.line(from, to)) {
            painter.line_segment(line, Stroke::new(width, color));
        }
    }

    let selection: BTreeSet<EntryId> = selection.iter().copied().collect();
    let near = preview.machinery.guides(scope, &|object, _| object.position.distance(eye) < OUTLINE_RANGE);
    let selected = preview
        .machinery
        .guides(scope, &|_, path| scope.child(path).is_some_and(|made| selection.contains(&made.entry)));
    near.iter().for_each(|guide| paint_guide(painter, camera, guide, 1.2));
    selected.iter().for_each(|guide| paint_guide(painter, camera, guide, 3.0));
}

fn paint_guide(painter: &Painter, camera: &FreeCamera, Guide { meaning, points }: &Guide, width: f32) {
    let color = match meaning {
        Meaning::Track | Meaning::Axis => MOTION,
        Meaning::On | Meaning::Off => WIRE,
        Meaning::Show => Color32::WHITE,
    };
    let mut lines: Vec<[Pos2; 2]> = points.windows(2).filter_map(|ends| camera.line(ends[0], ends[1])).collect();
    let is_end_in_front = points.last().is_some_and(|&end| camera.line(end, end).is_some());
    let arrow = lines.last().filter(|_| is_end_in_front && *meaning != Meaning::Axis).map(|&[from, tip]| {
        let back = (from - tip).normalized() * (ARROW + width) * 0.8;
        vec![tip, tip + back + back.rot90() / 2.5, tip + back - back.rot90() / 2.5]
    });
    if *meaning == Meaning::Off {
        lines.iter_mut().for_each(|[from, to]| *to = from.lerp(*to, 0.5));
    }
    for stroke in [Stroke::new(width + 1.5, INK), Stroke::new(width, color)] {
        painter.extend(lines.iter().map(|&line| Shape::line_segment(line, stroke)));
    }
    painter.extend(arrow.map(|corners| Shape::convex_polygon(corners, color, Stroke::new(1.0, INK))));
}
