//! The toolbar, the list, the inspector's frame and the findings.

use egui::{Button, ComboBox, Panel, RichText, ScrollArea, TextEdit, Ui};

use super::desk::Desk;
use super::draft::Draft;
use super::entry::{Entry, kinds, top_fields};
use super::handles::{FINEST_GRID, Tool};
use super::history::Way;
use super::theme::{ALARM, FAINT};
use super::viewport::Order;
use super::{inspector, text};
use crate::level::schema::Rule;

/// Points.
const LIST_WIDTH: f32 = 190.0;
const INSPECTOR_WIDTH: f32 = 326.0;
const FINDINGS_HEIGHT: f32 = 96.0;
/// Metres.
const GRIDS: [f64; 6] = [FINEST_GRID, 0.1, 0.25, 0.5, 1.0, 2.0];
const HELP: &str = "Click to select, with Shift for more.\n\nDrag to orbit, right-drag to look, middle-drag to pan, \
    and scroll to zoom.\n\nW A S D, Q and E fly, faster with Shift. F frames the selection.\n\n\
    P plays from the pointer, and F2 from where the robot was.";

pub fn show(ui: &mut Ui, desk: &mut Desk) -> Vec<Order> {
    let mut orders = Vec::new();
    Panel::top("toolbar").show(ui, |ui| ui.horizontal_wrapped(|ui| toolbar(ui, desk, &mut orders)));
    Panel::bottom("findings").show(ui, |ui| findings(ui, desk, &mut orders));
    Panel::left("list").resizable(false).exact_size(LIST_WIDTH).show(ui, |ui| list(ui, desk, &mut orders));
    Panel::right("inspector").resizable(false).exact_size(INSPECTOR_WIDTH).show(ui, |ui| {
        heading(ui, &desk.draft);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| inspector::show(ui, &mut desk.draft));
    });
    orders
}

fn toolbar(ui: &mut Ui, desk: &mut Desk, orders: &mut Vec<Order>) {
    let is_unsaved = desk.is_unsaved();
    let Desk { draft, viewport, .. } = desk;
    let mut added = None;
    let mut button = |ui: &mut Ui, label: &str, hint: &str, is_enabled: bool, order: Order| {
        let is_lit = order == Order::Use(viewport.tool) || order == Order::Save && is_unsaved;
        let button = ui.add_enabled(is_enabled, Button::new(label).selected(is_lit)).on_hover_text(hint);
        orders.extend(button.clicked().then_some(order));
    };
    button(ui, "Play", "F2", true, Order::Play);
    let ahead = Order::PlayFrom(viewport.ground_ahead(draft));
    button(ui, "Play from here", "From the middle of the picture. P plays from the pointer", true, ahead);
    button(ui, "Save", "Ctrl+S", true, Order::Save);
    button(ui, "Undo", "Ctrl+Z", draft.history.can_go(Way::Undo), Order::Go(Way::Undo));
    button(ui, "Redo", "Ctrl+Y", draft.history.can_go(Way::Redo), Order::Go(Way::Redo));
    ui.separator();
    for (label, key, tool) in [("Move", "1", Tool::Move), ("Resize", "2", Tool::Resize), ("Turn", "3", Tool::Turn)] {
        button(ui, label, key, true, Order::Use(tool));
    }
    ComboBox::from_id_salt("grid").selected_text(format!("Grid {} m", viewport.grid)).show_ui(ui, |ui| {
        for grid in GRIDS {
            ui.selectable_value(&mut viewport.grid, grid, format!("{grid} m"));
        }
    });
    ui.separator();
    ui.menu_button("Add…", |ui| {
        for kind in kinds() {
            if ui.button(&kind.key).on_hover_text(&kind.doc).clicked() {
                added = Some(kind);
            }
        }
    });
    let has_objects = !draft.selected_objects().is_empty();
    button(ui, "Duplicate", "Ctrl+D", has_objects, Order::Duplicate);
    button(ui, "Delete", "Del", has_objects, Order::Delete);
    orders.extend(added.map(|kind| Order::Add(&kind.key)));
    ui.separator();
    let reveal = ui.add_enabled(draft.errors.is_none(), egui::Checkbox::new(&mut draft.scene.reveals, "Show hidden"));
    if reveal.on_hover_text("Draws hidden objects outside lenses too").changed() {
        draft.show();
    }
}

