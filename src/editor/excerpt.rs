//! Shows an edit while it is still being dragged or typed.
//!
//! A large level is too slow to load for every move of the mouse. So the change is made to an excerpt
//! of the text, which loads by the ordinary path, and the other objects are taken as they were.

use std::collections::BTreeSet;

use super::entry::{Change, EntryId, kinds};
use super::scope::{ObjectPath, object_path};
use super::text::{self, Toml};
use crate::level::{Level, Object, SWITCH_TABLES, Source};

pub struct Excerpt {
    /// The entries whose changes it can show.
    changing: Vec<EntryId>,
    toml: Toml,
    /// Its top-level entries. They are sorted, so an entry's index in the excerpt is its rank among those of its
    /// table. Every prefab is kept whole, so a part has the same id in both texts.
    kept: Vec<EntryId>,
    others: Vec<(Object, ObjectPath)>,
}

impl Excerpt {
    pub fn new(toml: &Toml, level: &Level, changes: &[Change]) -> Option<Self> {
        let entries = text::entries(toml);
        let paths: Vec<ObjectPath> = level.objects.iter().map(|object| object_path(&entries, object)).collect();
        let changing: Vec<EntryId> = changes.iter().map(|change| change.entry).collect();
        // Objects refer to colours, prefabs, switches, goals and what a switch shows. What a switch drives is kept too,
        // since a wire's two ends must come from one loading.
        let touches_all = changing.iter().any(|entry| matches!(entry.table, "palette" | "prefab"));
        let touches_parts = changing.iter().any(|entry| entry.prefab.is_some());
        let is_wired =
            |object: &Object| SWITCH_TABLES.contains(&object.kind.table()) || object.listens_to().next().is_some();
        let wired = level.objects.iter().zip(&paths).filter(|(object, _)| is_wired(object));
        let shown = level.objects.iter().filter_map(|object| paths.get(object.show?));
        let needed: BTreeSet<EntryId> = wired
            .map(|(_, path)| path)
            .chain(shown)
            .map(|path| path[0].entry)
            .chain(changing.iter().copied())
            .collect();
        let kinds: Vec<&str> = kinds().map(|kind| &*kind.key).collect();
        let is_kept = |entry: &EntryId| {
            touches_all
                || touches_parts && entry.table == "place"
                || !kinds.contains(&entry.table)
                || needed.contains(entry)
        };
        let top_level = entries.iter().map(|&(_, entry)| entry).filter(|entry| entry.prefab.is_none());
        let (mut kept, cut): (Vec<_>, Vec<_>) = top_level.partition(is_kept);
        kept.sort();
        let cuts: Vec<Change> = cut.into_iter().map(EntryId::removal).collect();
        let others = level.objects.iter().zip(paths).filter(|(_, path)| !is_kept(&path[0].entry));
        let others = others.map(|(object, path)| (object.clone(), path)).collect();
        Some(Self { toml: Toml::parse(text::apply(toml, &cuts)).ok()?, others, kept, changing })
    }

    pub fn covers(&self, changes: &[Change]) -> bool {
        changes.iter().all(|change| self.changing.contains(&change.entry))
    }

    fn first_of(&self, table: &str) -> usize {
        self.kept.partition_point(|entry| entry.table < table)
    }

    /// The whole level with the changes made, and each object's path, unless it does not load.
    pub fn load(&self, level: &Level, changes: &[Change]) -> Option<(Level, Vec<ObjectPath>)> {
        let to_excerpt = |change: &Change| {
            let mut entry = change.entry;
            if entry.prefab.is_none() && entry.index.is_some() {
                entry.index = Some(self.kept.partition_point(|&kept| kept < entry) - self.first_of(entry.table));
            }
            Change { entry, ..change.clone() }
        };
        let changed = text::apply(&self.toml, &changes.iter().map(to_excerpt).collect::<Vec<_>>());
        let entries = text::entries(&Toml::parse(changed.clone()).ok()?);
        let mut level = Level::parse_with(Source::new(&level.source.path, changed), &mut level.assets.clone()).ok()?;
        let path_in_level = |object: &Object| {
            let mut path = object_path(&entries, object);
            let top = &mut path[0].entry;
            *top = *self.kept.get(self.first_of(top.table) + top.index?)?;
            Some(path)
        };
        let mut paths: Vec<ObjectPath> = level.objects.iter().map(path_in_level).collect::<Option<_>>()?;
        paths.extend(self.others.iter().map(|(_, path)| path.clone()));
        level.objects.extend(self.others.iter().map(|(object, _)| object.clone()));
        Some((level, paths))
    }
}
