//! The text being edited, what it loads to, and the edits that can be made to it.

use std::sync::Arc;

use glam::DVec3;
use serde_json::{Value, json};

use super::entry::{Change, Entry, Step, starter};
use super::history::{History, Way};
use super::preview::{Excerpt, entry_at};
use super::scene::Scene;
use super::text::{self, Document, Names};
use crate::level::assets::Assets;
use crate::level::schema::Rule;
use crate::level::{Level, Problem, Report, Source};
use crate::sim::Sim;

pub struct Finding {
    pub message: String,
    pub line: usize,
    pub entry: Entry,
}

pub struct Draft {
    /// The only truth. All that follows is made from it.
    pub source: Source,
    /// Empty while the text is not TOML, which only another program can bring about.
    pub document: Document,
    /// With where each starts.
    pub entries: Vec<(usize, Entry)>,
    /// The last version that loaded.
    pub level: Arc<Level>,
    pub errors: Option<Report>,
    /// The errors, or else the warnings.
    pub findings: Vec<Finding>,
    pub scene: Scene,
    pub selection: Vec<Entry>,
    pub history: History,
    /// An edit that is still being dragged or typed.
    pub proposal: Vec<Change>,
    excerpt: Option<Excerpt>,
}

impl Draft {
    /// `level` is shown if `source` does not load.
    pub fn new(source: Source, level: Arc<Level>) -> Self {
        let mut draft = Self {
            source,
            document: text::empty(),
            entries: Vec::new(),
            scene: Scene::new(level.clone()),
            level,
            errors: None,
            findings: Vec::new(),
            selection: Vec::new(),
            history: History::default(),
            proposal: Vec::new(),
            excerpt: None,
        };
        draft.load(draft.source.text.clone(), draft.level.assets.clone());
        draft
    }

    fn load(&mut self, text: String, mut assets: Assets) {
        self.source = Source::new(&self.source.path, text.clone());
        self.document = Document::parse(text).unwrap_or_else(|_| text::empty());
        self.entries = text::entries(&self.document);
        self.selection.retain(|&entry| entry.index.is_none() || text::find(&self.document, entry).is_some());
        self.excerpt = None;
        let report = match Level::parse_with(self.source.clone(), &mut assets) {
            Ok(level) => {
                (self.level, self.errors) = (level.into(), None);
                self.show();
                self.source.report(crate::check::warnings(&Sim::new(self.level.clone())))
            }
            Err(report) => {
                self.errors = Some(report.clone());
                report
            }
        };
        self.findings = report.problems.iter().map(|problem| self.finding(problem)).collect();
    }

    /// Loads again with these models and pictures, and reads any others afresh.
    pub fn reload_with(&mut self, assets: Assets) {
        self.load(self.source.text.clone(), assets);
    }

    /// Builds the picture from the text as it stands.
    pub fn show(&mut self) {
        let owners =
            self.level.objects.iter().map(|object| entry_at(&self.entries, object.top_level_span().start)).collect();
        self.scene.show(Level::clone(&self.level), owners);
    }

    fn finding(&self, problem: &Problem) -> Finding {
        let message = format!("{}: {}", problem.severity(), problem.message);
        Finding {
            message,
            line: self.source.line(problem.span.start),
            entry: entry_at(&self.entries, problem.placements().last().map_or(&problem.span, |top| &top.span).start),
        }
    }

    pub fn line_of(&self, entry: Entry) -> Option<usize> {
        self.entries.iter().find(|&&(_, listed)| listed == entry).map(|&(start, _)| self.source.line(start))
    }

    /// An entry's keys as the text has them, or null.
    pub fn keys(&self, entry: Entry) -> Value {
        text::find(&self.document, entry).map(text::read).unwrap_or_default()
    }

    /// An entry's keys as they will be once the proposal is accepted.
    pub fn proposed_keys(&self, entry: Entry) -> Value {
        let mut keys = self.keys(entry);
        for Change { keys: path, value, .. } in self.proposal.iter().filter(|change| change.entry == entry) {
            let slot = path.iter().try_fold(&mut keys, |table, step| match step {
                Step::Key(key) => (table.is_object() || table.is_null()).then(|| &mut table[key]),
                Step::Index(index) => table.get_mut(index),
            });
            if let Some(slot) = slot {
                *slot = value.clone().unwrap_or_default();
            }
        }
        keys
    }

