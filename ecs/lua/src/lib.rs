//! `require "ecs"`: the interface of luaecs for Lua 5.4, on a [`cogline_ecs::World`]. `docs/lua.md` is the manual.
//!
//! Built with the `module` feature, this is a library for any Lua interpreter to load. A Rust host instead calls
//! [`open`], and reaches the worlds that its scripts make through [`SharedWorld`]:
//!
//! ```
//! use cogline_ecs::DynamicQuery;
//! use cogline_lua::{SharedWorld, mlua::Lua};
//!
//! let lua = Lua::new();
//! cogline_lua::open(&lua)?;
//! let script = r#"
//!     w = require("ecs").world()
//!     w:register { name = "heat", type = "int" }
//!     w:new { heat = 20 }
//!     return w
//! "#;
//! let shared: SharedWorld = lua.load(script).eval()?;
//!
//! let warm = DynamicQuery::new().write(&shared.component("heat")?);
//! shared.with(|world| {
//!     warm.par_for_each(world, |_, [mut heat]| {
//!         heat.cast_mut::<i32>()?.iter_mut().for_each(|heat| *heat += 1);
//!         Ok(())
//!     })
//! })??;
//! assert_eq!(lua.load("w:access(1, 'heat')").eval::<i32>()?, 21);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[macro_use]
mod error;

mod binding;
mod host;
mod pattern;
mod schema;
mod state;
mod store;

pub use host::{SharedWorld, open};
pub use mlua;
