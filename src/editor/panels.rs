//! The toolbar, the list, the inspector's heading, the breadcrumbs and the findings.

use egui::{Button, ComboBox, Panel, RichText, ScrollArea, Sense, TextEdit, Ui};

use super::catalogue::{KIT_PREFABS, kit_with};
use super::document::Document;
use super::entry::{EntryId, kinds, top_fields};
use super::gizmo::{FINEST_GRID, Tool};
use super::history::Direction;
use super::session::EditSession;
use super::theme::{ERROR_TEXT, FAINT};
use super::viewport::EditCommand;
use super::{inspector, text};
use crate::level::schema::Rule;

/// Points.
const LIST_WIDTH: f32 = 190.0;
const INSPECTOR_WIDTH: f32 = 326.0;
const FINDINGS_HEIGHT: f32 = 96.0;
const MENU_HEIGHT: f32 = 420.0;
/// Metres.
const GRIDS: [f64; 6] = [FINEST_GRID, 0.1, 0.25, 0.5, 1.0, 2.0];
const HELP: &str = "Click to select, with Shift for more. Double-click a placement to edit its parts.\n\nDrag to orbit, right-drag to look, middle-drag to pan, \
    and scroll to zoom.\n\nW A S D, Q and E fly, faster with Shift. F frames the selection.\n\n\
    Blue lines show motions: 4 gives them handles, and M runs them. Pink lines lead from a switch to what it drives, and white ones to what it shows.\n\n\
    P plays from the pointer, and F2 from where the robot was.";

pub fn show(ui: &mut Ui, session: &mut EditSession) -> Vec<EditCommand> {
    let mut commands = Vec::new();
    Panel::top("toolbar").show(ui, |ui| ui.horizontal_wrapped(|ui| toolbar(ui, session, &mut commands)));
    Panel::bottom("findings").show(ui, |ui| findings(ui, session, &mut commands));
    Panel::left("list").resizable(false).exact_size(LIST_WIDTH).show(ui, |ui| list(ui, session, &mut commands));
    Panel::right("inspector").resizable(false).exact_size(INSPECTOR_WIDTH).show(ui, |ui| {
        heading(ui, &session.document, &mut commands);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| inspector::show(ui, &mut session.document));
    });
    if !session.document.scope.is_top_level() {
        Panel::top("breadcrumbs")
            .show(ui, |ui| ui.horizontal_wrapped(|ui| breadcrumbs(ui, &session.document, &mut commands)));
    }
    commands
}

/// The way from the level to the open placement.
fn breadcrumbs(ui: &mut Ui, Document { scope, toml, .. }: &Document, commands: &mut Vec<EditCommand>) {
    let names = scope.prefab_names(toml).zip(&scope.placements).map(|(name, placement)| match placement.copy {
        0 => name.to_owned(),
        copy => format!("{name}, copy {}", copy + 1),
    });
    for (depth, name) in ["Level".to_owned()].into_iter().chain(names).enumerate() {
        if depth == scope.placements.len() {
            ui.add(Button::new(name).selected(true).sense(Sense::hover()));
        } else {
            commands.extend(ui.button(name).clicked().then_some(EditCommand::LeaveTo(depth)));
            ui.label("›");
        }
    }
    ui.colored_label(FAINT, "Every copy follows. Esc leaves.");
}

