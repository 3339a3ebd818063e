use cogline_ecs::{Component, DynamicQuery, Entity};
use cogline_lua::SharedWorld;
use cogline_lua::mlua::{Error, Function, Lua};

use crate::{lua, run};

fn world_of(lua: &Lua, entities: &str) -> SharedWorld {
    run(lua, "setup", &format!("w = require('support').world({entities}); return w"))
}

#[test]
fn rust_writes_the_columns_that_lua_reads() {
    let lua = lua();
    let shared = world_of(&lua, "{ n = 10, ['m[]'] = { 1, 2, 3 } }, { n = 20 }, { n = 30, m = 4 }");
    let query = DynamicQuery::new().read(&shared.component("n").unwrap()).write(&shared.component("m").unwrap());
    let outcome = shared.with(|world| {
        query.par_for_each(world, |_, [n, mut m]| {
            for (index, n) in n.cast::<i32>()?.iter().enumerate() {
                let own = m.instances(index);
                m.cast_mut::<i32>()?[own].iter_mut().for_each(|m| *m += n);
            }
            Ok(())
        })
    });
    outcome.unwrap().unwrap();
    assert_eq!(run::<Vec<i32>>(&lua, "read", "return require('support').column(w, 'm:in', 'm')"), [11, 12, 13, 34]);
    let hash = shared.with(|world| world.state_hash().unwrap()).unwrap();
    assert_eq!(run::<i64>(&lua, "hash", "return w:hash()") as u64, hash);
}

#[test]
fn lua_sees_what_the_host_spawns_and_despawns() {
    #[derive(Component)]
    struct Native;

    let lua = lua();
    let shared = world_of(&lua, "{ n = 1, o = {} }, { n = 2 }");
    run::<()>(&lua, "before", "watch = setmetatable({ w:access(1, 'o') }, { __mode = 'v' }); w:object('n', 1)");
    let change = |world: &mut cogline_ecs::World| world.despawn(Entity::from_id(1)).map(|()| world.spawn(Native));
    assert_eq!(shared.with(change).unwrap().unwrap().id(), 3);
    let after = "w:collect(); collectgarbage(); return w:object('n', 1), w:exist(3), w:new(), watch[1] == nil";
    assert_eq!(run::<(i32, bool, u64, bool)>(&lua, "after", after), (2, true, 4, true));
}

#[test]
fn a_lent_world_refuses_lua_and_outlives_it() {
    let lua = lua();
    let shared = world_of(&lua, "{}");
    let refusal = shared.with(|_| lua.load("w:new { o = {} }").exec()).unwrap().unwrap_err();
    assert!(refusal.to_string().contains("the host is using this world"));
    assert!(shared.with(|_| shared.with(|_| ())).unwrap().is_err());
    assert!(shared.component("p_x").is_err() && shared.component("nope").is_err());
    assert!(lua.load("io.stdout").eval::<SharedWorld>().is_err());
    drop(lua);
    assert_eq!(shared.with(|world| world.len()).unwrap(), 1);
}

#[test]
fn a_panic_in_the_store_becomes_a_lua_error() {
    #[derive(Component)]
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("bang");
        }
    }

    let lua = lua();
    world_of(&lua, "").with(|world| world.spawn(Bomb)).unwrap();
    let script = "w:remove(1); return select(2, pcall(w.update, w)), w:new()";
    let (message, eid) = run::<(String, u64)>(&lua, "update", script);
    assert!(message.contains("bang") && eid == 2);
}

#[test]
fn running_out_of_memory_anywhere_leaves_whole_entities() {
    let lua = lua();
    let shared = world_of(&lua, "");
    let script = r#"return function()
        local eid = w:new { n = 1, o = {}, p = { x = 1, y = 2 }, ["m[]"] = { 1, 2 }, r = "abc" }
        for v in w:select "p:update" do w:extend(v, "m[]:update o:in") end
        local kept = { w:readall(eid), w:dumpid "m", w:snapshot(), w:template { n = 1 } }
        w:clearall()
    end"#;
    let work: Function = run(&lua, "work", script);
    let mut failures = 0;
    for room in (0..).step_by(48) {
        lua.gc_collect().unwrap();
        lua.set_memory_limit(lua.used_memory() + room).unwrap();
        let outcome = work.call::<()>(());
        lua.set_memory_limit(0).unwrap();
        match outcome {
            Ok(()) => break,
            Err(error) => assert!(matches!(error, Error::MemoryError(_)), "{error}"),
        }
        failures += 1;
        let whole: usize = run(&lua, "count", "return w:count 'n o p r m'");
        assert_eq!(whole, shared.with(|world| world.len()).unwrap());
        run::<()>(&lua, "reset", "w:clearall()");
    }
    assert!(failures > 10);
}

#[cfg(unix)]
#[test]
fn a_descriptor_is_used_from_where_it_stands_and_stays_open() {
    use std::io::Write;
    use std::os::fd::AsRawFd;

    let (lua, mut file) = (lua(), tempfile::tempfile().unwrap());
    file.write_all(b"head").unwrap();
    world_of(&lua, "{}, { n = 7 }");
    lua.globals().set("fd", file.as_raw_fd()).unwrap();
    let script = r#"
        local ecs, copy = require "ecs", require("support").world()
        local writer = ecs.writer(fd)
        writer:write(w, w:component_id "n")
        local section = writer:close()[1]
        copy:read_component(ecs.reader(fd), "n", section.offset, section.stride, section.n)
        return section.offset, copy:access(2, "n")"#;
    assert_eq!(run::<(u64, i32)>(&lua, "copy", script), (4, 7));
    file.write_all(b"tail").unwrap();
    assert_eq!(file.metadata().unwrap().len(), 4 + 3 + 4 + 4);
}
