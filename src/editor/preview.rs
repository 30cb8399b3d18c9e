//! Shows an edit while it is still being dragged or typed.
//!
//! A large level is too slow to load for every move of the mouse. So the change is made to an excerpt
//! of the text, which loads by the ordinary path, and the other objects are taken as they were.

use std::collections::BTreeSet;

use super::entry::{Change, Entry, kinds};
use super::text::{self, Document};
use crate::level::{Kind, Level, Object, Source};

/// The entry that holds a byte, given [`text::entries`].
pub fn entry_at(entries: &[(usize, Entry)], offset: usize) -> Entry {
    entries[..entries.partition_point(|&(start, _)| start <= offset)].last().map_or(Entry::TOP, |&(_, entry)| entry)
}

pub struct Excerpt {
    /// The entries whose changes it can show.
    changing: Vec<Entry>,
    document: Document,
    /// Sorted, so that an entry's index in the excerpt is its rank among those of its table.
    kept: Vec<Entry>,
    others: Vec<(Object, Entry)>,
}

impl Excerpt {
    pub fn new(document: &Document, level: &Level, changes: &[Change]) -> Option<Self> {
        let entries = text::entries(document);
        let owned = || level.objects.iter().map(|object| (object, entry_at(&entries, object.top_level_span().start)));
        let changing: Vec<Entry> = changes.iter().map(|change| change.entry).collect();
        // Objects refer to colours, prefabs, switches and goals.
        let touches_all = changing.iter().any(|entry| matches!(entry.table, "palette" | "prefab"));
        let named = owned().filter(|(object, _)| matches!(object.kind, Kind::Switch(_) | Kind::Goal(_)));
        let needed: BTreeSet<Entry> = named.map(|(_, entry)| entry).chain(changing.iter().copied()).collect();
        let kinds: Vec<&str> = kinds().map(|kind| &*kind.key).collect();
        let is_kept = |entry: &Entry| touches_all || !kinds.contains(&entry.table) || needed.contains(entry);
        let (mut kept, cut): (Vec<_>, Vec<_>) = entries.iter().map(|&(_, entry)| entry).partition(is_kept);
        kept.sort();
        let cuts: Vec<Change> = cut.into_iter().map(Entry::removal).collect();
        let others = owned().filter(|(_, entry)| !is_kept(entry)).map(|(object, entry)| (object.clone(), entry));
        Some(Self {
            document: Document::parse(text::apply(document, &cuts)).ok()?,
            others: others.collect(),
            kept,
            changing,
        })
    }

    pub fn covers(&self, changes: &[Change]) -> bool {
        changes.iter().all(|change| self.changing.contains(&change.entry))
    }

    fn first_of(&self, table: &str) -> usize {
        self.kept.partition_point(|entry| entry.table < table)
    }

    /// The whole level with the changes made, and the entry of each object, unless it does not load.
    pub fn load(&self, level: &Level, changes: &[Change]) -> Option<(Level, Vec<Entry>)> {
        let inward = |change: &Change| {
            let Entry { table, index } = change.entry;
            let index = index.map(|_| self.kept.partition_point(|&kept| kept < change.entry) - self.first_of(table));
            Change { entry: Entry { table, index }, ..change.clone() }
        };
        let changed = text::apply(&self.document, &changes.iter().map(inward).collect::<Vec<_>>());
        let entries = text::entries(&Document::parse(changed.clone()).ok()?);
        let mut level = Level::parse_with(Source::new(&level.source.path, changed), &mut level.assets.clone()).ok()?;
        let outward = |object: &Object| {
            let entry = entry_at(&entries, object.top_level_span().start);
            self.kept.get(self.first_of(entry.table) + entry.index?).copied()
        };
        let mut owners: Vec<Entry> = level.objects.iter().map(outward).collect::<Option<_>>()?;
        owners.extend(self.others.iter().map(|(_, entry)| entry));
        level.objects.extend(self.others.iter().map(|(object, _)| object.clone()));
        Some((level, owners))
    }
}
