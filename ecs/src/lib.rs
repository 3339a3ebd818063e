//! A deterministic entity component system.
