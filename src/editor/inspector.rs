//! A control for every key of an entry, made from the schema alone.

use egui::{Align, CollapsingHeader, ComboBox, DragValue, Layout, RichText, TextEdit, Ui, vec2};
use serde_json::{Value, json};

use super::document::Document;
use super::entry::{Change, EntryId, PathSegment, minimal_value, required_fields, top_fields};
use super::theme::FAINT;
use crate::level::schema::{Field, Rule};
use crate::level::values::Color;

/// Points.
const CONTROLS_WIDTH: f32 = 194.0;
const NUMBER_WIDTH: f32 = 46.0;
const BUTTON_ROOM: f32 = 32.0;
/// What several objects cannot usefully share.
const OWN_KEYS: [&str; 2] = ["name", "position"];

/// Shows the last entry selected. A change goes to all the selected entries of its kind.
pub fn show(ui: &mut Ui, document: &mut Document) {
    let Some(&entry) = document.selection.last() else { return };
    let mut inspector = Inspector { document, right_edge: ui.max_rect().right(), path: Vec::new(), changed: None };
    ui.push_id(entry, |ui| inspector.entry(ui, entry));
    let Some(FieldEdit { keys, value, shown, default }) = inspector.changed else { return };
    let is_shared = !OWN_KEYS.iter().any(|&own| keys == [own.into()]);
    let targets = document.selection.iter().filter(|&&other| other == entry || is_shared && other.table == entry.table);
    let change = |&entry: &EntryId| {
        let all = document.pending_keys(entry);
        let own = keys.iter().try_fold(&all, |table, step| match step {
            PathSegment::Key(key) => table.get(key),
            PathSegment::Index(index) => table.get(index),
        });
        let own = own.or(default.as_ref()).unwrap_or_default();
        Change { entry, keys: keys.clone(), value: value.as_ref().map(|value| changed_alike(own, &shown, value)) }
    };
    let changes = targets.map(change).collect();
    if document.pending.last().is_some_and(|earlier| (earlier.entry, &earlier.keys) != (entry, &keys)) {
        document.commit();
    }
    document.set_pending(changes);
}

/// `own`, changed as `shown` was to give `new`. The rest of a list stays its own.
fn changed_alike(own: &Value, shown: &Value, new: &Value) -> Value {
    let (Value::Array(own), Value::Array(shown), Value::Array(new)) = (own, shown, new) else { return new.clone() };
    if own == shown {
        new.clone().into()
    } else if new.len() != shown.len() {
        let kept = own.iter().filter(|word| new.contains(word) || !shown.contains(word));
        kept.chain(new.iter().filter(|word| !shown.contains(word) && !own.contains(word))).cloned().collect()
    } else {
        let pick =
            |(index, new): (usize, &Value)| own.get(index).filter(|_| *new == shown[index]).unwrap_or(new).clone();
        new.iter().enumerate().map(pick).collect()
    }
}

#[derive(Default)]
struct FieldEdit {
    keys: Vec<PathSegment>,
    /// None takes the key away.
    value: Option<Value>,
    /// What the control held before, and what an entry without the key has.
    shown: Value,
    default: Option<Value>,
}

struct Inspector<'a> {
    document: &'a Document,
    /// Taken once, since a row that overflows would widen all those below it.
    right_edge: f32,
    /// From the entry to the key being shown.
    path: Vec<PathSegment>,
    changed: Option<FieldEdit>,
}

