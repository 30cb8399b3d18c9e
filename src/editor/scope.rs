//! The placement whose parts are being edited, and the way to it from the top level.

use std::ops::Range;

use glam::{DAffine3, DVec3};
use serde::Deserialize;

use super::entry::{EntryId, entry_at};
use super::text::{self, Toml};
use crate::level::entry::Common;
use crate::level::kinds::Place;
use crate::level::source::is_included;
use crate::level::{Object, Placement};

/// One of the copies that an entry's `repeat` makes, counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EntryCopy {
    pub entry: EntryId,
    pub copy: usize,
}

/// The placements that made an object, outermost first, and then its own entry. It ends early, at the
/// placement of an included prefab: edit mode changes the level's own text alone.
pub type ObjectPath = Vec<EntryCopy>;

/// `entries` are those of the text that the object was loaded from.
pub fn object_path(entries: &[(usize, EntryId)], object: &Object) -> ObjectPath {
    path_to(entries, (&object.span, object.copy), object.placements())
}

/// The path to one copy of the table at a span.
pub fn path_to<'a>(
    entries: &[(usize, EntryId)],
    table: (&'a Range<usize>, usize),
    innermost_first: impl Iterator<Item = &'a Placement>,
) -> ObjectPath {
    let links: Vec<_> = [table].into_iter().chain(innermost_first.map(|placed| (&placed.span, placed.copy))).collect();
    let own = links.into_iter().rev().take_while(|(span, _)| !is_included(span));
    own.map(|(span, copy)| EntryCopy { entry: entry_at(entries, span.start), copy }).collect()
}

/// It is worked out from the text and not from the objects, so it outlasts errors and the deletion of the last part.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    /// Outermost first, and none at the top level.
    pub placements: Vec<EntryCopy>,
}

impl Scope {
    pub fn is_top_level(&self) -> bool {
        self.placements.is_empty()
    }

    /// The entry directly inside it that an object comes from, unless the object lies outside.
    pub fn child(&self, path: &[EntryCopy]) -> Option<EntryCopy> {
        path.strip_prefix(self.placements.as_slice())?.first().copied()
    }

    /// The index of the `[[prefab]]` that the innermost placement shows.
    pub fn prefab(&self, toml: &Toml) -> Option<usize> {
        placed_prefab(toml, self.placements.last()?.entry)
    }

    pub fn prefab_names<'a>(&self, toml: &'a Toml) -> impl Iterator<Item = &'a str> {
        self.placements.iter().filter_map(move |placement| prefab_name(toml, placement.entry))
    }

    pub fn can_enter(&self, toml: &Toml, EntryCopy { entry, copy }: EntryCopy) -> bool {
        // The first copy exists even if the placement's keys have mistakes.
        let exists = || copy == 0 || read_placement(toml, entry).is_some_and(|(common, _)| copy < common.copies());
        entry.prefab == self.prefab(toml) && placed_prefab(toml, entry).is_some() && exists()
    }

    /// Leaves the placements that a new text no longer has.
    pub fn keep_valid(&mut self, toml: &Toml) {
        for placement in std::mem::take(&mut self.placements) {
            if !self.can_enter(toml, placement) {
                break;
            }
            self.placements.push(placement);
        }
    }

    /// From the open prefab's space to the world's.
    pub fn to_world(&self, toml: &Toml) -> DAffine3 {
        let to_parent = |&EntryCopy { entry, copy }: &EntryCopy| {
            let (common, place) = read_placement(toml, entry).filter(|(_, place)| place.scale > 0.0)?;
            let (position, turn) = common.locate_copy(copy);
            let (scale, rotation) = (DVec3::splat(place.scale.into()), (turn * common.orientation()).as_dquat());
            Some(DAffine3::from_scale_rotation_translation(scale, rotation.normalize(), position.as_dvec3()))
        };
        self.placements.iter().filter_map(to_parent).fold(DAffine3::IDENTITY, |outer, inner| outer * inner)
    }
}

fn prefab_name(toml: &Toml, placement: EntryId) -> Option<&str> {
    text::find(toml, placement).filter(|_| placement.table == "place")?.get("prefab")?.as_str()
}

fn placed_prefab(toml: &Toml, placement: EntryId) -> Option<usize> {
    let name = prefab_name(toml, placement)?;
    text::items(toml.get("prefab")?).position(|prefab| prefab.get("name").and_then(|own| own.as_str()) == Some(name))
}

fn read_placement(toml: &Toml, placement: EntryId) -> Option<(Common, Place)> {
    let keys = text::read(text::find(toml, placement)?);
    Some((Common::deserialize(&keys).ok()?, Place::deserialize(&keys).ok()?))
}
