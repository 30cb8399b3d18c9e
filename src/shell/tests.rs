//! Menus, settings and saves.
