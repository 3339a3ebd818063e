//! A factory simulation on `cogline-ecs`.
