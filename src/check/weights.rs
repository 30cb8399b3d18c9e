//! Which crate holds which plate down. One crate holds one plate at a time, so this is a bipartite matching.

use std::collections::{BTreeMap, BTreeSet};

use hecs::Entity;

use super::crates::Territory;
use super::space::SearchSpace;

#[derive(Default)]
pub struct Weights {
    /// The plates that are left bare in this search, to free their crates for others.
    pub bare: BTreeSet<Entity>,
    /// The crate on each plate.
    pub held: BTreeMap<Entity, Entity>,
    /// The plates that a crate could be brought to, if it were not needed elsewhere.
    pub wanting: BTreeSet<Entity>,
    /// The held plates whose crates those could have.
    pub rivals: BTreeSet<Entity>,
    /// Some of the plates that each crate can get to.
    within_reach: BTreeMap<Entity, BTreeSet<Entity>>,
    /// The crates for which those are all, until the level next changes.
    pub surveyed: BTreeSet<Entity>,
}

impl Weights {
    pub fn new(bare: BTreeSet<Entity>) -> Self {
        Self { bare, ..Self::default() }
    }

    pub fn offer(&mut self, weight: Entity, plates: impl IntoIterator<Item = Entity> + Clone) {
        self.within_reach.entry(weight).or_default().extend(plates.clone());
        self.wanting.extend(plates.into_iter().filter(|it| !self.held.contains_key(it) && !self.bare.contains(it)));
    }

    /// Gives the plates that have newly got a crate.
    pub fn share_out(&mut self, space: &SearchSpace) -> Vec<Entity> {
        let mut served = Vec::new();
        for plate in self.wanting.clone() {
            let (mut tried, mut all_tried) = (BTreeSet::new(), BTreeSet::new());
            // Following each crate by itself is slow, and seldom needed.
            if self.find(None, plate, &mut tried) || self.find(Some(space), plate, &mut all_tried) {
                self.wanting.remove(&plate);
                served.push(plate);
            } else {
                self.rivals.extend(self.held.iter().filter(|(_, by)| all_tried.contains(by)).map(|(&plate, _)| plate));
            }
            space.spend((self.within_reach.len() * (1 + tried.len() + all_tried.len())) as u64 / 4);
        }
        served
    }

    /// Puts a crate on `plate`: a free one, or one whose own plate can get another.
    fn find(&mut self, space: Option<&SearchSpace>, plate: Entity, tried: &mut BTreeSet<Entity>) -> bool {
        let busy: BTreeSet<Entity> = self.held.values().copied().collect();
        let mut crates = Vec::from_iter(self.within_reach.keys().copied());
        crates.sort_by_key(|weight| busy.contains(weight));
        for weight in crates {
            if let Some(space) = space
                && self.surveyed.insert(weight)
            {
                let (plates, _) = Territory::default().spread(space, space.samples_of[&weight][0]);
                self.within_reach.entry(weight).or_default().extend(plates);
            }
            if self.within_reach[&weight].contains(&plate) && tried.insert(weight) {
                let own = Vec::from_iter(self.held.iter().filter(|&(_, &by)| by == weight).map(|(&plate, _)| plate));
                if own.into_iter().all(|own| self.find(space, own, tried)) {
                    self.held.insert(plate, weight);
                    return true;
                }
            }
        }
        false
    }
}
