//! Unrolls repeats and prefabs into a flat list of objects in world space.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{EulerRot, Quat, Vec3};

use super::entry::{Common, Entry, Motion, Tag};
use super::kinds::{Contents, Kind, Place};
use super::source::Problem;
use super::values::MAX_COORDINATE;
use super::{Condition, MAX_OBJECTS, Object, PlacedMotion};

const MAX_PREFAB_DEPTH: usize = 16;

/// What a level or a prefab lists.
pub struct Listing {
    objects: Vec<Entry<Kind>>,
    placements: Vec<Entry<Place>>,
}

impl From<Contents> for Listing {
    fn from(mut contents: Contents) -> Self {
        Self { objects: contents.take_objects(), placements: contents.place.take().collect() }
    }
}

pub fn expand(level: &Listing, prefabs: &HashMap<String, Listing>) -> Result<Vec<Object>, Vec<Problem>> {
    let mut expansion = Expansion::new(prefabs);
    let count = expansion.count(level, 0).map_err(|problem| vec![problem])?;
    expansion.objects.reserve(count);
    expansion.listing(level, &Frame::world());
    if expansion.problems.is_empty() { Ok(expansion.objects) } else { Err(expansion.problems) }
}

/// All that an entry hands down to what it places.
#[derive(Clone, Default)]
struct Frame {
    position: Vec3,
    rotation: Quat,
    scale: f32,
    /// The rotation for flows and offsets, which an object's own `rotation` does not turn.
    bearing: Quat,
    fade: bool,
    hidden: bool,
    group: Option<u32>,
    placement_name: Option<Arc<str>>,
    conditions: Vec<Condition>,
    motions: Vec<PlacedMotion>,
    /// The entry at the top of the level that all this comes from.
    span: Option<Range<usize>>,
}

impl Frame {
    fn world() -> Self {
        Self { scale: 1.0, ..Self::default() }
    }
}

struct Expansion<'a> {
    prefabs: &'a HashMap<String, Listing>,
    prefab_sizes: HashMap<&'a str, usize>,
    groups: HashMap<String, u32>,
    group_count: u32,
    name_uses: HashMap<String, u32>,
    objects: Vec<Object>,
    problems: Vec<Problem>,
}

fn copies(common: &Common) -> usize {
    common.repeat.map_or(1, |repeat| repeat.count as usize)
}

impl<'a> Expansion<'a> {
    fn new(prefabs: &'a HashMap<String, Listing>) -> Self {
        Self {
            prefabs,
            prefab_sizes: HashMap::new(),
            groups: HashMap::new(),
            group_count: 0,
            name_uses: HashMap::new(),
            objects: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// Counts without unrolling, so that a level over the limit is refused at once.
    fn count(&mut self, listing: &'a Listing, depth: usize) -> Result<usize, Problem> {
        let mut total: usize = 0;
        let mut add = |count: usize, span: &Range<usize>| {
            total = total.saturating_add(count);
            if total <= MAX_OBJECTS {
                return Ok(());
            }
            Err(Problem::error(span.clone(), format!("this takes the level over the limit of {MAX_OBJECTS} objects")))
        };
        for entry in &listing.objects {
            add(copies(&entry.common), &entry.span)?;
        }
        for entry in &listing.placements {
            let name = entry.kind.prefab.as_str();
            if depth == MAX_PREFAB_DEPTH {
                let message = format!("prefab `{name}` places itself, or lies over {MAX_PREFAB_DEPTH} prefabs deep");
                return Err(Problem::error(entry.span.clone(), message));
            }
            if !self.prefab_sizes.contains_key(name) {
                let size = self.count(&self.prefabs[name], depth + 1)?;
                // Even an empty prefab takes time to place.
                self.prefab_sizes.insert(name, size.max(1));
            }
            add(self.prefab_sizes[name].saturating_mul(copies(&entry.common)), &entry.span)?;
        }
        Ok(total)
    }

    fn listing(&mut self, listing: &Listing, parent: &Frame) {
        for entry in &listing.objects {
            for copy in 0..copies(&entry.common) {
                let frame = self.frame(entry, copy, parent);
                self.object(entry, frame);
            }
        }
        for entry in &listing.placements {
            for copy in 0..copies(&entry.common) {
                let mut frame = self.frame(entry, copy, parent);
                frame.scale *= entry.kind.scale;
                frame.placement_name = self.unique_name(&entry.common).or(frame.placement_name);
                // A prefab fades as one. A prefab that only arranges others leaves that to each of them.
                let prefab = &self.prefabs[&entry.kind.prefab];
                let has_fading_part = prefab.objects.iter().any(|part| part.common.tags.contains(&Tag::Fade));
                if frame.group.is_none() && (frame.fade || has_fading_part) {
                    frame.group = Some(self.new_group());
                }
                self.listing(prefab, &frame);
            }
        }
    }

    fn frame<K>(&mut self, entry: &Entry<K>, copy: usize, parent: &Frame) -> Frame {
        let common = &entry.common;
        let repeat = common.repeat.unwrap_or_default();
        let turn = Quat::from_rotation_y((repeat.turn * copy as f32 % 360.0).to_radians());
        let local = repeat.around + turn * (common.position - repeat.around) + repeat.step * copy as f32;
        let [pitch, yaw, roll] = common.rotation.to_array().map(f32::to_radians);

        let mut frame = parent.clone();
        frame.position = parent.position + parent.rotation * local * parent.scale;
        frame.bearing = parent.rotation * turn;
        frame.rotation = (frame.bearing * Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll)).normalize();
        frame.fade |= common.tags.contains(&Tag::Fade);
        frame.hidden |= common.tags.contains(&Tag::Hidden);
        frame.span.get_or_insert(entry.span.clone());
        if let Some(name) = &common.group {
            let fresh = self.new_group();
            frame.group = Some(*self.groups.entry(name.clone()).or_insert(fresh));
        }
        let when = common.when.as_deref().map(Condition::parse);
        match common.motion {
            Some(motion) => {
                let motion = Motion { offset: frame.bearing * motion.offset * parent.scale, ..motion };
                // A part moves within its prefab first, and then with it.
                frame.motions.insert(0, PlacedMotion { motion, pivot: frame.position, when });
            }
            None => frame.conditions.extend(when),
        }
        frame
    }

    fn object(&mut self, entry: &Entry<Kind>, mut frame: Frame) {
        let mut kind = entry.kind.clone();
        match &mut kind {
            Kind::Water(water) => {
                water.flow = frame.bearing * water.flow;
                frame.conditions.extend(entry.common.when.as_deref().map(Condition::parse));
            }
            // A crate in a moving prefab rides on it like any other.
            Kind::Crate(_) => frame.motions.clear(),
            _ => {}
        }
        let span = frame.span.unwrap_or_default();
        let size = kind.size() * frame.scale;
        let scale_is_sane = (0.001..=1000.0).contains(&frame.scale) && size.max_element() <= 2.0 * MAX_COORDINATE;
        if !(scale_is_sane && frame.position.abs().max_element() <= MAX_COORDINATE) {
            let message =
                format!("once placed, this is out of scale or beyond the limit of {MAX_COORDINATE} m from the origin");
            self.problems.push(Problem::error(span, message));
            return;
        }
        let name = self.unique_name(&entry.common);
        self.objects.push(Object {
            name,
            placement_name: frame.placement_name,
            span,
            kind,
            position: frame.position,
            rotation: frame.rotation,
            size,
            fade: frame.fade,
            hidden: frame.hidden,
            group: frame.group,
            conditions: frame.conditions,
            motions: frame.motions,
        });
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
