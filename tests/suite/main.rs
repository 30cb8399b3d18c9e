//! All the integration tests, as one binary, which links once.

mod generated;
mod level_files;
mod models;
mod window;
