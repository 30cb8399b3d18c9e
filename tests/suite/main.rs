//! All the integration tests, as one binary, which links once.

mod camera;
#[cfg(feature = "tools")]
mod commands;
#[cfg(feature = "tools")]
mod docs;
#[cfg(feature = "tools")]
mod editor_window;
#[cfg(feature = "tools")]
mod findings;
mod generated;
mod identities;
mod includes;
#[cfg(feature = "tools")]
mod kits;
mod layout;
mod level_files;
mod models;
mod pictures;
mod released;
mod routes;
mod scripts;
#[cfg(feature = "tools")]
mod stuck;
mod window;
