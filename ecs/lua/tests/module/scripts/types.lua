local ecs, test, same, raises, world, column = require("support").unpack()

test("ids count from 1, after the largest that is fixed", function()
	local w = ecs.world()
	same({ w:register { name = "a" } }, { 1, 0 })
	same({ w:register { name = "2d", type = "double" } }, { 2, 8 })
	same({ w:component_id "REMOVED", w:component_id "eid", w:component_id "2d" }, { 0, -1, 2 })
	w = ecs.world { b = 7, c = 3 }
	same({ w:register { name = "a" }, w:register { name = "c" }, (w:register { name = "b" }) }, { 8, 3, 7 })
	raises("same id", ecs.world, { a = 1, b = 1 })
end)

test("each kind has its size and type", function()
	local w = world()
	same({ w:type "t", w:type "n", w:type "p", w:type "r", w:type "o", w:type "p_x" }, { "tag", "int", "c", "c", "lua", "int" })
	same(select("#", w:type "nope"), 0)
	raises("`nope`", w.component_id, w, "nope")
	same({ w:register { name = "object", type = "lua" } }, { 9, -1 })
	same({ w:register { name = "padded", "a:byte", "b:double", "c:word" } }, { 10, 24 })
	w:new { padded = { a = 1, b = 2, c = 3 } }
	w:new { padded = string.pack("!8 B d I2 Xd", 1, 2, 3) }
	same(w:access(2, "padded"), w:access(1, "padded"))
end)

test("a bad registration raises and takes no id", function()
	local w = world()
	w:register { name = "q_x" }
	for text, spec in pairs {
		["`n` is taken"] = { name = "n" }, ["`eid` is taken"] = { name = "eid" }, ["`p_x` is taken"] = { name = "p_x" },
		["`q_x`"] = { name = "q", "x:int" }, ["a b"] = { name = "a b" }, ["`long` is no type"] = { name = "a", type = "long" },
		["two fields"] = { name = "a", "x:int", "x:int" }, ["x:int[0]"] = { name = "a", "x:int[0]" },
		["needs a size"] = { name = "a", type = "raw" }, ["cannot be `multi`"] = { name = "a", multi = true },
		["at most"] = { name = "a", "x:int[9999999]" }, ["`init`"] = { name = "a", type = "int", init = 1 },
	} do raises(text, w.register, w, spec) end
	same(w:register { name = "a", "x:int" }, 10)
end)

test("each scalar keeps its range and Lua type", function()
	local cases = {
		int = { good = { [-5] = -5, [1 << 31] = -1 << 31 }, bad = { 1.0, "12345", true } },
		int64 = { good = { [math.mininteger] = math.mininteger }, bad = { 0.5 } },
		dword = { good = { [0xFFFFFFFF] = 0xFFFFFFFF }, bad = { -1, 1 << 32 } },
		word = { good = { [65535] = 65535 }, bad = { -1, 65536 } },
		byte = { good = { [255] = 255 }, bad = { -1, 256 } },
		float = { good = { [1] = 1.0, [(1 << 24) + 1] = 2.0 ^ 24 }, bad = { "1", {} } },
		double = { good = { [1] = 1.0, [0.1] = 0.1 }, bad = { false } },
		bool = { good = { [true] = true, [false] = false }, bad = { 0 } },
		userdata = { good = { [ecs.NULL] = ecs.NULL }, bad = { 0, ecs.world() } },
	}
	for name, case in pairs(cases) do
		local w = ecs.world()
		w:register { name = "value", type = name }
		for given, read in pairs(case.good) do same(w:access(w:new { value = given }, "value"), read) end
		for _, given in ipairs(case.bad) do raises("`value`", w.new, w, { value = given }) end
	end
end)

test("a struct needs every field, ignores others, and follows __index", function()
	local w = world({ p = { x = 1, y = 2, z = 3 } }, { p = setmetatable({ x = 4 }, { __index = { y = 5 } }) })
	same({ w:access(1, "p"), w:access(2, "p") }, { { x = 1, y = 2 }, { x = 4, y = 5 } })
	raises("`p.y` takes an integer, not nil", w.new, w, { p = { x = 1 } })
end)

test("a wide struct is read whole", function()
	local w, spec, value = ecs.world(), { name = "wide" }, {}
	for i = 1, 70 do spec[i], value["f" .. i] = "f" .. i .. ":int", i end
	w:register(spec)
	w:new { wide = value }
	for v in w:select "wide:update" do v.wide.f70, value.f70 = 0, 0 end
	same({ w:access(1, "wide"), w:fetch(1, "wide:in").wide, w:access(1, "wide[]")[1] }, { value, value, value })
end)

test("an alias is the same memory", function()
	local w = world { p = { x = 1, y = 2 }, p_x = 9 }
	for v in w:select "p_y:update" do v.p_y = v.p_y + 1 end
	same(w:access(1, "p"), { x = 9, y = 3 })
	raises("no `p_x`", w.new, w, { p_x = 1 })
end)

test("init and exact bytes apply to new, import and temporary", function()
	local w = world()
	w:register { name = "twice", type = "int", init = function(x) return type(x) == "string" and x or 2 * x end }
	w:new { twice = 1, t = true }
	w:import(w:new { t = true }, { twice = 2 })
	w:temporary("t", "twice", 3)
	w:temporary("t", "twice", string.pack("i4", 7))
	w:import(w:new(), { twice = string.pack("i4", 8) })
	w:access(1, "twice", 5)
	w:object("twice", 2, string.pack("i4", 9))
	same(column(w, "twice:in", "twice"), { 5, 9, 6, 7, 8 })
	raises("its 4 bytes", w.new, w, { n = "abc" })
	raises("`n` takes an integer", w.access, w, w:new { n = 1 }, "n", "abcd")
end)

test("raw values are strings, and Lua values are references", function()
	local object = {}
	local w = world({ r = "a\0c", o = object }, { o = false })
	assert(w:access(1, "o") == object and w:access(2, "o") == false)
	same(w:access(1, "r"), "a\0c")
	same(column(w, "o r?update", "r"), { true, "nil" })
	same(w:access(1, "r"), "a\0c")
end)

test("an array field reads and writes as an array of its length", function()
	local w = ecs.world()
	same({ w:register { name = "a", "flag:bool", "slots:int[3]", "big:double[40]" } }, { 1, 336 })
	local big = {}
	for i = 1, 40 do big[i] = i / 2 end
	w:new { a = { flag = true, slots = { 1, 2, 3 }, big = big } }
	for v in w:select "a:update" do v.a.slots[2] = 20 end
	same({ w:access(1, "a_slots"), w:access(1, "a").big, w:access(1, "a_big") }, { { 1, 20, 3 }, big, big })
	w:access(1, "a_slots", { 4, 5, 6 })
	raises("takes 3 elements, not 2", w.access, w, 1, "a_slots", { 1, 2 })
	raises("`a_slots[3]`", w.access, w, 1, "a_slots", { 1, 2, "x" })
	same(w:access(1, "a").slots, { 4, 5, 6 })
end)
