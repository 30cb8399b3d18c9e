//! The pause menu's list of lit lamps, any of which the player may go back to.

use super::menu::{MenuAction, MenuItem, Widget};
use crate::sim::Sim;
use crate::sim::components::Name;
use crate::sim::objects::checkpoint;

/// In the order in which they were lit.
pub fn items(sim: &Sim) -> Vec<MenuItem> {
    let items = checkpoint::lit(sim).into_iter().enumerate().map(|(index, lamp)| MenuItem {
        label: sim.component(lamp).map_or(format!("Lamp {}", index + 1), |Name(name)| in_words(&name)),
        widget: Widget::Text(if sim.player().checkpoint == Some(lamp) { "checkpoint" } else { "" }.into()),
        action: MenuAction::GoToLamp(index),
    });
    items.collect()
}

/// Makes one of the items the checkpoint. Gives whether it was not already.
pub fn choose(sim: &mut Sim, index: usize) -> bool {
    let lamp = checkpoint::lit(sim).get(index).copied().filter(|&lamp| sim.player().checkpoint != Some(lamp));
    lamp.inspect(|&lamp| checkpoint::make_current(sim, lamp)).is_some()
}

/// `pump-hall-lamp` reads as "Pump hall".
fn in_words(name: &str) -> String {
    let words = name.strip_suffix("-lamp").unwrap_or(name).replace(['-', '_', '#'], " ");
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
