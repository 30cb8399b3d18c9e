//! Brings a save file of an earlier version up to date.

use toml::{Table, Value};

/// Version 1 had a list for each kind of thing that it kept. Version 2 has a table of states for each component.
pub fn save_1_to_2(save: &mut Table) {
    let levels = save.get_mut("levels").and_then(Value::as_table_mut).into_iter().flatten();
    for run in levels.filter_map(|(_, level)| level.get_mut("underway")?.as_table_mut()) {
        list_to_table(run, "checkpoint", "checkpoints", true.into());
        list_to_table(run, "gathered", "pickups", true.into());
        // Timed switches were not kept, so none has ticks left.
        list_to_table(run, "switched_on", "switches", 0.into());
        for (_, state) in run.get_mut("crates").and_then(Value::as_table_mut).into_iter().flatten() {
            *state = Table::from_iter([("pose".to_owned(), state.clone())]).into();
        }
    }
}

fn list_to_table(run: &mut Table, old_key: &str, new_key: &str, state: Value) {
    let ids = match run.remove(old_key) {
        Some(Value::Array(ids)) => ids,
        one => Vec::from_iter(one),
    };
    let states: Table = ids.iter().filter_map(|id| Some((id.as_str()?.to_owned(), state.clone()))).collect();
    if !states.is_empty() {
        run.insert(new_key.to_owned(), states.into());
    }
}
