//! Brings a save file of an earlier version up to date.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use glam::{Quat, Vec3};
use serde::Deserialize;
use toml::{Table, Value};

use crate::level::Level;

/// Metres. Version 1 wrote places to the centimetre, and a zero with either sign.
const SAME_PLACE: f32 = 0.02;

/// The things of one built-in level, by their names, where the first release had them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Names {
    pickup: BTreeMap<String, Vec3>,
    checkpoint: BTreeMap<String, Vec3>,
    #[serde(rename = "crate")]
    crates: BTreeMap<String, (Vec3, Quat)>,
}

static NAMES: LazyLock<BTreeMap<String, Names>> =
    LazyLock::new(|| toml::from_str(include_str!("names.toml")).expect("a test reads it"));

impl Names {
    fn at(&self, kind: &str, place: Vec3) -> Option<&str> {
        let is_there = |position: Vec3| position.distance(place) < SAME_PLACE;
        Some(match kind {
            "pickup" => self.pickup.iter().find(|(_, position)| is_there(**position))?.0,
            "checkpoint" => self.checkpoint.iter().find(|(_, position)| is_there(**position))?.0,
            "crate" => self.crates.iter().find(|(_, home)| is_there(home.0))?.0,
            _ => return None,
        })
    }

    /// Turns `pickup at [0.00, 1.00, -3.20]` into `pickup path-spark`, and leaves what it does not know alone.
    fn rename(&self, id: &str) -> String {
        let renamed = id.split_once(" at ").and_then(|(kind, place)| {
            Some(format!("{kind} {}", self.at(kind, place.parse::<Value>().ok()?.try_into().ok()?)?))
        });
        renamed.unwrap_or_else(|| id.to_owned())
    }
}

/// Gives the first release's file of a built-in level today's names, so that a migrated save still fits it.
pub fn name_objects(built_in: &str, level: &mut Level) {
    let Some(names) = NAMES.get(built_in) else { return };
    for object in level.objects.iter_mut().filter(|object| object.name.is_none()) {
        object.name = names.at(object.kind.table(), object.position).map(Into::into);
    }
}

/// Version 1 had a list for each kind of thing that it kept, and knew most things by their place. Version 2 has a
/// table of states for each component, and knows them by name.
pub fn save_1_to_2(save: &mut Table) {
    let unknown = Names::default();
    for (level, record) in save.get_mut("levels").and_then(Value::as_table_mut).into_iter().flatten() {
        let (Some(record), names) = (record.as_table_mut(), NAMES.get(level).unwrap_or(&unknown)) else { continue };
        let mut found: Vec<String> = Vec::new();
        if let Some(run) = record.get_mut("underway").and_then(Value::as_table_mut) {
            migrate_run(run, names);
            found.extend(run.get("pickups").and_then(Value::as_table).into_iter().flat_map(Table::keys).cloned());
        }
        // A finished run left only a count, which says which sparks they were only if it is all of them.
        if record.get("sparks").and_then(Value::as_integer) == Some(names.pickup.len() as i64) {
            found.extend(names.pickup.keys().map(|name| format!("pickup {name}")));
        }
        record.insert("found".into(), found.into());
    }
}

fn migrate_run(run: &mut Table, names: &Names) {
    // Timed switches were not kept, so none has ticks left.
    for (old_key, new_key, state) in [
        ("checkpoint", "checkpoints", Value::from(toml::toml!(is_current = true))),
        ("gathered", "pickups", true.into()),
        ("switched_on", "switches", 0.into()),
    ] {
        let ids = match run.remove(old_key) {
            Some(Value::Array(ids)) => ids,
            one => Vec::from_iter(one),
        };
        let states: Table = ids.iter().filter_map(|id| Some((names.rename(id.as_str()?), state.clone()))).collect();
        if !states.is_empty() {
            run.insert(new_key.into(), states.into());
        }
    }
    if let Some(Value::Table(crates)) = run.get_mut("crates") {
        for (id, pose) in std::mem::take(crates) {
            let id = names.rename(&id);
            let home = id.strip_prefix("crate ").and_then(|name| names.crates.get(name));
            let now: Option<(Vec3, Quat)> = pose.clone().try_into().ok();
            // Version 1 also listed the crates that had not been moved.
            if home.zip(now).is_none_or(|(home, now)| home.0.distance(now.0) > SAME_PLACE) {
                let home = home.and_then(|home| Some(("home".to_owned(), Value::try_from(home).ok()?)));
                crates.insert(id, Table::from_iter([("pose".to_owned(), pose)].into_iter().chain(home)).into());
            }
        }
    }
}
