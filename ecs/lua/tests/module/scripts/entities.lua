local ecs, test, same, raises, world, column = require("support").unpack()

test("new counts from 1, leaves a false tag off, and leaves nothing when it fails", function()
	local w = world()
	same({ w:new(), w:new { t = false, u = true } }, { 1, 2 })
	same({ w:access(2, "t"), w:access(2, "u") }, { false, true })
	for text, map in pairs { ["`p`"] = { n = 1, p = 1 }, ["`nope`"] = { n = 1, nope = 1 }, ["read-only"] = { eid = 5 }, ["`t`"] = { t = 1 } } do
		raises(text, w.new, w, map)
	end
	same({ w:count "n", w:new() }, { 0, 3 })
end)

test("import adds all or none", function()
	local w = world { n = 1, t = true, p = { x = 1, y = 2 } }
	raises("already has `n`", w.import, w, 1, { k = 1, n = 2, t = false, p_x = 7 })
	same(w:readall(1), { eid = 1, n = 1, t = true, p = { x = 1, y = 2 } })
	same(w:import(1, { k = 1, t = false, u = true, p_x = 7 }), 1)
	same(w:readall(1), { eid = 1, n = 1, k = 1, u = true, p = { x = 7, y = 2 } })
	raises("no entity 2", w.import, w, 2, {})
end)

test("remove only marks, and update deletes", function()
	local w = world({ n = 1 }, { n = 2, t = true }, { n = 3 })
	same({ w:remove(1) }, {})
	same({ w:exist(1), w:count "n", w:readall(1).REMOVED }, { true, 3, true })
	w:update "t"
	same({ w:exist(1), w:exist(2) }, { true, false })
	w:remove(w:fetch(3))
	w:update()
	same({ w:exist(1), w:exist(3), w:remove(1), w:exist(-1), w:new() }, { false, false, true, false, 4 })
	raises("no entity 1", w.access, w, 1, "n")
end)

test("access copies, gives nothing for what is missing, and writes only what is there", function()
	local w = world { p = { x = 1, y = 2 } }
	w:access(1, "p").x = 9
	same({ w:access(1, "p").x, select("#", w:access(1, "n")), w:access(1, "eid") }, { 1, 0, 1 })
	raises("no `n`", w.access, w, 1, "n", 1)
	raises("no `o`", w.access, w, 1, "o", 1)
	raises("read-only", w.access, w, 1, "eid", 2)
	w:access(w:first "p", "t", 0)
	same(w:access(1, "t"), true)
	w:access(1, "t", nil)
	same(w:access(1, "t"), false)
end)

test("object and dumpid go by position among the holders", function()
	local w = world({ n = 1 }, {}, { n = 3 })
	same({ w:object("n", 2), w:dumpid "n", w:dumpid "eid", w:object("eid", 3) }, { 3, { 1, 3 }, { 1, 2, 3 }, 3 })
	w:import(2, { n = 2 })
	w:object("n", 2, 20)
	same(w:access(2, "n"), 20)
	w:remove(1)
	w:update()
	same(w:object("n", 1), 20)
	raises("no holder number 3", w.object, w, "n", 3)
	raises("no holder number 0", w.object, w, "n", 0)
end)

test("clear takes one type, and clearall every entity and group", function()
	local w = world({ n = 1, k = 1 }, { n = 2 })
	w:group_add(1, 2)
	w:clear "n"
	same({ w:count "n", w:count "k", w:exist(2) }, { 0, 1, true })
	w:clearall()
	same({ w:count "eid", w:new { n = 5 }, w:new(), w:group_get(1) }, { 0, 1, 2, {} })
end)

test("swap exchanges holders and values of one size", function()
	local w = world({ n = 1, o = "one" }, { n = 2, k = 20 }, { k = 30, ["m[]"] = { 1, 2 } })
	w:register { name = "other", type = "lua" }
	w:swap("n", "k")
	w:swap("o", "other")
	w:swap("n", "n")
	same({ w:dumpid "n", column(w, "n:in", "n"), column(w, "k:in", "k") }, { { 2, 3 }, { 20, 30 }, { 1, 2 } })
	same({ w:count "o", w:access(1, "other") }, { 0, "one" })
	raises("differ in size", w.swap, w, "n", "p")
	raises("differ in size", w.swap, w, "o", "p")
	raises("`n` is not `multi`", w.swap, w, "m", "n")
end)

test("temporary fills the tag's holders in turn, and then makes more", function()
	local w = world({}, { t = true })
	w:temporary("t", "n", 1)
	w:temporary("t", "n", 2)
	same({ w:dumpid "t", w:dumpid "n", w:access(3, "n") }, { { 2, 3 }, { 2, 3 }, 2 })
	raises("fewer holders", w.temporary, w, "u", "n", 3)
end)

