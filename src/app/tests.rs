//! The window rules.
