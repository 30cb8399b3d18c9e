//! Inkfall: a small third-person game with no engine. `docs/architecture.md` is the map.

#![forbid(unsafe_code)]

pub mod app;
pub mod audio;
pub mod check;
pub mod cli;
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
pub mod watch;
