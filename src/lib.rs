pub mod audio;
pub mod check;
pub mod level;
pub mod render;
pub mod scene;
pub mod sim;
pub mod watch;