impl Inspector<'_> {
    fn change(&mut self, value: Option<Value>) {
        self.changed = Some(FieldEdit { keys: self.path.clone(), value, ..FieldEdit::default() });
    }

    fn within(&mut self, ui: &mut Ui, step: PathSegment, show: impl FnOnce(&mut Self, &mut Ui)) {
        let id = format!("{step:?}");
        self.path.push(step);
        ui.push_id(id, |ui| show(self, ui));
        self.path.pop();
    }

    fn entry(&mut self, ui: &mut Ui, entry: EntryId) {
        match entry.field() {
            Some(field) => self.table(ui, &field.rule, &self.document.pending_keys(entry), !field.required),
            None => {
                let is_text = |rule: &Rule| matches!(rule, Rule::Text { .. });
                let holds_text = |field: &&Field| {
                    if let Rule::List { item, .. } = &field.rule { is_text(item) } else { is_text(&field.rule) }
                };
                for field in top_fields().filter(holds_text) {
                    // Reading the whole document for each frame would be slow.
                    let written = self.document.toml.get(&field.key).map(super::text::read);
                    let pending =
                        self.document.pending.iter().find(|change| change.keys == [field.key.as_str().into()]);
                    self.field(ui, field, &pending.map_or(written, |change| change.value.clone()).unwrap_or_default());
                }
            }
        }
    }

    fn table(&mut self, ui: &mut Ui, rule: &Rule, keys: &Value, is_optional: bool) {
        // Setting any key would make the table, but some tables need certain keys to load at all.
        if !keys.is_null() || rule.table().is_none_or(|table| required_fields(table).next().is_none()) {
            for field in rule.table().into_iter().flat_map(|table| &table.fields) {
                self.field(ui, field, &keys[&field.key]);
            }
            if let Rule::Map(rule) = rule {
                self.map(ui, rule, keys);
            }
        }
        if is_optional && !matches!(rule, Rule::List { .. }) {
            let label = if keys.is_null() { "Add this table" } else { "Remove this table" };
            if ui.button(label).clicked() {
                self.change(keys.is_null().then(|| minimal_value(rule)));
            }
        }
    }

    fn map(&mut self, ui: &mut Ui, rule: &Rule, keys: &Value) {
        for (key, value) in keys.as_object().into_iter().flatten() {
            self.within(ui, key.as_str().into(), |inspector, ui| inspector.row(ui, key, rule, value, None));
        }
        let id = ui.scope_id().with("new key");
        let mut name: String = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        ui.horizontal(|ui| {
            ui.add(
                TextEdit::singleline(&mut name)
                    .hint_text("new name")
                    .desired_width(ui.available_width() - CONTROLS_WIDTH),
            );
            if ui.add_enabled(!name.is_empty() && keys.get(&name).is_none(), egui::Button::new("Add")).clicked() {
                self.within(ui, PathSegment::Key(std::mem::take(&mut name)), |inspector, _| {
                    inspector.change(Some(minimal_value(rule)))
                });
            }
        });
        ui.data_mut(|data| data.insert_temp(id, name));
    }

    fn field(&mut self, ui: &mut Ui, field: &Field, value: &Value) {
        let Field { key, rule, doc, .. } = field;
        self.within(ui, key.as_str().into(), |inspector, ui| match rule {
            Rule::Table(_) => {
                let header = CollapsingHeader::new(label(key, value)).default_open(!value.is_null());
                header.show(ui, |ui| inspector.table(ui, rule, value, true)).header_response.on_hover_text(doc);
            }
            Rule::List { .. } if rule.table().is_some() => {
                for (index, part) in value.as_array().into_iter().flatten().enumerate() {
                    inspector.within(ui, PathSegment::Index(index), |inspector, ui| {
                        ui.collapsing(format!("{key} {}", index + 1), |ui| inspector.table(ui, rule, part, false));
                    });
                }
            }
            _ => inspector.row(ui, key, rule, value, Some(field)),
        });
    }

    fn row(&mut self, ui: &mut Ui, key: &str, rule: &Rule, written: &Value, field: Option<&Field>) {
        let label_width = self.right_edge - ui.cursor().left() - CONTROLS_WIDTH;
        ui.horizontal(|ui| {
            ui.allocate_ui(vec2(label_width, ui.spacing().interact_size.y), |ui| {
                ui.set_min_width(label_width);
                let name = ui.add(egui::Label::new(label(key, written)).truncate());
                if let Some(field) = field {
                    name.on_hover_text(format!("{}\nIt takes {}.", field.doc, rule.describe()));
                }
            });
            let default = field.and_then(|field| field.default.as_ref());
            let shown = Some(written).filter(|written| !written.is_null()).or(default).cloned();
            let single = if let Rule::Either(rules) = rule { &rules[0] } else { rule };
            let is_plain_text = matches!(single, Rule::Text { format } if !format.ends_with("colour"));
            if let Some(shown) = shown.or(is_plain_text.then(|| json!(""))) {
                let shown = if fits(rule, &shown) { shown } else { minimal_value(rule) };
                let mut value = shown.clone();
                if self.control(ui, rule, &mut value) {
                    // Emptying an optional text takes its key away.
                    let value = Some(value).filter(|value| value != "" || field.is_none_or(|field| field.required));
                    self.changed = Some(FieldEdit { keys: self.path.clone(), value, shown, default: default.cloned() });
                }
            } else if ui.button("Set").clicked() {
                self.change(Some(self.first_value(key, rule)));
            }
            let is_removable = !written.is_null() && field.is_none_or(|field| !field.required);
            if is_removable && ui.small_button("×").on_hover_text("Remove this key").clicked() {
                self.change(None);
            }
        });
    }

    /// What a key starts as when it is set.
    fn first_value(&self, key: &str, rule: &Rule) -> Value {
        if let Rule::List { item, length: None } = rule
            && matches!(**item, Rule::Text { .. })
        {
            return json!([""]);
        }
        let position = self.document.selection.last().map(|&entry| self.document.keys(entry)["position"].take());
        // That is where a pivot is until it is set.
        position.filter(|position| key == "pivot" && fits(rule, position)).unwrap_or_else(|| minimal_value(rule))
    }

    /// Gives whether the author changed `value`.
    fn control(&mut self, ui: &mut Ui, rule: &Rule, value: &mut Value) -> bool {
        let before = value.clone();
        match rule {
            Rule::Flag => {
                let mut is_on = value.as_bool().unwrap_or(false);
                if ui.checkbox(&mut is_on, "").changed() {
                    *value = is_on.into();
                }
            }
            &Rule::Number { min, max, whole } => number(ui, min, max, whole, value),
            Rule::Text { format } => *value = self.text(ui, format, value.as_str().unwrap_or_default().into()).into(),
            Rule::Choice(words) => {
                ComboBox::from_id_salt("choice").selected_text(before.as_str().unwrap_or_default()).show_ui(ui, |ui| {
                    for word in words {
                        ui.selectable_value(value, json!(word), word);
                    }
                });
            }
            Rule::List { item, length } => {
                let mut items = value.as_array().cloned().unwrap_or_default();
                if let Rule::Choice(words) = &**item {
                    let room = vec2(self.right_edge - ui.cursor().left() - BUTTON_ROOM, ui.spacing().interact_size.y);
                    ui.allocate_ui_with_layout(room, Layout::left_to_right(Align::Min).with_main_wrap(true), |ui| {
                        words.iter().for_each(|word| tick_box(ui, word, &mut items));
                    });
                } else if length.is_none() {
                    ui.vertical(|ui| self.growing_list(ui, item, &mut items));
                } else {
                    for value in &mut items {
                        self.control(ui, item, value);
                    }
                }
                *value = items.into();
            }
            Rule::Either(rules) => {
                let (fitting, others): (Vec<&Rule>, Vec<_>) =
                    rules.iter().partition(|rule| matches!(rule, Rule::List { .. }) == value.is_array());
                if let Some(rule) = fitting.first() {
                    self.right_edge -= BUTTON_ROOM;
                    self.control(ui, rule, value);
                    self.right_edge += BUTTON_ROOM;
                }
                if let Some(other) = others.first()
                    && ui.small_button("…").on_hover_text(format!("Use {}", other.describe())).clicked()
                {
                    *value = match other {
                        Rule::List { length, .. } => vec![before.clone(); length.unwrap_or(1)].into(),
                        _ => before.get(0).cloned().unwrap_or_else(|| minimal_value(other)),
                    };
                }
            }
            Rule::Table(_) | Rule::Map(_) => {}
        }
        *value != before
    }

    /// A row for each item, such as the points of a path.
    fn growing_list(&mut self, ui: &mut Ui, item: &Rule, items: &mut Vec<Value>) {
        for (index, value) in items.iter_mut().enumerate() {
            ui.push_id(index, |ui| ui.horizontal(|ui| self.control(ui, item, value)));
        }
        ui.horizontal(|ui| {
            if ui.small_button("+").on_hover_text("Add an item").clicked() {
                items.push(items.last().cloned().unwrap_or_else(|| minimal_value(item)));
            }
            if items.len() > 1 && ui.small_button("-").on_hover_text("Remove the last item").clicked() {
                items.pop();
            }
        });
    }

    fn text(&self, ui: &mut Ui, format: &str, mut text: String) -> String {
        if format.ends_with("colour") {
            let hex = self.document.level.settings.palette.get(&text).unwrap_or(&text);
            let [_, mut rgb @ ..] = Color::parse(hex).map_or(0, |color| color.0).to_be_bytes();
            if ui.color_edit_button_srgb(&mut rgb).changed() {
                text = Color(u32::from_be_bytes([0, rgb[0], rgb[1], rgb[2]])).into();
            }
        }
        let suggestions = self.document.suggestions(format);
        let room = self.right_edge - ui.cursor().left() - BUTTON_ROOM * if suggestions.is_empty() { 1.0 } else { 2.0 };
        let edit = if format.is_empty() {
            TextEdit::multiline(&mut text).desired_rows(1).return_key(None)
        } else {
            TextEdit::singleline(&mut text)
        };
        ui.add(edit.desired_width(room));
        if !suggestions.is_empty() {
            ComboBox::from_id_salt("suggestions").width(0.0).show_ui(ui, |ui| {
                for name in suggestions {
                    ui.selectable_value(&mut text, name.clone(), name);
                }
            });
        }
        text
    }
}

