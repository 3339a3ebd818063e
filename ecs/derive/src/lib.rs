//! Derive macros for `cogline-ecs`.
