//! Checkpoints and the goal.

use hecs::EntityBuilder;

use super::player::Player;
use super::trigger::Trigger;
use super::{EventKind, Sim};

pub struct Checkpoint;

#[derive(Clone, Copy)]
pub struct Goal {
    pub is_reached: bool,
}

pub fn spawn(parts: &mut EntityBuilder) {
    parts.add(Trigger).add(Checkpoint);
}

pub fn spawn_goal(parts: &mut EntityBuilder) {
    parts.add(Trigger).add(Goal { is_reached: false });
}

pub fn update(sim: &mut Sim) {
    for entity in sim.touches.entered.clone() {
        if sim.world.satisfies::<&Checkpoint>(entity)
            && let Ok(player) = sim.world.query_one_mut::<&mut Player>(sim.player)
            && player.checkpoint.replace(entity) != Some(entity)
        {
            sim.emit(EventKind::Checkpoint, entity);
        }
        if !sim.finished
            && let Ok(goal) = sim.world.query_one_mut::<&mut Goal>(entity)
        {
            goal.is_reached = true;
            sim.finished = true;
            sim.emit(EventKind::Goal, entity);
        }
    }
}
