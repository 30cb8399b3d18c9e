//! Unrolls repeats and prefabs into a flat list of objects in world space.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::entry::{Common, Entry, Tag};
use super::kinds::{Contents, Kind, Place};
use super::problem::Problem;
use super::values::MAX_COORDINATE;
use super::wiring::Wiring;
use super::{Condition, Object, PlacedMotion, Placement, SWITCH_TABLES, limits};

/// By name.
pub type Prefabs = BTreeMap<Arc<str>, EntryList>;

/// What a level or a prefab lists.
#[derive(Default)]
pub struct EntryList {
    pub objects: Vec<Entry<Kind>>,
    pub placements: Vec<Entry<Place>>,
}

impl From<Contents> for EntryList {
    fn from(mut contents: Contents) -> Self {
        Self { objects: contents.take_objects(), placements: contents.place.take().collect() }
    }
}

impl EntryList {
    /// Adds a chunk whose text began at `offset` in the file.
    pub fn append(&mut self, chunk: Self, offset: usize) {
        fn shift<K>(entries: Vec<Entry<K>>, by: usize) -> impl Iterator<Item = Entry<K>> {
            entries.into_iter().map(move |entry| Entry { span: entry.span.start + by..entry.span.end + by, ..entry })
        }
        self.objects.extend(shift(chunk.objects, offset));
        self.placements.extend(shift(chunk.placements, offset));
    }

    /// Keys that are each in range, but make no sense as they stand.
    fn mistakes(&self) -> impl Iterator<Item = Problem> {
        let objects = self.objects.iter().map(|entry| (&entry.span, entry.common.mistake().or(entry.kind.mistake())));
        let placements = self.placements.iter().map(|entry| (&entry.span, entry.common.mistake()));
        objects.chain(placements).filter_map(|(span, mistake)| Some(Problem::error(span.clone(), mistake?)))
    }
}

pub fn expand(mut level: EntryList, prefabs: &Prefabs) -> Result<Vec<Object>, Vec<Problem>> {
    level.objects.sort_unstable_by_key(|entry| entry.span.start);
    level.placements.sort_unstable_by_key(|entry| entry.span.start);
    let count = limits::count_objects(&level, prefabs)?;
    let mut expansion = Expansion::new(prefabs);
    expansion.problems.extend(prefabs.values().chain([&level]).flat_map(EntryList::mistakes));
    expansion.objects.reserve(count);
    expansion.listing(&level, &Inherited::world());
    if expansion.problems.is_empty() { Ok(expansion.objects) } else { Err(expansion.problems) }
}

/// The transform and keys that an entry has gathered from its placements, and passes on to any parts.
#[derive(Clone, Default)]
struct Inherited {
    position: Vec3,
    rotation: Quat,
    scale: f32,
    /// The rotation for flows and motions, which an object's own `rotation` does not turn.
    flow_rotation: Quat,
    fade: bool,
    hidden: bool,
    hazard: bool,
    brittle: bool,
    group: Option<u32>,
    /// The group for those parts of a placement that are tagged `fade`.
    placement_group: Option<u32>,
    placement_name: Option<Arc<str>>,
    conditions: Vec<Condition>,
    motions: Vec<PlacedMotion>,
    placement: Option<Arc<Placement>>,
    /// The number of placements round it.
    depth: usize,
}

impl Inherited {
    fn world() -> Self {
        Self { scale: 1.0, ..Self::default() }
    }
}

struct Expansion<'a> {
    prefabs: &'a Prefabs,
    groups: HashMap<String, u32>,
    group_count: u32,
    name_uses: HashMap<String, u32>,
    wiring: Wiring,
    objects: Vec<Object>,
    problems: Vec<Problem>,
}

impl<'a> Expansion<'a> {
    fn new(prefabs: &'a Prefabs) -> Self {
        Self {
            prefabs,
            groups: HashMap::new(),
            group_count: 0,
            name_uses: HashMap::new(),
            wiring: Wiring::default(),
            objects: Vec::new(),
            problems: Vec::new(),
        }
    }

    fn listing(&mut self, listing: &EntryList, parent: &Inherited) {
        let first = self.objects.len();
        for entry in &listing.objects {
            for copy in 0..entry.common.copies() {
                let inherited = self.inherit(entry, copy, parent);
                self.object(entry, copy, inherited);
            }
        }
        for entry in &listing.placements {
            let Some((name, prefab)) = self.prefabs.get_key_value(&*entry.kind.prefab) else { continue };
            for copy in 0..entry.common.copies() {
                let mut inherited = self.inherit(entry, copy, parent);
                inherited.scale *= entry.kind.scale;
                inherited.depth += 1;
                inherited.placement_name = self.unique_name(&entry.common).or(inherited.placement_name);
                let (span, parent) = (entry.span.clone(), inherited.placement.take());
                inherited.placement = Some(Arc::new(Placement { prefab: name.clone(), span, copy, parent }));
                // A prefab fades as one. A prefab that only arranges others leaves that to each of them.
                let has_fading_part = prefab.objects.iter().any(|part| part.common.tags.contains(&Tag::Fade));
                if inherited.placement_group.is_none() && (inherited.fade || has_fading_part) {
                    inherited.placement_group = Some(self.new_group());
                }
                let first_part = self.objects.len();
                self.listing(prefab, &inherited);
                if let Some(name) = &entry.common.name
                    && let Some(part) = self.largest_from(first_part)
                {
                    self.wiring.named.declare(name, &entry.span, part);
                }
            }
        }
        self.wiring.connect(&mut self.objects, first, parent.depth, &mut self.problems);
    }