/// Whether a control for `rule` can show a value as it is. Another program may have written anything.
fn fits(rule: &Rule, value: &Value) -> bool {
    match (rule, value) {
        (Rule::List { item, length }, Value::Array(items)) => {
            length.is_none_or(|length| length == items.len()) && items.iter().all(|value| fits(item, value))
        }
        (Rule::Either(rules), _) => rules.iter().any(|rule| fits(rule, value)),
        (Rule::Text { .. } | Rule::Choice(_), _) => value.is_string(),
        (Rule::Number { .. }, _) => value.is_number(),
        _ => matches!((rule, value), (Rule::Flag, Value::Bool(_))),
    }
}

/// Keys that the file does not have are fainter.
fn label(key: &str, value: &Value) -> RichText {
    if value.is_null() { RichText::new(key).color(FAINT) } else { RichText::new(key) }
}

fn tick_box(ui: &mut Ui, word: &str, items: &mut Vec<Value>) {
    let mut is_on = items.iter().any(|item| item == word);
    if ui.checkbox(&mut is_on, word).changed() {
        items.retain(|item| item != word);
        items.extend(is_on.then(|| word.into()));
    }
}

fn number(ui: &mut Ui, min: f64, max: f64, whole: bool, value: &mut Value) {
    let mut number = value.as_f64().unwrap_or(min.max(0.0));
    // For each point dragged: shares, then lengths and times, then angles.
    let speed = match max - min {
        ..=2.0 => 0.005,
        ..=50_000.0 => 0.05,
        _ => 0.5,
    };
    let drag = DragValue::new(&mut number).range(min..=max).clamp_existing_to_range(false).speed(speed);
    let drag = drag.custom_formatter(|number, _| (number as f32).to_string()).max_decimals_opt(whole.then_some(0));
    if ui.add(drag.min_size(vec2(NUMBER_WIDTH, 0.0))).changed() {
        *value = json!(if whole { number.round() } else { number });
    }
}
