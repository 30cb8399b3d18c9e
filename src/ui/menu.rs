//! Draws a menu down the left of the screen, and turns the pointer into menu input.

use std::ops::Range;

use egui::{Align2, Painter, Pos2, Rect, Sense, StrokeKind, pos2, vec2};

use super::hud;
use super::style::{self, CORAL, GOLD, INK, LINE, PAPER, SAND, TEAL, Text};
use crate::shell::menu::{Destination, Menu, MenuAction, MenuItem, Widget};
use crate::shell::{MenuInput, Screen, Shell};

/// Points.
const MARGIN: f32 = 56.0;
const NARROW_WIDTH: f32 = 320.0;
/// Still clear of the robot on a wide screen.
const WIDE_WIDTH: f32 = 500.0;
const TRACK_WIDTH: f32 = 150.0;
/// Taken at the right of a row by a score or a line of text.
const VALUE_WIDTH: f32 = 224.0;
/// A longer menu scrolls.
const MAX_ROWS: usize = 12;
const MAX_TALL_ROWS: usize = 9;

pub fn draw(ui: &mut egui::Ui, screen: Rect, shell: &Shell, menu: &Menu) -> Option<MenuInput> {
    let painter = ui.painter().clone();
    let is_title = shell.screen() == Screen::Title;
    shade_left(&painter, screen);

    let has_byline = |item: &MenuItem| matches!(&item.widget, Widget::Score { byline, .. } if !byline.is_empty());
    let is_tall = menu.items.len() < MAX_TALL_ROWS || menu.items.iter().any(has_byline);
    let (row, max_rows) = if is_tall { (58.0, MAX_TALL_ROWS) } else { (46.0, MAX_ROWS) };
    let shown = shown_rows(ui, shell.selected(), menu.items.len(), max_rows);
    let title = Text::outlined(&menu.title, if is_title { 132.0 } else { 52.0 }, PAPER);
    let height = title.extent(&painter).y + 24.0 + 34.0 * menu.notes.len() as f32 + row * shown.len() as f32;
    // A report needs all the room below the menu.
    let mut cursor =
        pos2(MARGIN, if shell.failure().is_some() { 24.0 } else { (screen.height() - 40.0 - height) / 2.0 });
    let heading = title.paint(&painter, Align2::LEFT_TOP, cursor);
    if is_title {
        style::spark(&painter, heading.right_top() + vec2(18.0, 36.0), 30.0, GOLD);
    }
    cursor.y = heading.bottom() + 8.0;
    for note in &menu.notes {
        Text::outlined(note, 24.0, PAPER).cut_to(screen.width() - 2.0 * MARGIN).paint(
            &painter,
            Align2::LEFT_TOP,
            cursor,
        );
        cursor.y += 34.0;
    }
    cursor.y += 16.0;

    let width = if menu.items.iter().all(|item| item.widget == Widget::None) { NARROW_WIDTH } else { WIDE_WIDTH };
    let mut input = None;
    for (index, item) in shown.clone().zip(&menu.items[shown.clone()]) {
        let rect = Rect::from_min_size(cursor + vec2(0.0, row * (index - shown.start) as f32), vec2(width, row - 11.0));
        draw_item(&painter, rect, item, index == shell.selected());
        input = pointer(ui, rect, index, item).or(input);
    }
    let list = Rect::from_min_size(cursor, vec2(width, row * shown.len() as f32 - 11.0));
    input = scroll_bar(ui, list, shown, menu.items.len()).or(input);
    if let Some(report) = shell.failure() {
        hud::problems(&painter, screen, list.left_bottom() + vec2(0.0, 24.0), report);
        return input;
    }
    let prompt =
        shell.controls.expand_prompts(if is_title { "{accept} Choose" } else { "{accept} Choose      {back} Back" });
    Text::outlined(&prompt, 18.0, PAPER).paint(&painter, Align2::LEFT_BOTTOM, pos2(MARGIN, screen.bottom() - 22.0));
    input
}

/// Scrolls no further than it must to show the selected item, so that a row never moves from under the pointer.
fn shown_rows(ui: &egui::Ui, selected: usize, count: usize, max_rows: usize) -> Range<usize> {
    let rows = count.min(max_rows);
    ui.data_mut(|data| {
        let first: &mut usize = data.get_temp_mut_or_default(ui.scope_id().with("first row"));
        *first = (*first).clamp((selected + 1).saturating_sub(rows), selected).min(count - rows);
        *first..*first + rows
    })
}

/// The wheel and the bar scroll a long menu, by selecting an item that is out of sight.
fn scroll_bar(ui: &mut egui::Ui, list: Rect, shown: Range<usize>, count: usize) -> Option<MenuInput> {
    if shown.len() == count {
        return None;
    }
    let bar = Rect::from_x_y_ranges(list.right() + 20.0..=list.right() + 34.0, list.y_range());
    let height_of = |index: usize| bar.top() + bar.height() * index as f32 / count as f32;
    let thumb = Rect::from_x_y_ranges(bar.x_range(), height_of(shown.start)..=height_of(shown.end));
    ui.painter().rect_filled(bar, 7.0, INK.gamma_multiply(0.45));
    ui.painter().rect(thumb, 7.0, PAPER, LINE, StrokeKind::Middle);

    let held_at =
        ui.interact(bar.expand(6.0), ui.scope_id().with("bar"), Sense::CLICK | Sense::DRAG).interact_pointer_pos();
    let notch = |event: &egui::Event| match event {
        egui::Event::MouseWheel { delta, .. } if delta.y != 0.0 => -delta.y.signum(),
        _ => 0.0,
    };
    let by_wheel = || ui.input(|input| input.events.iter().map(notch).sum());
    let rows = held_at.map_or_else(by_wheel, |at| (at.y - thumb.center().y) / bar.height() * count as f32) as isize;
    let edge = if rows < 0 { shown.start } else { shown.end - 1 };
    (rows != 0).then(|| MenuInput::Hover(edge.saturating_add_signed(rows)))
}

