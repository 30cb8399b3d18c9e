//! The text being edited, what it loads to, and the edits that can be made to it.

use std::sync::Arc;

use glam::DVec3;
use serde_json::{Value, json};

use super::entry::{Change, EntryId, PathSegment, kinds, minimal_value};
use super::excerpt::Excerpt;
use super::history::{Direction, Focus, History};
use super::preview::Preview;
use super::scope::{EntryCopy, Scope, object_path, path_to};
use super::text::{self, Toml, UsedNames};
use crate::level::assets::Assets;
use crate::level::schema::Rule;
use crate::level::{KITS, Level, Problem, Report, SWITCH_TABLES, Source};
use crate::sim::Sim;

pub struct Finding {
    pub message: String,
    /// Such as "line 12".
    pub line: String,
    pub entry: EntryId,
    /// The placement that it was found in.
    pub scope: Scope,
}

pub struct Document {
    /// The text. `toml`, `entries`, `level`, the findings and the preview are all derived from it.
    pub source: Source,
    /// Empty while the text is not TOML, which only another program can bring about.
    pub toml: Toml,
    /// Each with the byte at which it starts.
    pub entries: Vec<(usize, EntryId)>,
    /// The last version that loaded.
    pub level: Arc<Level>,
    pub errors: Option<Report>,
    /// The errors, or else the warnings.
    pub findings: Vec<Finding>,
    pub preview: Preview,
    pub scope: Scope,
    pub selection: Vec<EntryId>,
    /// The copy that was last clicked or left, which is the one to enter.
    last_copy: Option<EntryCopy>,
    pub history: History,
    /// An edit that is still being dragged or typed.
    pub pending: Vec<Change>,
    excerpt: Option<Excerpt>,
}

impl Document {
    /// `level` is shown if `source` does not load.
    pub fn new(source: Source, level: Arc<Level>) -> Self {
        let mut document = Self {
            source,
            toml: text::empty(),
            entries: Vec::new(),
            preview: Preview::new(level.clone()),
            level,
            errors: None,
            findings: Vec::new(),
            scope: Scope::default(),
            selection: Vec::new(),
            last_copy: None,
            history: History::default(),
            pending: Vec::new(),
            excerpt: None,
        };
        document.load(document.source.text.clone(), document.level.assets.clone());
        document
    }

    fn load(&mut self, text: String, mut assets: Assets) {
        self.source = Source::new(&self.source.path, text.clone());
        self.toml = Toml::parse(text).unwrap_or_else(|_| text::empty());
        self.entries = text::entries(&self.toml);
        self.selection.retain(|&entry| entry.index.is_none() || text::find(&self.toml, entry).is_some());
        self.scope.keep_valid(&self.toml);
        self.excerpt = None;
        let report = match Level::parse_with(self.source.clone(), &mut assets) {
            Ok(level) => {
                (self.level, self.errors) = (level.into(), None);
                self.show();
                self.level.source.report(crate::check::warnings(&Sim::new(self.level.clone())))
            }
            Err(report) => {
                self.errors = Some(report.clone());
                report
            }
        };
        self.findings =
            report.problems.iter().zip(report.lines).map(|(problem, line)| self.finding(problem, line)).collect();
    }

    /// Loads again with these models and textures, and reads any others afresh.
    pub fn reload_with(&mut self, assets: Assets) {
        self.load(self.source.text.clone(), assets);
    }

    /// Builds the preview from the text as it stands.
    pub fn show(&mut self) {
        let paths = self.level.objects.iter().map(|object| object_path(&self.entries, object)).collect();
        self.preview.show(Level::clone(&self.level), paths);
    }

    fn finding(&self, problem: &Problem, line: String) -> Finding {
        let mut placements = path_to(&self.entries, (&problem.span, problem.copy), problem.placements());
        let more = match problem.in_other_copies.len() {
            0 => String::new(),
            count => format!(" (and {count} more like it)"),
        };
        Finding {
            message: format!("{}: {}{more}", problem.severity(), problem.message),
            line,
            entry: placements.pop().map_or(EntryId::TOP, |own| own.entry),
            scope: Scope { placements },
        }
    }

