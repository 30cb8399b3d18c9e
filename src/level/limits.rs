//! Counts objects without unrolling them, so that a level over a limit is refused at once.

use std::collections::HashMap;

use super::expand::{EntryList, Prefabs};
use super::problem::Problem;
use super::{MAX_OBJECTS, MAX_PREFAB_DEPTH};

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
            self.counts.insert(name, Count { objects: count.objects.max(1), depth: count.depth + 1 });
        }
        self.counts[name]
    }

    /// What breaks a limit counts as nothing, so that only the cause is reported.
    fn listing(&mut self, listing: &'a EntryList) -> Count {
        let mut total = Count::default();
        let objects = listing.objects.iter().map(|entry| (&entry.span, &entry.common, None));
        let placements = listing.placements.iter().map(|entry| (&entry.span, &entry.common, Some(&entry.kind.prefab)));
        for (span, common, prefab) in objects.chain(placements) {
            match prefab.map_or(Ok(Count { objects: 1, depth: 0 }), |name| self.placement(name)) {
                Ok(count) => {
                    total.objects = total.objects.saturating_add(count.objects.saturating_mul(common.copies()));
                    total.depth = total.depth.max(count.depth);
                }
                Err(message) => self.problems.push(Problem::error(span.clone(), message)),
            }
            if total.objects > MAX_OBJECTS {
                let message = format!("this takes the level over the limit of {MAX_OBJECTS} objects");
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