    /// Shows changes without making them yet, in place of any earlier proposal.
    pub fn propose(&mut self, changes: Vec<Change>) {
        let is_new = changes != self.proposal;
        self.proposal = changes;
        if !is_new || self.errors.is_some() {
            return;
        }
        let excerpt = self.excerpt.take().filter(|excerpt| excerpt.covers(&self.proposal));
        self.excerpt = excerpt.or_else(|| Excerpt::new(&self.document, &self.level, &self.proposal));
        if let Some((level, owners)) = self.excerpt.as_ref().and_then(|part| part.load(&self.level, &self.proposal)) {
            self.scene.show(level, owners);
        }
    }

    /// Makes the proposal, as one step of history.
    pub fn accept(&mut self) {
        let changes = std::mem::take(&mut self.proposal);
        if !changes.is_empty() {
            self.edit(|document| (text::apply(document, &changes), None));
        }
    }

    /// `edit` gives the new text, and perhaps what to select in it.
    fn edit(&mut self, edit: impl FnOnce(&Document) -> (String, Option<Vec<Entry>>)) {
        self.accept();
        if self.document.raw() == self.source.text {
            let (text, selection) = edit(&self.document);
            self.replace(text);
            if let Some(selection) = selection {
                self.selection = selection;
            }
        }
    }

    /// Makes `text` the next step of history.
    pub fn replace(&mut self, text: String) {
        if text != self.source.text {
            self.history.record(&self.source.text, &text, &self.selection);
            self.load(text, self.level.assets.clone());
        }
    }

    pub fn go(&mut self, way: Way) {
        self.accept();
        if let Some((text, selection)) = self.history.go(way, &self.source.text, &self.selection) {
            self.selection = selection;
            self.load(text, self.level.assets.clone());
        }
    }

    /// Selects `entry` alone, or else adds it to the selection or takes it out.
    pub fn select(&mut self, entry: Option<Entry>, is_adding: bool) {
        let was_selected = is_adding && entry.is_some_and(|entry| self.selection.contains(&entry));
        self.selection.retain(|&selected| is_adding && Some(selected) != entry);
        self.selection.extend(entry.filter(|_| !was_selected));
    }

    pub fn selected_objects(&self) -> Vec<Entry> {
        self.selection.iter().copied().filter(|entry| entry.index.is_some()).collect()
    }

    pub fn delete(&mut self) {
        let removals: Vec<Change> = self.selected_objects().into_iter().map(Entry::removal).collect();
        self.edit(|document| (text::apply(document, &removals), Some(Vec::new())));
    }

    pub fn duplicate(&mut self) {
        let originals = self.selected_objects();
        self.edit(|document| {
            let (text, copies) = text::duplicate(document, &originals);
            (text, Some(copies))
        });
    }

    /// Adds an object of a kind, standing on `ground`.
    pub fn add(&mut self, kind: &'static str, ground: DVec3) {
        let entry = Entry::single(kind);
        let Some(Rule::List { item, .. }) = entry.field().map(|field| &field.rule) else { return };
        let mut keys = starter(item);
        let size = keys.get("size").or(entry.key("size").and_then(|size| size.default.as_ref()));
        let height = size.and_then(|size| size[1].as_f64()).unwrap_or(0.0);
        keys["position"] = json!((ground + DVec3::Y * height / 2.0).to_array());
        for (key, value) in keys.as_object_mut().into_iter().flatten().filter(|(_, value)| *value == "") {
            *value = match entry.key(key).map(|field| format_of(&field.rule)).unwrap_or_default() {
                "name" => Names::in_use(&self.document).fresh(kind),
                "" => format!("A {kind}"),
                format => self.suggestions(format).into_iter().next().unwrap_or_default(),
            }
            .into();
        }
        self.edit(|document| {
            let (text, added) = text::add(document, kind, &keys);
            (text, Some(vec![added]))
        });
    }

    /// What this level has that text of a format may name.
    pub fn suggestions(&self, format: &str) -> Vec<String> {
        let names_in = |tables: &[&str]| {
            let entries = self.entries.iter().filter(|(_, entry)| tables.contains(&entry.table));
            entries.filter_map(|&(_, entry)| Some(self.keys(entry)["name"].as_str()?.to_owned())).collect::<Vec<_>>()
        };
        match format {
            "colour" => self.level.settings.palette.keys().cloned().collect(),
            "switch" => {
                names_in(&["switch", "goal"]).into_iter().flat_map(|on| [on.clone(), format!("!{on}")]).collect()
            }
            "prefab" => names_in(&["prefab"]),
            _ => Vec::new(),
        }
    }
}

fn format_of(rule: &Rule) -> &str {
    if let Rule::Text { format } = rule { format } else { "" }
}
