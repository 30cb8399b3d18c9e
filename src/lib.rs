//! Inkfall: a small third-person game with no engine. `docs/architecture.md` is the map.

#![forbid(unsafe_code)]

pub mod audio;
pub mod cli;
pub mod game;
pub mod level;
pub mod render;
pub mod scene;
pub mod script;
pub mod sim;
pub mod view;
pub mod watch;
