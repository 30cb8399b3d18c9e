//! The input rules.
