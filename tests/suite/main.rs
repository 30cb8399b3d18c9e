//! All the integration tests, as one binary, which links once.

mod commands;
mod docs;
mod editor_window;
mod generated;
mod layout;
mod level_files;
mod models;
mod pictures;
mod released;
mod routes;
mod scripts;
mod window;
