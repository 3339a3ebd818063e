local ecs, test, same, raises, world, column = require("support").unpack()

local function collect()
	for _ = 1, 3 do collectgarbage() end
end

test("any arguments give a result or an error", function()
	math.randomseed(1)
	local names = {}
	for name in ([[new import remove exist access readall object temporary add_instance remove_instance select first fetch
		extend submit check count filter update dumpid clear swap propagate memory collect hash snapshot restore register type
		component_id clearall generate_eid context select2 group_add group_get group_enable accessor accessor_reset template
		template_instance template_destruct read_component]]):gmatch "%S+" do names[#names + 1] = name end
	for _ = 1, 40 do
		local w = world({ n = 1, t = true, o = {}, ["m[]"] = { 1, 2 } }, { p = { x = 1, y = 2 }, r = "abc" })
		local values = {
			1, 1, 2, 0, -1, math.maxinteger, math.mininteger, 0.5, 0 / 0, true, false, "t", "n", "p", "p_x", "o", "r", "m", "eid", "m[]",
			"t[]", "eid[]", "p_x[]", "", "\255", "n:update o?in", {}, { 1, 2 }, { n = 1 }, { [w] = w }, { io.stdout }, print, w, ecs.NULL,
			w:first "m:update", w:fetch(2), w:first "eid", world({}):fetch(1), w:template { n = 1 },
		}
		for _ = 1, 300 do
			local arguments = { math.random(20) > 1 and w or values[math.random(#values)] }
			for i = 2, 5 do arguments[i] = values[math.random(#values + 2)] end
			local name = names[math.random(#names)]
			local _, failure = pcall(assert(w[name]), table.unpack(arguments, 1, math.random(0, 5)))
			assert(not tostring(failure):find "internal error", name)
		end
	end
end)

test("an iterator must be this world's, and on an entity", function()
	local w, last = world { n = 1 }, nil
	raises("w:method", w.new, {})
	raises("not an iterator", w.submit, w, {})
	raises("another world", w.remove, w, world({}):fetch(1))
	for v in w:select "n" do last = v end
	raises("has ended", w.remove, w, last)
end)

test("a bad value in a loop raises at the script's line, and is not stored", function()
	local w = world({ p = { x = 1, y = 1 } }, { p = { x = 2, y = 2 } })
	local function spoil() for v in w:select "p:update" do v.p.x, v.p.y = 0, v.p.y == 1 and 1 or "two" end end
	raises("`p.y` takes an integer, not a string", spoil)
	raises("misuse.lua:", spoil)
	same(column(w, "p_x:in", "p_x"), { 0, 2 })
end)

test("an error in init or __index comes through as it is, and leaves nothing", function()
	local w, thrown = world(), {}
	w:register { name = "bad", type = "int", init = function() error(thrown) end }
	assert(select(2, pcall(w.new, w, { n = 1, bad = 1 })) == thrown)
	assert(select(2, pcall(w.new, w, { p = setmetatable({}, { __index = function() error(thrown) end }) })) == thrown)
	same(w:new(), 1)
end)

test("init may change the world and the map that it came from", function()
	local w, map = world(), { o = "kept", n = 1 }
	w:register { name = "busy", type = "int", init = function(x)
		for key in pairs(map) do map[key] = nil end
		for i = 1, 100 do map[i] = i end
		w:clearall()
		w:collect()
		return x + w:new { o = "inner" }
	end }
	map.busy = 1
	same(w:readall(w:new(map)), { eid = 2, o = "kept", n = 1, busy = 2 })
	raises("no entity 2", w.import, w, 2, { busy = 1 })
end)

test("a Lua value is let go however it leaves the world", function()
	for name, leave in pairs {
		update = function(w) w:remove(1); w:update() end,
		clear = function(w) w:clear "o" end,
		clearall = function(w) w:clearall() end,
		overwrite = function(w) w:access(1, "o", 1) end,
		replace = function(w) w:access(1, "o[]", { 1 }) end,
		instance = function(w) w:remove_instance(1, "o", 1) end,
		restore = function(w) w:restore(w:snapshot()) end,
		failure = function(w) pcall(w.import, w, 1, { o = w:access(1, "o") }); w:clear "o" end,
	} do
		local w = world { o = {} }
		local watch = setmetatable({ w:access(1, "o") }, { __mode = "v" })
		collect()
		assert(watch[1], name)
		leave(w)
		collect()
		assert(not watch[1], name)
	end
end)

test("a loop keeps its world, and a world that only holds itself is collected", function()
	local w, sum = world({ n = 1 }, { n = 2 }), 0
	local watch = setmetatable({ w }, { __mode = "v" })
	w:new { o = w:accessor(1) }
	for v in w:select "n:update" do
		w = nil
		collect()
		sum = sum + v.n
	end
	collect()
	same({ sum, watch[1] }, { 3 })
end)

test("a world that a finalizer revives raises", function()
	local revived
	setmetatable({ world {} }, { __gc = function(holder) revived = holder[1] end })
	collect()
	raises("collected", revived.exist, revived, 1)
end)

test("finalizers may change the world in the middle of a call", function()
	local w = world()
	local Meddler = { __gc = function() w:clear "p"; w:collect() end }
	for i = 1, 1500 do
		setmetatable({}, Meddler)
		w:new { p = { x = i, y = -i } }
		for v in w:select "p[]:in" do assert(not v.p[1] or v.p[1].x == -v.p[1].y) end
		w:remove(i)
		if i % 10 == 0 then w:update() end
	end
	collect()
end)

test("a coroutine may yield in a loop, go on elsewhere, or be abandoned", function()
	local w = world({ n = 1 }, { n = 2 }, { n = 3 })
	local function walker()
		return coroutine.wrap(function() for v in w:select "n:update" do v.n = v.n * 10; coroutine.yield(v) end end)
	end
	local walk = walker()
	walker()()
	w:remove(walk())
	w:update()
	collect()
	while walk() do end
	same(column(w, "n:in", "n"), { 20, 30 })
end)
