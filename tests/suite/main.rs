//! All the integration tests, as one binary, which links once.

mod docs;
mod generated;
mod level_files;
mod models;