    fn largest_from(&self, first: usize) -> Option<usize> {
        let size = |index: &usize| self.objects[*index].size.length();
        (first..self.objects.len()).rev().max_by(|a, b| size(a).total_cmp(&size(b)))
    }

    fn inherit<K>(&mut self, entry: &Entry<K>, copy: usize, parent: &Inherited) -> Inherited {
        let common = &entry.common;
        let (local, turn) = common.locate_copy(copy);
        let mut inherited = parent.clone();
        inherited.position = parent.position + parent.rotation * local * parent.scale;
        inherited.flow_rotation = parent.rotation * turn;
        inherited.rotation = (inherited.flow_rotation * common.orientation()).normalize();
        inherited.fade |= common.tags.contains(&Tag::Fade);
        inherited.hidden |= common.tags.contains(&Tag::Hidden);
        inherited.hazard |= common.tags.contains(&Tag::Hazard);
        inherited.brittle |= common.tags.contains(&Tag::Brittle);
        if let Some(name) = &common.group {
            let fresh = self.new_group();
            inherited.group = Some(*self.groups.entry(name.clone()).or_insert(fresh));
        }
        let when = common.when.conditions(parent.depth);
        match &common.motion {
            Some(motion) => {
                let pivot = parent.position + parent.rotation * common.locate_pivot(copy) * parent.scale;
                // A part moves within its prefab first, and then with it.
                inherited.motions.splice(..0, motion.place(inherited.flow_rotation, parent.scale, pivot, &when));
            }
            None => inherited.conditions.extend(when),
        }
        inherited
    }

    fn object(&mut self, entry: &Entry<Kind>, copy: usize, mut inherited: Inherited) {
        let mut kind = entry.kind.clone();
        match &mut kind {
            Kind::Water(water) => {
                water.flow = inherited.flow_rotation * water.flow;
                // Unlike other things that move, a stream also stops.
                if entry.common.motion.is_some() {
                    inherited.conditions.extend(entry.common.when.conditions(inherited.depth));
                }
            }
            // A crate in a moving prefab rides on it like any other.
            Kind::Crate(_) => inherited.motions.clear(),
            _ => {}
        }
        let object = Object {
            name: self.unique_name(&entry.common),
            placement_name: inherited.placement_name,
            span: entry.span.clone(),
            copy,
            placement: inherited.placement,
            size: kind.size().unwrap_or(Vec3::ONE) * inherited.scale,
            scale: inherited.scale,
            kind,
            position: inherited.position,
            rotation: inherited.rotation,
            fade: inherited.fade,
            hidden: inherited.hidden,
            hazard: inherited.hazard,
            brittle: inherited.brittle,
            group: inherited.group.or(inherited.placement_group.filter(|_| inherited.fade)),
            conditions: inherited.conditions,
            motions: inherited.motions,
            signals: Vec::new(),
            show: None,
        };
        if !(0.001..=1000.0).contains(&inherited.scale) || object.size.max_element() > 2.0 * MAX_COORDINATE {
            self.problems.push(object.error("the `scale` of its placements makes this too large or too small"));
        } else if object.position.abs().max_element() > MAX_COORDINATE {
            let message = format!("a copy of this lies beyond the limit of {MAX_COORDINATE} m from the origin");
            self.problems.push(object.error(message));
        } else {
            if let Some(name) = &entry.common.name {
                self.wiring.named.declare(name, &entry.span, self.objects.len());
                if SWITCH_TABLES.contains(&object.kind.table()) {
                    self.wiring.senders.declare(name, &entry.span, self.objects.len());
                }
            }
            self.objects.push(object);
        }
    }

    fn new_group(&mut self) -> u32 {
        self.group_count += 1;
        self.group_count
    }

    fn unique_name(&mut self, common: &Common) -> Option<Arc<str>> {
        let name = common.name.as_ref()?;
        let uses = self.name_uses.entry(name.clone()).or_default();
        *uses += 1;
        Some(if *uses == 1 { name.as_str().into() } else { format!("{name}#{uses}").into() })
    }
}
