//! Counts objects without unrolling them, so that a level over a limit is refused at once.

use std::collections::HashMap;

use super::{MAX_DRIVERS, MAX_UNROLLED_TEXT_BYTES};
use crate::level::entry::Common;
use crate::level::expand::{EntryList, Prefabs};
use crate::level::{Kind, MAX_OBJECTS, MAX_PREFAB_DEPTH, Problem};

/// At most how many objects the level unrolls into. Prefabs that it does not place are checked too.
pub fn count_objects(level: &EntryList, prefabs: &Prefabs) -> Result<usize, Vec<Problem>> {
    let mut counter = Counter { prefabs, counts: HashMap::new(), path: Vec::new(), problems: Vec::new() };
    for name in prefabs.keys() {
        counter.prefab(name);
    }
    let count = counter.listing(level);
    if counter.problems.is_empty() { Ok(count.objects) } else { Err(counter.problems) }
}

#[derive(Clone, Copy, Default)]
struct Count {
    objects: usize,
    /// How many prefabs lie within one another.
    depth: usize,
    drivers: usize,
    text_bytes: usize,
}

impl Count {
    fn of(kind: &Kind) -> Self {
        let text_bytes = match kind {
            Kind::Sign(sign) => sign.text.len(),
            Kind::Model(model) => model.file.len(),
            _ => 0,
        };
        Self { objects: 1, text_bytes, ..Self::default() }
    }

    /// Adds all the copies of an entry, each of which unrolls into `each`.
    fn add(&mut self, common: &Common, each: Self) {
        let when: Vec<&str> = common.when.names().collect();
        let names = [&common.name, &common.group].into_iter().flatten().map(String::as_str).chain(when.iter().copied());
        let drivers = (when.len() + usize::from(common.motion.is_some())).saturating_mul(each.objects);
        let add = |total: &mut usize, each: usize| *total = total.saturating_add(each.saturating_mul(common.copies()));
        add(&mut self.objects, each.objects);
        add(&mut self.drivers, each.drivers.saturating_add(drivers));
        add(&mut self.text_bytes, each.text_bytes + names.map(str::len).sum::<usize>());
        self.depth = self.depth.max(each.depth);
    }

    fn broken_limit(&self) -> Option<String> {
        if self.objects > MAX_OBJECTS {
            Some(format!("{MAX_OBJECTS} objects"))
        } else if self.drivers > MAX_DRIVERS {
            Some(format!("{MAX_DRIVERS} motions and `when`s, counted for each copy and part"))
        } else if self.text_bytes > MAX_UNROLLED_TEXT_BYTES {
            Some(format!("{} MB of names and texts, counted for each copy", MAX_UNROLLED_TEXT_BYTES >> 20))
        } else {
            None
        }
    }
}

struct Counter<'a> {
    prefabs: &'a Prefabs,
    counts: HashMap<&'a str, Count>,
    /// The prefabs being counted, outermost first.
    path: Vec<&'a str>,
    problems: Vec<Problem>,
}

impl<'a> Counter<'a> {
    fn prefab(&mut self, name: &'a str) -> Count {
        if !self.counts.contains_key(name) {
            self.path.push(name);
            let count = self.listing(&self.prefabs[name]);
            self.path.pop();
            // Even an empty prefab takes time to place.
            self.counts.insert(name, Count { objects: count.objects.max(1), depth: count.depth + 1, ..count });
        }
        self.counts[name]
    }

    /// What breaks a limit counts as nothing, so that only the cause is reported.
    fn listing(&mut self, listing: &'a EntryList) -> Count {
        let mut total = Count::default();
        let objects = listing.objects.iter().map(|entry| (&entry.span, &entry.common, Ok(&entry.kind)));
        let placements = listing.placements.iter().map(|entry| (&entry.span, &entry.common, Err(&entry.kind.prefab)));
        for (span, common, kind_or_prefab) in objects.chain(placements) {
            match kind_or_prefab.map(Count::of).or_else(|prefab| self.placement(prefab)) {
                Ok(each) => total.add(common, each),
                Err(message) => self.problems.push(Problem::error(span.clone(), message)),
            }
            if let Some(limit) = total.broken_limit() {
                let message = format!("this takes the level over the limit of {limit}");
                self.problems.push(Problem::error(span.clone(), message));
                return Count::default();
            }
        }
        total
    }

    fn placement(&mut self, name: &'a str) -> Result<Count, String> {
        if let Some(first) = self.path.iter().position(|outer| *outer == name) {
            return Err(format!("prefab `{name}` places itself: {} -> {name}", self.path[first..].join(" -> ")));
        }
        let depth_left = MAX_PREFAB_DEPTH - self.path.len();
        let count = (depth_left > 0).then(|| self.prefab(name)).filter(|count| count.depth <= depth_left);
        count.ok_or_else(|| format!("this is over the limit of {MAX_PREFAB_DEPTH} prefabs within one another"))
    }
}
