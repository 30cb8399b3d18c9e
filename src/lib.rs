pub mod audio;
pub mod level;
pub mod scene;
pub mod sim;
pub mod watch;
