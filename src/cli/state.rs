//! The line of JSON that `run` prints.

use std::collections::BTreeMap;

use glam::Vec3;
use hecs::Entity;
use serde::Serialize;

use crate::game::Game;
use crate::sim::components::{Dynamic, LevelIndex};
use crate::sim::mover::Mover;
use crate::sim::{Event, TICK_RATE};

#[derive(Serialize)]
pub struct State<'a> {
    tick: u64,
    time: f64,
    position: Vec3,
    velocity: Vec3,
    grounded: bool,
    jet: bool,
    camera: Vec3,
    distortion: f32,
    faded: BTreeMap<String, f32>,
    bodies: BTreeMap<&'a str, Vec3>,
    events: Vec<EventJson<'a>>,
    pickups: u32,
    finished: bool,
}

#[derive(Serialize)]
struct EventJson<'a> {
    #[serde(rename = "type")]
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
}

impl<'a> State<'a> {
    pub fn new(Game { sim, view, .. }: &'a Game, events: &'a [Event]) -> Self {
        let character = sim.player().character;
        let source = |entity: Entity| sim.component(entity).map(|LevelIndex(index)| &sim.level.objects[index]);
        let faded = view.fades.faded(sim).into_iter().flat_map(|(members, opacity)| {
            members.into_iter().filter_map(source).map(move |object| (sim.level.label(object), opacity))
        });
        // A named placement is where its moving parts are, on average.
        let mut bodies: BTreeMap<&str, Vec<Vec3>> = BTreeMap::new();
        for entity in &mut sim.world.query::<Entity>().with::<hecs::Or<&Mover, &Dynamic>>() {
            if let Some(name) =
                source(entity).and_then(|object| object.name.as_ref().or(object.placement_name.as_ref()))
            {
                bodies.entry(name).or_default().push(sim.position(entity));
            }
        }
        Self {
            tick: sim.tick,
            time: sim.tick as f64 / f64::from(TICK_RATE),
            position: character.feet,
            velocity: character.velocity,
            grounded: character.ground.is_some(),
            jet: character.jet.is_full,
            camera: view.camera.position,
            distortion: view.distortion(sim),
            faded: faded.collect(),
            bodies: bodies
                .into_iter()
                .map(|(name, parts)| (name, parts.iter().sum::<Vec3>() / parts.len() as f32))
                .collect(),
            events: events.iter().map(|event| EventJson { kind: event.kind.0, name: event.name.as_deref() }).collect(),
            pickups: sim.pickups,
            finished: sim.finished,
        }
    }
}
