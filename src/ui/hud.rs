//! What is shown during play: sparks, time, signs, notices and a level file's problems.

use egui::{Align2, Color32, FontId, Painter, Rect, vec2};

use super::style::{self, CORAL, GOLD, INK, PAPER, SAND, Text};
use crate::level::Report;
use crate::shell::{Screen, Shell, byline, format_time, seconds_played};
use crate::sim::objects::pickup;

/// Seconds for which a level's name stays up.
const NAME_TIME: f32 = 3.5;
const PROBLEMS_SHOWN: usize = 4;

pub fn draw(painter: &Painter, screen: Rect, shell: &Shell) {
    let (sim, view) = (&shell.game.sim, &shell.game.view);
    if shell.sparks_in_level > 0 {
        // The star swells for a moment whenever the count goes up.
        let shown = painter.ctx().animate_value_with_time(egui::Id::unique("sparks"), sim.pickups as f32, 0.3);
        let swell = ((sim.pickups as f32 - shown).clamp(0.0, 1.0) * std::f32::consts::PI).sin();
        style::spark(painter, screen.min + vec2(44.0, 42.0), 20.0 + 9.0 * swell, GOLD);
        let found = pickup::count_found(sim);
        if found > sim.pickups {
            let again = format!("{} this time", sim.pickups);
            Text::outlined(&again, 17.0, PAPER).paint(painter, Align2::LEFT_CENTER, screen.min + vec2(76.0, 70.0));
        }
        let count = format!("{found} / {}", shell.sparks_in_level);
        Text::outlined(&count, 28.0, PAPER).paint(painter, Align2::LEFT_CENTER, screen.min + vec2(76.0, 42.0));
    }
    if !sim.finished {
        Text::outlined(&format_time(seconds_played(sim)), 22.0, PAPER).paint(
            painter,
            Align2::LEFT_CENTER,
            screen.right_top() + vec2(-104.0, 42.0),
        );
    }

    if shell.screen() == Screen::Unfocused {
        return caption(painter, screen.center_top() + vec2(0.0, 60.0), "Paused. Click or move to go on", screen);
    }
    // The name slides in from above and out again, since a see-through thick letter would blotch.
    let shown = (view.time as f32 * 3.0).min((NAME_TIME - view.time as f32) * 3.0).min(1.0);
    if shown > 0.0 {
        let drop = 110.0 - 180.0 * (1.0 - shown).powi(2);
        let (settings, width) = (&sim.level.settings, screen.width() - 80.0);
        let name = Text::outlined(&settings.name, 50.0, PAPER).cut_to(width);
        let name = name.paint(painter, Align2::CENTER_CENTER, screen.center_top() + vec2(0.0, drop));
        let byline = byline(&settings.author);
        Text::outlined(&byline, 24.0, PAPER).cut_to(width).paint(painter, Align2::CENTER_TOP, name.center_bottom());
    }
    if let Some(text) = view.sign(sim) {
        caption(painter, screen.center_bottom() - vec2(0.0, 36.0), &shell.controls.expand_prompts(&text), screen);
    }
}

/// A card of text, centred above `foot`.
fn caption(painter: &Painter, foot: egui::Pos2, text: &str, screen: Rect) {
    let text = Text { wrap: (screen.width() - 120.0).min(820.0), ..Text::new(text, 22.0) };
    let rect = Align2::CENTER_BOTTOM.anchor_size(foot, text.extent(painter) + vec2(44.0, 22.0));
    style::card(painter, rect, PAPER);
    text.paint(painter, Align2::CENTER_CENTER, rect.center());
}

pub fn notice(painter: &Painter, screen: Rect, message: &str) {
    let text = Text { wrap: 520.0, ..Text::new(message, 18.0) };
    let rect =
        Align2::RIGHT_TOP.anchor_size(screen.right_top() + vec2(-24.0, 72.0), text.extent(painter) + vec2(32.0, 20.0));
    style::card(painter, rect, SAND);
    text.paint(painter, Align2::CENTER_CENTER, rect.center());
}

pub fn problems(painter: &Painter, screen: Rect, corner: egui::Pos2, Report { paragraphs: problems, .. }: &Report) {
    let mut text = problems[..problems.len().min(PROBLEMS_SHOWN)].join("\n\n");
    if problems.len() > PROBLEMS_SHOWN {
        text += "\n\nThere are more: `inkfall check` and edit mode list them all.";
    }
    let galley = painter.layout(text, FontId::monospace(15.0), Color32::WHITE, screen.width() - 2.0 * corner.x - 32.0);
    let rect = Rect::from_min_size(corner, galley.size() + vec2(32.0, 24.0));
    painter.rect(rect, 10.0, INK.gamma_multiply(0.94), (3.0, CORAL), egui::StrokeKind::Middle);
    painter.galley(rect.min + vec2(16.0, 12.0), galley, Color32::WHITE);
}