test("propagate reaches children that are older than their parents, and survives a cycle", function()
	local w = world()
	w:register { name = "node", "parent:int64", "depth:int" }
	for _, parent in ipairs { 3, 1, 4, 0, 0, 5, 8, 7 } do w:new { node = { parent = parent, depth = 0 } } end
	w:access(4, "t", true)
	w:access(7, "t", true)
	w:propagate("node", "t")
	same(w:dumpid "t", { 1, 2, 3, 4, 7, 8 })
	raises("8 bytes", w.propagate, w, "n", "t")
end)

test("groups ascend, forget the deleted, and drive a tag", function()
	local w = world({}, {}, {}, { t = true })
	w:group_add(-7, 1)
	w:group_add(-7, 3)
	w:group_add(1 << 40, 2)
	w:remove(3)
	w:update()
	same({ w:group_get(-7), w:group_get(5) }, { { 1 }, {} })
	raises("above 3", w.group_add, w, -7, 2)
	w:group_enable("t", 1 << 40, -7, 5)
	same(w:dumpid "t", { 1, 2 })
	w:group_enable "t"
	same(w:dumpid "t", {})
end)

test("collect gives back spare room", function()
	local w = world()
	for i = 1, 1100 do w:new { n = i } end
	local reserved, used = w:memory()
	same(used, 1100 * (8 + 4))
	w:clear "n"
	w:collect()
	assert(reserved >= used and w:memory() < reserved)
end)

test("an accessor holds values until it is called, but not tags", function()
	local w = world { n = 1, p = { x = 1, y = 2 } }
	local a = w:accessor(1)
	a.n, a.p.x, a.t = 5, 6, true
	collectgarbage()
	same({ a.n, a.p.x, a.p.y, a.t, a.u, a.k, a.eid }, { 5, 6, 2, true, false, nil, 1 })
	same(w:readall(1), { eid = 1, n = 1, p = { x = 1, y = 2 }, t = true })
	assert(w:accessor(1) == a and select("#", w:accessor(2)) == 0)
	a()
	same(w:readall(1), { eid = 1, n = 5, p = { x = 6, y = 2 }, t = true })
	raises("`p`", function() a.p = { x = 1, y = 1 } end)
	raises("no `k`", function() a.k = 1 end)
	raises("`n` takes", function() a.n = 0.5 end)
	raises("no field `z`", function() a.p.z = 1 end)
	a.n = 7
	w:accessor_reset()
	same(w:accessor(1).n, 5)
	w:clearall()
	w:new { n = 1 }
	raises("is gone", a)
end)

test("a template is marshalled once, and unmarshalled for each instance", function()
	local w, log = world(), {}
	w:register {
		name = "label", type = "lua", init = string.upper,
		marshal = function(x) return "<" .. x end,
		unmarshal = function(s) return s .. ">" end,
		demarshal = function(s) log[#log + 1] = s end,
	}
	w:register { name = "packed", type = "word", marshal = function(x) return string.pack("I2", x + 1) end }
	local template = w:template { label = "a", packed = 1, t = true, u = false, p = { x = 1, y = 2 }, ["m[]"] = { 1, 2 } }
	same(w:template_instance(w:new(), template, { n = 3, p_y = 4, m = 3 }), 1)
	same(w:readall(1), { eid = 1, label = "<A>", packed = 2, t = true, p = { x = 1, y = 4 }, n = 3, m = 1 })
	same(w:access(1, "m[]"), { 1, 2, 3 })
	raises("already has `p`", w.template_instance, w, w:new(), template, { p = { x = 0, y = 0 } })
	same(w:readall(2), { eid = 2 })
	w:template_destruct(template)
	same(log, { "<A" })
	raises("`o` needs `marshal`", w.template, w, { o = 1 })
	raises("damaged", w.template_instance, w, 2, template:sub(1, -2))
end)

test("context is opaque, and the core is not offered", function()
	same({ type(world():context { "n" }), ecs.core }, { "userdata" })
end)

test("a snapshot restores the plain components and the hash", function()
	local w = world({ n = 1, ["m[]"] = { 1, 2 }, r = "abc", t = true }, { p = { x = 1, y = 2 } })
	local hash, snapshot = w:hash(), w:snapshot()
	w:import(1, { o = {} })
	same({ w:hash(), ecs.diff(snapshot, w) }, { hash })
	w:access(2, "p_y", 77)
	assert(w:hash() ~= hash and ecs.diff(snapshot, w):find "77")
	w:new()
	w:restore(snapshot)
	same({ w:hash(), w:access(2, "p_y"), w:access(1, "m[]"), w:count "o", w:new() }, { hash, 2, { 1, 2 }, 0, 3 })
	local other = world()
	other:restore(w:snapshot())
	same(other:readall(1), w:readall(1))
	raises("snapshot", w.restore, w, snapshot:sub(1, -2))
	local empty = ecs.world()
	raises("not registered", empty.restore, empty, snapshot)
	same(w:count "eid", 3)
end)
