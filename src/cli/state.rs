//! The line of JSON that `run` prints.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::Serialize;

use crate::game::Game;
use crate::sim::body::Placed;
use crate::sim::crates::Crate;
use crate::sim::mover::Mover;
use crate::sim::{Event, EventKind, ObjectIndex, TICK_RATE};

#[derive(Serialize)]
pub struct State<'a> {
    tick: u64,
    time: f64,
    position: Vec3,
    velocity: Vec3,
    grounded: bool,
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
        let (level, character) = (&*sim.level, sim.player().character);
        let faded = view.fades.iter(level).flat_map(|(members, opacity)| {
            members.iter().map(move |&index| (level.label(&level.objects[index]), opacity))
        });
        let mut movable = sim.world.query::<(&ObjectIndex, &Placed)>().with::<hecs::Or<&Mover, &Crate>>();
        // A named placement is where its moving parts are, on average.
        let mut bodies: BTreeMap<&str, Vec<Vec3>> = BTreeMap::new();
        for (index, placed) in &mut movable {
            let object = &level.objects[index.0];
            if let Some(name) = object.name.as_deref().or(object.placement_name.as_deref()) {
                bodies.entry(name).or_default().push(placed.current.translation);
            }
        }
        Self {
            tick: sim.tick,
            time: sim.tick as f64 / f64::from(TICK_RATE),
            position: character.feet,
            velocity: character.velocity,
            grounded: character.ground.is_some(),
            camera: view.camera.position,
            distortion: view.distortion(sim),
            faded: faded.collect(),
            bodies: bodies
                .into_iter()
                .map(|(name, parts)| (name, parts.iter().sum::<Vec3>() / parts.len() as f32))
                .collect(),
            events: events
                .iter()
                .map(|event| EventJson { kind: type_name(event.kind), name: event.name.as_deref() })
                .collect(),
            pickups: sim.pickups,
            finished: sim.finished,
        }
    }
}

fn type_name(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Jump => "jump",
        EventKind::Land { .. } => "land",
        EventKind::WaterEnter => "water_enter",
        EventKind::WaterExit => "water_exit",
        EventKind::Pickup => "pickup",
        EventKind::Checkpoint => "checkpoint",
        EventKind::Switch { on: true } => "switch_on",
        EventKind::Switch { on: false } => "switch_off",
        EventKind::Respawn => "respawn",
        EventKind::Goal => "goal",
    }
}