    pub fn line_of(&self, entry: EntryId) -> Option<usize> {
        self.entries.iter().find(|&&(_, listed)| listed == entry).map(|&(start, _)| self.source.line(start))
    }

    /// An entry's keys as the text has them, or null.
    pub fn keys(&self, entry: EntryId) -> Value {
        text::find(&self.toml, entry).map(text::read).unwrap_or_default()
    }

    /// An entry's keys as they will be once the pending changes are committed.
    pub fn pending_keys(&self, entry: EntryId) -> Value {
        let mut keys = self.keys(entry);
        for Change { keys: path, value, .. } in self.pending.iter().filter(|change| change.entry == entry) {
            let slot = path.iter().try_fold(&mut keys, |table, step| match step {
                PathSegment::Key(key) => (table.is_object() || table.is_null()).then(|| &mut table[key]),
                PathSegment::Index(index) => table.get_mut(index),
            });
            if let Some(slot) = slot {
                *slot = value.clone().unwrap_or_default();
            }
        }
        keys
    }

    /// Shows changes without making them yet, in place of any that were pending.
    pub fn set_pending(&mut self, changes: Vec<Change>) {
        let is_new = changes != self.pending;
        self.pending = changes;
        if !is_new || self.errors.is_some() {
            return;
        }
        let excerpt = self.excerpt.take().filter(|excerpt| excerpt.covers(&self.pending));
        self.excerpt = excerpt.or_else(|| Excerpt::new(&self.toml, &self.level, &self.pending));
        if let Some((level, paths)) = self.excerpt.as_ref().and_then(|part| part.load(&self.level, &self.pending)) {
            self.preview.show(level, paths);
        }
    }

    /// Writes the pending changes to the text, as one step of history.
    pub fn commit(&mut self) {
        let changes = std::mem::take(&mut self.pending);
        if !changes.is_empty() {
            self.edit(|toml| (text::apply(toml, &changes), None));
        }
    }

    /// `edit` gives the new text, and perhaps what to select in it.
    fn edit(&mut self, edit: impl FnOnce(&Toml) -> (String, Option<Vec<EntryId>>)) {
        self.commit();
        if self.toml.raw() == self.source.text {
            let (text, selection) = edit(&self.toml);
            self.replace(text);
            if let Some(selection) = selection {
                self.selection = selection;
            }
        }
    }

    /// Makes `text` the next step of history.
    pub fn replace(&mut self, text: String) {
        if text != self.source.text {
            self.history.record(&self.source.text, &text, self.focus());
            self.load(text, self.level.assets.clone());
        }
    }

    fn focus(&self) -> Focus {
        (self.scope.clone(), self.selection.clone())
    }

    pub fn step(&mut self, direction: Direction) {
        self.commit();
        if let Some((text, focus)) = self.history.step(direction, &self.source.text, self.focus()) {
            (self.scope, self.selection) = focus;
            self.load(text, self.level.assets.clone());
        }
    }

    /// Selects `entry` alone, or else adds it to the selection or takes it out.
    pub fn select(&mut self, entry: Option<EntryId>, is_adding: bool) {
        let was_selected = is_adding && entry.is_some_and(|entry| self.selection.contains(&entry));
        let stays = |selected: EntryId| entry.is_none_or(|entry| selected != entry && selected.prefab == entry.prefab);
        self.selection.retain(|&selected| is_adding && stays(selected));
        self.selection.extend(entry.filter(|_| !was_selected));
    }

    /// Like `select`, and remembers which of the entry's copies it was.
    pub fn select_copy(&mut self, copy: Option<EntryCopy>, is_adding: bool) {
        self.last_copy = copy;
        self.select(copy.map(|copy| copy.entry), is_adding);
    }

    /// Selects what a finding is about, inside the placement that it was found in.
    pub fn select_finding(&mut self, index: usize) {
        let Some(Finding { entry, scope, .. }) = self.findings.get(index) else { return };
        // A mistake in a part's own keys is in every copy, so the open one will do.
        if !scope.is_top_level() || entry.prefab != self.open_prefab() {
            self.scope = scope.clone();
        }
        self.selection = vec![*entry];
    }

    /// The index of the `[[prefab]]` whose parts are being edited.
    pub fn open_prefab(&self) -> Option<usize> {
        self.scope.prefab(&self.toml)
    }