/// A gradient that darkens the scene behind the menu.
fn shade_left(painter: &Painter, screen: Rect) {
    let mut mesh = egui::Mesh::default();
    for (x, opacity) in [(0.0, 0.55), (760.0, 0.0)] {
        for y in [screen.top(), screen.bottom()] {
            mesh.colored_vertex(pos2(x, y), INK.gamma_multiply(opacity));
        }
    }
    mesh.indices = vec![0, 1, 2, 1, 2, 3];
    painter.add(mesh);
}

fn track(rect: Rect) -> Rect {
    Rect::from_center_size(rect.right_center() - vec2(96.0 + TRACK_WIDTH / 2.0, 0.0), vec2(TRACK_WIDTH, 10.0))
}

fn pointer(ui: &mut egui::Ui, rect: Rect, index: usize, item: &MenuItem) -> Option<MenuInput> {
    // No focus, so that egui leaves the keyboard to the game.
    let response = ui.interact(rect, ui.scope_id().with(index), Sense::CLICK | Sense::DRAG);
    // A drag that began on the track keeps hold of it, however far it strays.
    let began_at = ui.input(|input| input.pointer.press_origin());
    let held_at = response.interact_pointer_pos().filter(|&at| began_at.unwrap_or(at).x > track(rect).left() - 20.0);
    match (&item.widget, held_at) {
        (Widget::Slider { .. }, Some(at)) => Some(MenuInput::Drag(index, (at.x - track(rect).left()) / TRACK_WIDTH)),
        _ if response.clicked() || response.drag_stopped() && response.contains_pointer() => {
            Some(MenuInput::Click(index))
        }
        // A pointer that is only lying there must not take the selection from the keys.
        _ => (response.hovered() && ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO))
            .then_some(MenuInput::Hover(index)),
    }
}

/// Only a level's title can be too long for its row, or have an author under it.
fn draw_label(painter: &Painter, rect: Rect, item: &MenuItem) {
    let left = rect.left_center() + vec2(20.0, 0.0);
    let is_level = matches!(item.action, MenuAction::Go(Destination::UserLevel(_)));
    let width = if is_level { rect.width() - 20.0 - VALUE_WIDTH } else { f32::INFINITY };
    let write = |text, size, drop| {
        Text::new(text, size).cut_to(width).paint(painter, Align2::LEFT_CENTER, left + vec2(0.0, drop))
    };
    match &item.widget {
        Widget::Score { byline, .. } if !byline.is_empty() => {
            write(&item.label, 21.0, -9.5);
            write(byline, 17.0, 11.5)
        }
        _ => write(&item.label, 23.0, 0.0),
    };
}

fn draw_item(painter: &Painter, rect: Rect, item: &MenuItem, is_selected: bool) {
    style::card(
        painter,
        if is_selected { rect.expand2(vec2(8.0, 2.0)) } else { rect },
        if is_selected { GOLD } else { PAPER },
    );
    draw_label(painter, rect, item);
    let right = rect.right_center() - vec2(20.0, 0.0);
    let value = |text: &str, at: Pos2| Text::new(text, 21.0).paint(painter, Align2::RIGHT_CENTER, at);
    match &item.widget {
        Widget::None => {}
        Widget::Text(text) => {
            value(text, right);
        }
        Widget::Slider { share, text } => {
            let track = track(rect);
            let knob = track.left_center() + vec2(TRACK_WIDTH * share, 0.0);
            painter.rect_filled(track, 5.0, SAND);
            painter.rect_filled(track.with_max_x(knob.x), 5.0, TEAL);
            painter.rect_stroke(track, 5.0, LINE, StrokeKind::Middle);
            painter.circle(knob, 10.0, CORAL, LINE);
            value(text, right);
        }
        Widget::Toggle(is_on) => {
            let slot = Rect::from_center_size(right - vec2(102.0, 0.0), vec2(52.0, 24.0));
            painter.rect(slot, 12.0, if *is_on { TEAL } else { SAND }, LINE, StrokeKind::Middle);
            painter.circle(slot.center() + vec2(if *is_on { 14.0 } else { -14.0 }, 0.0), 9.0, PAPER, LINE);
            value(if *is_on { "On" } else { "Off" }, right);
        }
        Widget::Score { of: 0, note, .. } => {
            value(note, right);
        }
        Widget::Score { sparks, of, note, .. } => {
            value(note, right);
            value(&format!("{sparks} / {of}"), right - vec2(92.0, 0.0));
            style::spark(painter, right - vec2(184.0, 0.0), 13.0, if sparks >= of { CORAL } else { SAND });
        }
    }
}
