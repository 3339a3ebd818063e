-- What the scripts share. They run both under `cargo test` and in a stock interpreter.
local ecs = require "ecs"
local support = {}

local function show(value)
	if type(value) ~= "table" then return type(value) == "string" and ("%q"):format(value) or tostring(value) end
	local parts = {}
	for key, item in pairs(value) do parts[#parts + 1] = show(key) .. "=" .. show(item) end
	table.sort(parts)
	return "{" .. table.concat(parts, " ") .. "}"
end

function support.test(sentence, body)
	local passed, failure = xpcall(body, debug and debug.traceback or tostring)
	ecs.DEBUG = nil
	if not passed then error(sentence .. ": " .. tostring(failure), 0) end
end

-- Compares deeply, and tells 1 from 1.0.
function support.same(actual, expected)
	if show(actual) ~= show(expected) then error(("expected %s, got %s"):format(show(expected), show(actual)), 2) end
end

function support.raises(text, body, ...)
	local passed, failure = pcall(body, ...)
	if passed then error(("expected an error with %q"):format(text), 2) end
	if not tostring(failure):find(text, 1, true) then error(("expected %q in %q"):format(text, failure), 2) end
end

-- A world with one type of each kind, and an entity for each map.
function support.world(...)
	local w = ecs.world()
	w:register { name = "t" }
	w:register { name = "u" }
	w:register { name = "n", type = "int" }
	w:register { name = "k", type = "int" }
	w:register { name = "p", "x:int", "y:int" }
	w:register { name = "r", type = "raw", size = 3 }
	w:register { name = "o", type = "lua" }
	w:register { name = "m", type = "int", multi = true }
	for _, map in ipairs { ... } do w:new(map) end
	return w
end

-- One field of each step.
function support.column(w, pattern, name)
	local values = {}
	for v in w:select(pattern) do values[#values + 1] = v[name] == nil and "nil" or v[name] end
	return values
end

function support.unpack()
	return ecs, support.test, support.same, support.raises, support.world, support.column
end

return support
