//! Plain data for the renderer and the mixer.

pub mod sound;
