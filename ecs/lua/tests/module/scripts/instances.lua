local ecs, test, same, raises, world, column = require("support").unpack()

local function sample()
	return world({ n = 0, ["m[]"] = { 1, 2, 3 } }, { n = 0, ["m[]"] = {} }, { n = 0, m = 4 })
end

test("instances go through init, and adding appends", function()
	local w = world()
	w:register { name = "q", "x:int", multi = true, init = function(x) return { x = x } end }
	w:new { ["q[]"] = { 1, 2 } }
	w:import(1, { q = 3 })
	same(w:add_instance(1, "q", 4), 4)
	for v in w:select "eid q:new" do v.q.x = 5 end
	same({ column(w, "q_x:in", "q_x"), column(w, "q q_x:in", "q_x"), column(w, "eid q_x:in", "q_x") }, { { 1, 2, 3, 4, 5 }, { 1, 2, 3, 4, 5 }, { 1 } })
	raises("not both", w.new, w, { q = 1, ["q[]"] = {} })
	raises("not both", w.template, w, { q = 1, ["q[]"] = {} })
end)

test("a primary repeats, and everything else is the first instance", function()
	local w = sample()
	for v in w:select "m:update n:update" do v.n, v.m = v.n + v.m, v.m * 10 end
	same({ column(w, "n:in", "n"), column(w, "n m:in", "m") }, { { 6, 0, 4 }, { 10, 40 } })
	same({ w:count "m", w:object("m", 3), w:dumpid "m" }, { 4, 30, { 1, 1, 1, 3 } })
	for v in w:select "m eid" do
		if v.eid == 1 then same({ w:access(v, "m"), w:fetch(1, "m:in").m, w:readall(1).m }, { 10, 10, 10 }) end
	end
end)

test("array mode gives none, one or many, and update replaces them", function()
	local w = sample()
	same({ column(w, "n m[]:in", "m"), column(w, "m[]:in", "m") }, { { { 1, 2, 3 }, {}, { 4 } }, { { 1, 2, 3 }, { 4 } } })
	for v in w:select "eid m[]:update" do v.m = ({ { 9 }, { 7, 8 }, {} })[v.eid] end
	same(column(w, "n m[]:in", "m"), { { 9 }, { 7, 8 }, {} })
	w:access(1, "n[]", {})
	w:access(1, "o[]", { "x" })
	w:access(1, "p[]", { { x = 1, y = 2 } })
	same(w:readall(1), { eid = 1, m = 9, o = "x", p = { x = 1, y = 2 } })
	raises("not `multi`", w.access, w, 2, "n[]", { 1, 2 })
	raises("not `multi`", w.add_instance, w, 2, "n", 1)
	raises("not `multi`", w.new, w, { ["n[]"] = { 1, 2 } })
	raises("`m`", w.access, w, 2, "m[]", { 1, "x" })
	same(w:access(2, "m[]"), { 7, 8 })
end)

test("a component that was taken and given again is written to", function()
	local w = world({ n = 1 }, { n = 2 }, { n = 3 })
	w:remove_instance(2, "n", 1)
	w:add_instance(2, "n", 20)
	for v in w:select "n:update" do v.n = v.n + 1 end
	same(column(w, "n:in", "n"), { 2, 21, 4 })
end)

test("Lua values can be instances", function()
	local w = world()
	w:register { name = "names", type = "lua", multi = true }
	w:new { ["names[]"] = { "a", "b", "c" } }
	w:remove_instance(1, "names", 1)
	for v in w:select "names[]:update" do table.insert(v.names, 1, "z") end
	same(column(w, "names:in", "names"), { "z", "b", "c" })
end)

test("a loop visits each remaining instance once, and drops a write to a removed one", function()
	local w, seen = world { ["m[]"] = { 1, 2, 3, 4, 5 } }, {}
	for v in w:select "m:update" do
		seen[#seen + 1] = v.m
		if v.m == 2 then
			w:remove_instance(v)
			raises("removed already", w.remove_instance, w, v)
		elseif v.m == 3 then
			w:remove_instance(1, "m", 3)
			w:remove_instance(v, "m", 1)
			w:add_instance(v, "m", 6)
		end
		v.m = v.m * 10
	end
	same({ seen, w:access(1, "m[]") }, { { 1, 2, 3, 5, 6 }, { 30, 50, 60 } })
	for v in w:select "eid m:update" do w:remove_instance(v, "m", 1) end
	same(w:access(1, "m[]"), { 50, 60 })
	for _, index in ipairs { 0, 3, -1 } do raises("no instance " .. index, w.remove_instance, w, 1, "m", index) end
	w:remove(w:first "m")
	w:update()
	same(w:exist(1), false)
end)