/// An entry's kind, with its name or else the prefab or file that it shows.
fn title(draft: &Draft, entry: Entry) -> String {
    let item = text::find(&draft.document, entry);
    match (entry.index, ["name", "prefab", "file"].iter().find_map(|key| item?.get(key)?.as_str())) {
        _ if entry == Entry::TOP => "level".into(),
        (None, _) => format!("[{}]", entry.table),
        (Some(_), Some(name)) => format!("{}: {name}", entry.table),
        (Some(_), None) => entry.table.into(),
    }
}

fn list(ui: &mut Ui, Desk { draft, search, .. }: &mut Desk, orders: &mut Vec<Order>) {
    ui.add_space(4.0);
    ui.add(TextEdit::singleline(search).hint_text("Find by name or kind"));
    let settings = top_fields().filter(|field| matches!(field.rule, Rule::Table(_) | Rule::Map(_)));
    let settings = [Entry::TOP].into_iter().chain(settings.map(|field| Entry::single(&field.key)));
    let objects = draft.entries.iter().map(|&(_, entry)| entry).filter(|entry| entry.index.is_some());
    let wanted = search.to_lowercase();
    let is_wanted =
        |&entry: &Entry| wanted.split_whitespace().all(|word| title(draft, entry).to_lowercase().contains(word));
    let rows: Vec<Entry> = settings.chain(objects).filter(is_wanted).collect();
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, ui.spacing().interact_size.y, rows.len(), |ui, shown| {
        for &entry in &rows[shown] {
            let line = RichText::new(draft.line_of(entry).map(|line| line.to_string()).unwrap_or_default());
            let row = Button::selectable(draft.selection.contains(&entry), title(draft, entry)).truncate();
            let row = ui.add(row.right_text(line.color(FAINT)).min_size([ui.available_width(), 0.0].into()));
            if row.clicked() {
                let is_adding = ui.input(|input| input.modifiers.shift || input.modifiers.command);
                draft.select(Some(entry), is_adding);
                orders.extend((!is_adding).then_some(Order::Frame));
            }
        }
    });
}

fn heading(ui: &mut Ui, draft: &Draft) {
    ui.add_space(4.0);
    let Some(&entry) = draft.selection.last() else {
        ui.label(HELP);
        return;
    };
    let more = draft.selection.len() - 1;
    ui.heading(title(draft, entry) + &if more > 0 { format!(", and {more} more") } else { String::new() });
    let file = draft.source.path.file_name().unwrap_or_default().display();
    ui.label(draft.line_of(entry).map_or(format!("Not in {file}"), |line| format!("{file}:{line}")));
    if let Some(field) = entry.field() {
        ui.colored_label(FAINT, &field.doc);
    }
    ui.separator();
}

fn findings(ui: &mut Ui, desk: &mut Desk, orders: &mut Vec<Order>) {
    ui.horizontal_wrapped(|ui| {
        ui.label(desk.title());
        if let Some(trouble) = &desk.trouble {
            ui.colored_label(ALARM, trouble);
        }
        if desk.draft.errors.is_some() {
            ui.colored_label(ALARM, "The picture is of the last version that loaded. Mend these errors, or undo.");
        }
    });
    let Draft { findings, selection, .. } = &mut desk.draft;
    let row_height = ui.spacing().interact_size.y;
    let height = (findings.len() as f32 * (row_height + ui.spacing().item_spacing.y)).min(FINDINGS_HEIGHT);
    let area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(height).max_height(height);
    area.show_rows(ui, row_height, findings.len(), |ui, shown| {
        for finding in &findings[shown] {
            let text = format!("line {}: {}", finding.line, finding.message);
            if ui.add(Button::selectable(selection.contains(&finding.entry), text).truncate()).clicked() {
                *selection = vec![finding.entry];
                orders.push(Order::Frame);
            }
        }
    });
}
