//! Unrolls repeats and prefabs into a flat list of objects in world space.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::entry::{Common, Entry, Tag};
use super::kinds::{Contents, Kind, Place};
use super::problem::Problem;
use super::values::{MAX_COORDINATE, is_vertical};
use super::wiring::{Input, Wiring};
use super::{Condition, Object, PlacedMotion, Placement, SWITCH_TABLES, limits};

/// By name.
pub type Prefabs = BTreeMap<Arc<str>, EntryList>;

/// What a level or a prefab lists.
#[derive(Default)]
pub struct EntryList {
    pub objects: Vec<Entry<Kind>>,
    pub placements: Vec<Entry<Place>>,
    /// A prefab's `input`.
    pub input: Option<String>,
}

impl From<Contents> for EntryList {
    fn from(mut contents: Contents) -> Self {
        Self { objects: contents.take_objects(), placements: contents.place.take().collect(), input: None }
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

    /// Its own switch for its `input`, if it has one.
    fn input_switch(&self) -> Option<&Entry<Kind>> {
        let input = self.input.as_ref()?;
        self.objects
            .iter()
            .find(|entry| matches!(entry.kind, Kind::Switch(_)) && entry.common.name.as_ref() == Some(input))
    }

    pub fn input_mistake(&self) -> Option<String> {
        let input = self.input.as_deref()?;
        let parts =
            self.objects.iter().map(|entry| &entry.common).chain(self.placements.iter().map(|entry| &entry.common));
        let used: Vec<&str> = parts.flat_map(|part| part.when.names()).collect();
        if input.starts_with('!') || used.iter().any(|name| name.strip_prefix('!') == Some(input)) {
            return Some("an `input` cannot be used with `!`: put that in the placement's `when`".into());
        }
        (self.input_switch().is_none() && !used.contains(&input))
            .then(|| format!("this prefab has no switch `{input}`, and no part with `when = \"{input}\"`"))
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
    /// What `rotation` would be had no `repeat` tipped it.
    untipped: Quat,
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
    /// Of the innermost placement.
    input: Option<Arc<Input>>,
    /// The number of placements round it.
    depth: usize,
}

impl Inherited {
    fn world() -> Self {
        Self { scale: 1.0, ..Self::default() }
    }

    /// The `when` of one of its parts.
    fn conditions_of(&self, part: &Common) -> Vec<Condition> {
        let mut when = part.when.conditions(self.depth);
        self.input.iter().for_each(|input| input.substitute(&mut when));
        when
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
        let replaced = parent.input.as_ref().and(listing.input_switch()).map(|switch| &switch.span);
        for entry in listing.objects.iter().filter(|entry| Some(&entry.span) != replaced) {
            let when = parent.conditions_of(&entry.common);
            for copy in 0..entry.common.copies() {
                let inherited = self.inherit(&entry.common, copy, &when, parent);
                self.object(entry, copy, inherited);
            }
        }
        for entry in &listing.placements {
            let Some((name, prefab)) = self.prefabs.get_key_value(&*entry.kind.prefab) else { continue };
            let mut when = parent.conditions_of(&entry.common);
            let mut input = None;
            if let Some(name) = &prefab.input {
                if when.is_empty() && prefab.input_switch().is_some() {
                    when.push(Condition::new(name, parent.depth + 1));
                } else {
                    input = Some(Arc::new(Input { name: name.clone(), conditions: when.clone() }));
                }
                // It drives the prefab, and does not hide it.
                when.retain(|_| entry.common.motion.is_some());
            }
            for copy in 0..entry.common.copies() {
                let mut inherited = self.inherit(&entry.common, copy, &when, parent);
                inherited.input = input.clone();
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

    fn inherit(&mut self, common: &Common, copy: usize, when: &[Condition], parent: &Inherited) -> Inherited {
        let (local, turn) = common.locate_copy(copy);
        let mut inherited = parent.clone();
        inherited.position = parent.position + parent.rotation * local * parent.scale;
        let untipped = if common.repeat.is_some_and(|repeat| is_vertical(repeat.axis)) {
            parent.untipped * turn
        } else {
            parent.untipped
        };
        inherited.flow_rotation = if common.upright { untipped } else { parent.rotation * turn };
        inherited.untipped = (untipped * common.orientation()).normalize();
        inherited.rotation = (inherited.flow_rotation * common.orientation()).normalize();
        inherited.fade |= common.tags.contains(&Tag::Fade);
        inherited.hidden |= common.tags.contains(&Tag::Hidden);
        inherited.hazard |= common.tags.contains(&Tag::Hazard);
        inherited.brittle |= common.tags.contains(&Tag::Brittle);
        if let Some(name) = &common.group {
            let fresh = self.new_group();
            inherited.group = Some(*self.groups.entry(name.clone()).or_insert(fresh));
        }
        match &common.motion {
            Some(motion) => {
                let pivot = parent.position + parent.rotation * common.locate_pivot(copy) * parent.scale;
                // A part moves within its prefab first, and then with it.
                inherited.motions.splice(..0, motion.place(inherited.flow_rotation, parent.scale, pivot, when));
            }
            None => inherited.conditions.extend_from_slice(when),
        }
        if common.upright {
            inherited.motions.iter_mut().for_each(|motion| _ = motion.hanger.get_or_insert(inherited.position));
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
                    inherited.conditions.extend(inherited.conditions_of(&entry.common));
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
