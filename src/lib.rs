//! Inkfall: a small third-person game with no engine. `docs/architecture.md` is the map.
//!
//! The default `tools` feature adds edit mode, the level checker, hot reload and the commands that need no window.

#![forbid(unsafe_code)]

pub mod app;
pub mod audio;
#[cfg(feature = "tools")]
pub mod check;
pub mod cli;
#[cfg(feature = "tools")]
pub mod editor;
pub mod game;
pub mod input;
pub mod level;
pub mod render;
pub mod scene;
pub mod script;
pub mod shell;
pub mod sim;
pub mod store;
pub mod ui;
pub mod view;
#[cfg(feature = "tools")]
pub mod watch;