    /// The selected placement, if it can be entered.
    pub fn enterable(&self) -> Option<EntryCopy> {
        let &entry = self.selection.last()?;
        let clicked = self.last_copy.filter(|last| last.entry == entry);
        let mut copies = clicked.into_iter().chain([EntryCopy { entry, copy: 0 }]);
        copies.find(|&copy| self.scope.can_enter(&self.toml, copy))
    }

    /// Opens the selected placement, and gives whether there was one.
    pub fn enter(&mut self) -> bool {
        let Some(placement) = self.enterable() else { return false };
        self.scope.placements.push(placement);
        self.selection.clear();
        true
    }

    /// Closes all but `depth` placements, and selects the outermost of those closed.
    pub fn leave_to(&mut self, depth: usize) {
        self.select_copy(self.scope.placements.get(depth).copied(), false);
        self.scope.placements.truncate(depth);
    }

    pub fn selected_objects(&self) -> Vec<EntryId> {
        self.selection.iter().copied().filter(|entry| entry.index.is_some()).collect()
    }

    pub fn delete(&mut self) {
        let removals: Vec<Change> = self.selected_objects().into_iter().map(EntryId::removal).collect();
        self.edit(|toml| (text::apply(toml, &removals), Some(Vec::new())));
    }

    pub fn duplicate(&mut self) {
        let originals = self.selected_objects();
        self.edit(|toml| {
            let (text, copies) = text::duplicate(toml, &originals);
            (text, Some(copies))
        });
    }

    /// Adds an object of a kind to the open prefab or else the level, standing on `ground`, which is in that space.
    pub fn add(&mut self, kind: &'static str, ground: DVec3) {
        let entry = EntryId::single(kind);
        let Some(Rule::List { item, .. }) = entry.field().map(|field| &field.rule) else { return };
        let mut keys = minimal_value(item);
        let size = keys.get("size").or(entry.key("size").and_then(|size| size.default.as_ref()));
        let height = size.and_then(|size| size[1].as_f64()).unwrap_or(0.0);
        keys["position"] = json!((ground + DVec3::Y * height / 2.0).to_array());
        for (key, value) in keys.as_object_mut().into_iter().flatten().filter(|(_, value)| *value == "") {
            *value = match entry.key(key).map(|field| format_of(&field.rule)).unwrap_or_default() {
                "name" => UsedNames::in_use(&self.toml).fresh(kind),
                "" => format!("A {kind}"),
                format => self.suggestions(format).into_iter().next().unwrap_or_default(),
            }
            .into();
        }
        let prefab = self.open_prefab();
        self.edit(|toml| {
            let (text, added) = text::add(toml, prefab, kind, &keys);
            (text, Some(vec![added]))
        });
    }

    /// What this level has that text of a format may name.
    pub fn suggestions(&self, format: &str) -> Vec<String> {
        let names_in = |tables: &[&str]| {
            let entries = self.entries.iter().filter(|(_, entry)| tables.contains(&entry.table));
            entries
                .filter_map(|&(_, entry)| Some(text::find(&self.toml, entry)?.get("name")?.as_str()?.to_owned()))
                .collect::<Vec<_>>()
        };
        match format {
            "file" => KITS.iter().map(|(name, _)| name.to_string()).collect(),
            "colour" => self.level.settings.palette.keys().cloned().collect(),
            "switch" => names_in(&SWITCH_TABLES).into_iter().flat_map(|on| [on.clone(), format!("!{on}")]).collect(),
            "object" => names_in(&Vec::from_iter(kinds().map(|kind| &*kind.key))),
            "prefab" => {
                // A prefab cannot hold itself.
                let open: Vec<&str> = self.scope.prefab_names(&self.toml).collect();
                // The level may be an older one, if the text has errors.
                let mut names = names_in(&["prefab"]);
                let included = self.level.prefabs.iter().map(ToString::to_string).filter(|name| !names.contains(name));
                names.extend(included.collect::<Vec<_>>());
                names.into_iter().filter(|name| !open.contains(&name.as_str())).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn format_of(rule: &Rule) -> &str {
    if let Rule::Text { format } = rule { format } else { "" }
}
