//! The text being edited, what it loads to, and the edits that can be made to it.

use std::cell::OnceCell;
use std::sync::Arc;

use serde_json::Value;

use super::entry::{Change, EntryId, slot};
use super::excerpt::Excerpt;
use super::history::{Direction, Focus, History};
use super::preview::Preview;
use super::rename;
use super::scope::{EntryCopy, Scope, object_path, path_to};
use super::text::{self, Toml};
use crate::level::assets::Assets;
use crate::level::{Level, Problem, Report, Source};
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
    /// Why the last request was not carried out.
    pub notice: Option<String>,
    /// Those beside the level, listed when they are first asked for.
    pub files: OnceCell<Vec<String>>,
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
            notice: None,
            files: OnceCell::new(),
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
        (self.excerpt, self.notice, self.files) = (None, None, OnceCell::new());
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

    pub fn name_of(&self, entry: EntryId) -> Option<&str> {
        text::find(&self.toml, entry)?.get("name")?.as_str()
    }

    /// An entry's keys as the text has them, or null.
    pub fn keys(&self, entry: EntryId) -> Value {
        text::find(&self.toml, entry).map(text::read).unwrap_or_default()
    }

    /// An entry's keys as they will be once the pending changes are committed.
    pub fn pending_keys(&self, entry: EntryId) -> Value {
        let mut keys = self.keys(entry);
        for Change { keys: path, value, .. } in self.pending.iter().filter(|change| change.entry == entry) {
            if let Some(slot) = slot(&mut keys, path) {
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

    /// Writes the pending changes to the text, as one step of history. The uses of a changed name follow it.
    pub fn commit(&mut self) {
        let changes = std::mem::take(&mut self.pending);
        match changes.iter().map(|change| rename::follow(self, change)).collect::<Result<Vec<_>, _>>() {
            _ if changes.is_empty() => {}
            Ok(following) => self.edit(|toml| (text::apply(toml, &[changes, following.concat()].concat()), None)),
            Err(reason) => self.notice = Some(reason),
        }
    }

    /// `edit` gives the new text, and perhaps what to select in it.
    pub fn edit(&mut self, edit: impl FnOnce(&Toml) -> (String, Option<Vec<EntryId>>)) {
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
}
