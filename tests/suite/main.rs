//! All the integration tests, as one binary, which links once.

mod docs;
mod commands;
mod generated;
mod layout;
mod level_files;
mod models;
mod routes;
mod scripts;
