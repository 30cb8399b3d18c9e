//! Counts objects without unrolling them, so that a level over a limit is refused at once.

use std::collections::{BTreeMap, HashMap};

use super::expand::{Listing, copies};
use super::source::Problem;
use super::{MAX_OBJECTS, MAX_PREFAB_DEPTH};

/// At most how many objects the level unrolls into. Prefabs that it does not place are checked too.
pub fn count(level: &Listing, prefabs: &BTreeMap<String, Listing>) -> Result<usize, Vec<Problem>> {
    let mut census = Census { prefabs, sizes: HashMap::new(), path: Vec::new(), problems: Vec::new() };
    for name in prefabs.keys() {
        census.prefab(name);
    }
    let size = census.listing(level);
    if census.problems.is_empty() { Ok(size.objects) } else { Err(census.problems) }
}

#[derive(Clone, Copy, Default)]
struct Size {
    objects: usize,
    /// How many prefabs lie within one another.
    depth: usize,
}

struct Census<'a> {
    prefabs: &'a BTreeMap<String, Listing>,
    sizes: HashMap<&'a str, Size>,
    /// The prefabs being counted, outermost first.
    path: Vec<&'a str>,
    problems: Vec<Problem>,
}

impl<'a> Census<'a> {
    fn prefab(&mut self, name: &'a str) -> Size {
        if !self.sizes.contains_key(name) {
            self.path.push(name);
            let size = self.listing(&self.prefabs[name]);
            self.path.pop();
            // Even an empty prefab takes time to place.
            self.sizes.insert(name, Size { objects: size.objects.max(1), depth: size.depth + 1 });
        }
        self.sizes[name]
    }

    /// What breaks a limit counts as nothing, so that only the cause is blamed.
    fn listing(&mut self, listing: &'a Listing) -> Size {
        let mut total = Size::default();
        let objects = listing.objects.iter().map(|entry| (&entry.span, &entry.common, None));
        let placements = listing.placements.iter().map(|entry| (&entry.span, &entry.common, Some(&entry.kind.prefab)));
        for (span, common, prefab) in objects.chain(placements) {
            match prefab.map_or(Ok(Size { objects: 1, depth: 0 }), |name| self.placement(name)) {
                Ok(size) => {
                    total.objects = total.objects.saturating_add(size.objects.saturating_mul(copies(common)));
                    total.depth = total.depth.max(size.depth);
                }
                Err(message) => self.problems.push(Problem::error(span.clone(), message)),
            }
            if total.objects > MAX_OBJECTS {
                let message = format!("this takes the level over the limit of {MAX_OBJECTS} objects");
                self.problems.push(Problem::error(span.clone(), message));
                return Size::default();
            }
        }
        total
    }

    fn placement(&mut self, name: &'a str) -> Result<Size, String> {
        if let Some(first) = self.path.iter().position(|outer| *outer == name) {
            return Err(format!("prefab `{name}` places itself: {} -> {name}", self.path[first..].join(" -> ")));
        }
        let room = MAX_PREFAB_DEPTH - self.path.len();
        let size = (room > 0).then(|| self.prefab(name)).filter(|size| size.depth <= room);
        size.ok_or_else(|| format!("this is over the limit of {MAX_PREFAB_DEPTH} prefabs within one another"))
    }
}
