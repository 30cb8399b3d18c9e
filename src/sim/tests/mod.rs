//! The specification of the rules, as tests. Expected values come from the physics, not from `TUNING`.

mod physics;
mod properties;
mod reload;
mod rig;
mod saves;
mod spawning;
mod switches;
mod trigger;
mod trigger_hazards;
mod trigger_wiring;