fn toolbar(ui: &mut Ui, session: &mut EditSession, commands: &mut Vec<EditCommand>) {
    let is_unsaved = session.is_unsaved();
    let EditSession { document, viewport, .. } = session;
    let mut button = |ui: &mut Ui, label: &str, hint: &str, is_enabled: bool, command: EditCommand| {
        let is_lit = command == EditCommand::UseTool(viewport.tool)
            || command == EditCommand::ToggleMotion && document.preview.motion_time.is_some()
            || command == EditCommand::Save && is_unsaved;
        let button = ui.add_enabled(is_enabled, Button::new(label).selected(is_lit)).on_hover_text(hint);
        commands.extend(button.clicked().then_some(command));
    };
    button(ui, "Play", "F2", true, EditCommand::Play);
    let ahead = EditCommand::PlayFrom(viewport.ground_at_centre(document));
    button(ui, "Play from here", "From the middle of the picture. P plays from the pointer", true, ahead);
    button(ui, "Save", "Ctrl+S", true, EditCommand::Save);
    button(ui, "Undo", "Ctrl+Z", document.history.can_step(Direction::Undo), EditCommand::History(Direction::Undo));
    button(ui, "Redo", "Ctrl+Y", document.history.can_step(Direction::Redo), EditCommand::History(Direction::Redo));
    ui.separator();
    for (label, key, tool) in [
        ("Move", "1", Tool::Move),
        ("Resize", "2", Tool::Resize),
        ("Turn", "3", Tool::Rotate),
        ("Machine", "4", Tool::Machine),
    ] {
        button(ui, label, key, true, EditCommand::UseTool(tool));
    }
    ComboBox::from_id_salt("grid").selected_text(format!("Grid {} m", viewport.grid)).show_ui(ui, |ui| {
        for grid in GRIDS {
            ui.selectable_value(&mut viewport.grid, grid, format!("{grid} m"));
        }
    });
    ui.separator();
    let menu = ui.menu_button("Add…", |ui| add_menu(ui, document));
    let has_objects = !document.selected_objects().is_empty();
    button(ui, "Duplicate", "Ctrl+D", has_objects, EditCommand::Duplicate);
    button(ui, "Delete", "Del", has_objects, EditCommand::Delete);
    ui.separator();
    button(ui, "Run motions", "M", document.errors.is_none(), EditCommand::ToggleMotion);
    if menu.response.clicked() {
        // A model may have been exported since the menu was last open.
        document.files.take();
    }
    if let Some((kind, what)) = menu.inner.flatten() {
        viewport.add(kind, what.as_deref(), document);
    }
    let reveal = ui
        .add_enabled(document.errors.is_none(), egui::Checkbox::new(&mut document.preview.shows_hidden, "Show hidden"));
    if reveal.on_hover_text("Draws hidden objects outside lenses too").changed() {
        document.show();
    }
}

/// Gives the kind that was chosen, with its prefab or file if it needs one.
fn add_menu(ui: &mut Ui, document: &Document) -> Option<(&'static str, Option<String>)> {
    let mut chosen = None;
    for kind in kinds().filter(|kind| !["place", "model"].contains(&&*kind.key)) {
        if ui.button(&kind.key).on_hover_text(&kind.doc).clicked() {
            chosen = Some((&*kind.key, None));
        }
    }
    ui.separator();
    let mut submenu = |title: &str, kind: &'static str, rows: Vec<(String, &str)>, if_none: &str| {
        ui.menu_button(title, |ui| {
            if rows.is_empty() {
                ui.colored_label(FAINT, if_none);
            }
            ScrollArea::vertical().min_scrolled_height(MENU_HEIGHT).max_height(MENU_HEIGHT).show(ui, |ui| {
                for (name, hint) in rows {
                    let row = ui.button(&name);
                    if if hint.is_empty() { row } else { row.on_hover_text(hint) }.clicked() {
                        chosen = Some((kind, Some(name)));
                    }
                }
            });
        });
    };
    let own = document.names_in(&["prefab"]);
    let rows = |names: Vec<String>| names.into_iter().map(|name| (name, "")).collect();
    submenu("model", "model", rows(document.suggestions("model")), "Put a .glb or .gltf file beside the level.");
    let mut prefabs = document.suggestions("prefab");
    prefabs.retain(|name| own.contains(name) || kit_with(name).is_none());
    submenu("place", "place", rows(prefabs), "The level has no prefabs but those of the kits.");
    for kit in KIT_PREFABS.iter() {
        let prefabs = kit.prefabs.iter().filter(|(name, _)| !own.contains(name));
        submenu(kit.name, "place", prefabs.cloned().collect(), "The level has its own of these.");
    }
    chosen
}

