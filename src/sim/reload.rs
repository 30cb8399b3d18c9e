//! Swaps in an edited level while keeping the state of play.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use hecs::Entity;
use rapier3d::prelude::RigidBodyHandle;

use super::body::Placed;
use super::checkpoint::Goal;
use super::crates::{self, Crate};
use super::mover::Mover;
use super::pickup::{self, Gathered};
use super::player::Player;
use super::switch::{self, Switch};
use super::water::Stream;
use super::{Event, EventKind, Sim};
use crate::level::{Kind, Level, Object};

/// What makes an object the same one after an edit: its name, or else its kind and place.
/// Its line would not do, since a line added above would change it.
#[derive(PartialEq, Eq, Hash)]
pub enum Identity<'a> {
    Named(&'static str, &'a str),
    Placed(&'static str, [u32; 3]),
}

impl std::fmt::Display for Identity<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Named(kind, name) => write!(formatter, "{kind} {name}"),
            Self::Placed(kind, bits) => write!(formatter, "{kind} at {:.2?}", bits.map(f32::from_bits)),
        }
    }
}

pub fn identity(object: &Object) -> Option<Identity<'_>> {
    let is_scenery = matches!(object.kind, Kind::Block(_) | Kind::Model(_)) && !object.can_move();
    let kind = object.kind.table();
    (!is_scenery).then(|| match &object.name {
        Some(name) => Identity::Named(kind, name),
        None => Identity::Placed(kind, object.position.to_array().map(f32::to_bits)),
    })
}

impl Sim {
    pub fn reload(&mut self, level: Arc<Level>) {
        let old = std::mem::replace(self, Self::unsettled(level));
        let successors = successors(&old, self);
        self.tick = old.tick;
        self.events.extend(old.events.iter().map(|event| Event { entity: None, ..event.clone() }));
        for &before in &old.entities {
            if let Some(&after) = successors.get(&before) {
                self.inherit(after, &old, before);
            }
        }
        for &before in &old.touches.inside {
            match successors.get(&before) {
                Some(&after) => self.touches.inside.push(after),
                None if old.world.satisfies::<&Stream>(before) => {
                    let name = old.object(before).and_then(|object| object.name.clone());
                    self.events.push(Event { kind: EventKind::WaterExit, entity: None, name });
                }
                None => {}
            }
        }
        if let Ok(player) = self.world.query_one_mut::<&mut Player>(self.player) {
            player.character = old.player().character;
            player.checkpoint = old.player().checkpoint.and_then(|before| successors.get(&before).copied());
        }
        switch::read_signals(self);
        self.settle();
    }

    fn inherit(&mut self, entity: Entity, old: &Self, before: Entity) {
        if old.world.satisfies::<&Gathered>(before) {
            pickup::gather(self, entity);
        }
        if let (Some(was), Ok(mut goal)) = (old.component::<Goal>(before), self.world.get::<&mut Goal>(entity)) {
            *goal = was;
            self.finished |= was.is_reached;
        }
        if let (Some(was), Ok(mut switch)) = (old.component::<Switch>(before), self.world.get::<&mut Switch>(entity)) {
            (switch.is_on, switch.ticks_left) = (was.is_on, was.ticks_left);
        }
        if let (Ok(was), Ok(mut mover)) = (old.world.get::<&Mover>(before), self.world.get::<&mut Mover>(entity))
            && motions(old, before).eq(motions(self, entity))
        {
            *mover = (*was).clone();
        }
        if let (Some(was), Some(before)) = (old.component::<Crate>(before), old.component::<RigidBodyHandle>(before))
            && let Ok((now, placed, &body)) =
                self.world.query_one_mut::<(&Crate, &mut Placed, &RigidBodyHandle)>(entity)
            && was.home == now.home
        {
            let (body, before) = (&mut self.physics.bodies[body], &old.physics.bodies[before]);
            crates::put(body, placed, *before.position());
            body.set_vels(*before.vels(), true);
        }
    }
}

/// How an object moves, wherever it stands.
fn motions(sim: &Sim, entity: Entity) -> impl Iterator<Item = impl PartialEq> {
    sim.object(entity).into_iter().flat_map(|object| &object.motions).map(|placed| (&placed.motion, &placed.when))
}

/// The new entity for each old one that survived the edit.
fn successors(old: &Sim, new: &Sim) -> HashMap<Entity, Entity> {
    let mut unclaimed: HashMap<Identity<'_>, VecDeque<Entity>> = HashMap::new();
    for (object, &entity) in new.level.objects.iter().zip(&new.entities) {
        if let Some(identity) = identity(object) {
            unclaimed.entry(identity).or_default().push_back(entity);
        }
    }
    let pairs = old.level.objects.iter().zip(&old.entities);
    pairs.filter_map(|(object, &before)| Some((before, unclaimed.get_mut(&identity(object)?)?.pop_front()?))).collect()
}
