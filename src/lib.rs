pub mod level;
pub mod scene;
