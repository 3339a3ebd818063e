//! Lua builds a world, and Rust systems run over its columns in parallel, with no copy.

use cogline_ecs::DynamicQuery;
use cogline_lua::SharedWorld;
use cogline_lua::mlua::{self, ExternalResult, Lua};

/// Fills an array whose length Lua chose.
fn assign_materials(_: &Lua, shared: SharedWorld) -> mlua::Result<()> {
    let renderable = shared.component("renderable")?;
    let (query, words) = (DynamicQuery::new().write(&renderable), renderable.size() / size_of::<u32>());
    let outcome = shared.with(|world| {
        query.par_for_each(world, |_, [mut renderables]| {
            for value in renderables.cast_mut::<u32>()?.chunks_exact_mut(words) {
                if let [mesh, materials @ ..] = value {
                    materials.iter_mut().zip(0..).for_each(|(material, plug_in)| *material = *mesh * 10 + plug_in);
                }
            }
            Ok(())
        })
    })?;
    outcome.into_lua_err()
}

/// An entity's assemblers draw on its one capacitor, in order.
fn run_assemblers(_: &Lua, shared: SharedWorld) -> mlua::Result<()> {
    let query = DynamicQuery::new().write(&shared.component("assembler")?).write(&shared.component("capacitor")?);
    let outcome = shared.with(|world| {
        query.par_for_each(world, |_, [mut assemblers, mut capacitors]| {
            for (index, charge) in capacitors.cast_mut::<i32>()?.iter_mut().enumerate() {
                let own = assemblers.instances(index);
                for [cost, progress] in &mut assemblers.cast_mut::<[i32; 2]>()?[own] {
                    if *charge >= *cost {
                        *charge -= *cost;
                        *progress += 1;
                    }
                }
            }
            Ok(())
        })
    })?;
    outcome.into_lua_err()
}

fn main() -> mlua::Result<()> {
    let lua = Lua::new();
    cogline_lua::open(&lua)?;
    let systems = lua.create_table_from([
        ("assign_materials", lua.create_function(assign_materials)?),
        ("run_assemblers", lua.create_function(run_assemblers)?),
    ])?;
    lua.load(include_str!("world.lua")).set_name("=world.lua").call((systems, ["colour", "shadow", "outline"]))
}