/// An entry's kind, with its name or else the prefab or file that it shows.
fn title(document: &Document, entry: EntryId) -> String {
    let item = text::find(&document.toml, entry);
    match (entry.index, ["name", "prefab", "file"].iter().find_map(|key| item?.get(key)?.as_str())) {
        _ if entry == EntryId::TOP => "level".into(),
        (None, _) => format!("[{}]", entry.table),
        (Some(_), Some(name)) => format!("{}: {name}", entry.table),
        (Some(_), None) => entry.table.into(),
    }
}

fn list(ui: &mut Ui, EditSession { document, search, .. }: &mut EditSession, commands: &mut Vec<EditCommand>) {
    ui.add_space(4.0);
    ui.add(TextEdit::singleline(search).hint_text("Find by name or kind"));
    let settings = top_fields().filter(|field| matches!(field.rule, Rule::Table(_) | Rule::Map(_)));
    let settings = [EntryId::TOP].into_iter().chain(settings.map(|field| EntryId::single(&field.key)));
    let objects = document.entries.iter().map(|&(_, entry)| entry).filter(|entry| entry.index.is_some());
    let prefab = document.open_prefab();
    let wanted = search.to_lowercase();
    let is_wanted =
        |&entry: &EntryId| wanted.split_whitespace().all(|word| title(document, entry).to_lowercase().contains(word));
    let rows: Vec<EntryId> = settings.chain(objects).filter(|entry| entry.prefab == prefab).filter(is_wanted).collect();
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, ui.spacing().interact_size.y, rows.len(), |ui, shown| {
        for &entry in &rows[shown] {
            let line = RichText::new(document.line_of(entry).map(|line| line.to_string()).unwrap_or_default());
            let row = Button::selectable(document.selection.contains(&entry), title(document, entry)).truncate();
            let row = ui.add(row.right_text(line.color(FAINT)).min_size([ui.available_width(), 0.0].into()));
            if row.double_clicked() && document.selection == [entry] {
                commands.push(EditCommand::Enter);
            } else if row.clicked() {
                let is_adding = ui.input(|input| input.modifiers.shift || input.modifiers.command);
                document.select(Some(entry), is_adding);
                commands.extend((!is_adding).then_some(EditCommand::FrameSelection));
            }
        }
    });
}

fn heading(ui: &mut Ui, document: &Document, commands: &mut Vec<EditCommand>) {
    ui.add_space(4.0);
    let Some(&entry) = document.selection.last() else {
        ui.label(HELP);
        return;
    };
    let more = document.selection.len() - 1;
    ui.heading(title(document, entry) + &if more > 0 { format!(", and {more} more") } else { String::new() });
    let file = document.source.path.file_name().unwrap_or_default().display();
    ui.label(document.line_of(entry).map_or(format!("Not in {file}"), |line| format!("{file}:{line}")));
    if let Some(field) = entry.field() {
        ui.colored_label(FAINT, &field.doc);
    }
    if document.enterable().is_some() && ui.button("Edit its parts").on_hover_text("Enter").clicked() {
        commands.push(EditCommand::Enter);
    }
    ui.separator();
}

fn findings(ui: &mut Ui, session: &mut EditSession, commands: &mut Vec<EditCommand>) {
    ui.horizontal_wrapped(|ui| {
        ui.label(session.title());
        for message in [&session.file_error, &session.document.notice].into_iter().flatten() {
            ui.colored_label(ERROR_TEXT, message);
        }
        if session.document.errors.is_some() {
            ui.colored_label(ERROR_TEXT, "The picture is of the last version that loaded. Mend these errors, or undo.");
        }
    });
    let Document { findings, selection, .. } = &session.document;
    let row_height = ui.spacing().interact_size.y;
    let height = (findings.len() as f32 * (row_height + ui.spacing().item_spacing.y)).min(FINDINGS_HEIGHT);
    let area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(height).max_height(height);
    area.show_rows(ui, row_height, findings.len(), |ui, shown| {
        for (index, finding) in shown.clone().zip(&findings[shown]) {
            let text = format!("{}: {}", finding.line, finding.message);
            if ui.add(Button::selectable(selection.contains(&finding.entry), text).truncate()).clicked() {
                commands.extend([EditCommand::SelectFinding(index), EditCommand::FrameSelection]);
            }
        }
    });
}
