//! The module's behaviour is tested from Lua, in `scripts`; what only a host can do is tested in `host`.

mod host;

use cogline_lua::mlua::Lua;

fn lua() -> Lua {
    let lua = Lua::new();
    cogline_lua::open(&lua).unwrap();
    lua.register_module(
        "support",
        run::<cogline_lua::mlua::Table>(&lua, "support.lua", include_str!("scripts/support.lua")),
    )
    .unwrap();
    lua
}

fn run<R: cogline_lua::mlua::FromLuaMulti>(lua: &Lua, name: &str, source: &str) -> R {
    lua.load(source).set_name(format!("={name}")).call(()).unwrap_or_else(|error| panic!("{error}"))
}

macro_rules! scripts {
    ($($test:ident: $file:literal,)*) => {$(
        #[test]
        fn $test() {
            run::<()>(&lua(), $file, include_str!(concat!("scripts/", $file)));
        }
    )*};
}

scripts! {
    types_are_registered_and_checked: "types.lua",
    entities_change_at_once: "entities.lua",
    patterns_read_and_write_back: "patterns.lua",
    an_entity_holds_several_instances: "instances.lua",
    files_have_the_format_of_luaecs: "files.lua",
    misuse_raises_and_leaves_nothing_behind: "misuse.lua",
    random_operations_agree_with_plain_tables: "model.lua",
}

#[test]
fn the_examples_of_the_manual_run() {
    let manual = include_str!("../../../../docs/lua.md").replace("\r\n", "\n");
    let examples: Vec<_> = manual.split("```lua\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!examples.is_empty());
    run::<()>(&lua(), "lua.md", &examples.concat());
}
