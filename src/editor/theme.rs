//! egui's widgets in the game's ink and paper.

use egui::{Color32, FontId, Stroke, Style, TextStyle, Visuals, vec2};

use crate::ui::style::{CORAL, GOLD, INK, LINE, PAPER, SAND};

pub const FAINT: Color32 = Color32::from_rgb(0x68, 0x5e, 0x76);
/// Coral, dark enough to read on paper.
pub const ERROR_TEXT: Color32 = Color32::from_rgb(0xb0, 0x2c, 0x14);

pub fn apply(style: &mut Style) {
    let mut visuals = Visuals::light();
    (visuals.panel_fill, visuals.window_fill, visuals.window_stroke) = (PAPER, PAPER, LINE);
    (visuals.extreme_bg_color, visuals.weak_text_color) = (Color32::WHITE, Some(FAINT));
    (visuals.selection.bg_fill, visuals.selection.stroke) = (GOLD, Stroke::new(1.0, INK));
    let widgets = &mut visuals.widgets;
    let lit = SAND.lerp_to_gamma(GOLD, 0.5);
    for (widget, fill) in [
        (&mut widgets.noninteractive, PAPER),
        (&mut widgets.inactive, SAND),
        (&mut widgets.hovered, lit),
        (&mut widgets.open, lit),
        (&mut widgets.active, CORAL),
    ] {
        (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, INK);
        (widget.bg_stroke.color, widget.corner_radius) = (INK, 4.into());
    }
    style.visuals = visuals;
    style.interaction.selectable_labels = false;
    (style.spacing.item_spacing, style.spacing.button_padding) = (vec2(5.0, 4.0), vec2(5.0, 2.0));
    style.spacing.interact_size = vec2(30.0, 20.0);
    for (text, size) in [(TextStyle::Body, 14.0), (TextStyle::Button, 14.0), (TextStyle::Heading, 19.0)] {
        style.text_styles.insert(text, FontId::proportional(size));
    }
}
