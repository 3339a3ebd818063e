-- Times the `ecs` module that `require` finds, beside a list of plain tables that does the same work.
local ecs = require "ecs"
local ENTITIES, ROUNDS, DEATHS = 200000, 5, 50

local module, tables = {}, {}
local w, bodies, next_to_die

function module.new()
	w, next_to_die = ecs.world(), 1
	w:register { name = "speed", "x:float", "y:float" }
	w:register { name = "place", "x:float", "y:float" }
	for i = 1, ENTITIES do w:new { speed = { x = i, y = 1 }, place = { x = 0, y = 0 } } end
end

function tables.new()
	bodies = {}
	for i = 1, ENTITIES do bodies[i] = { speed = { x = i, y = 1 }, place = { x = 0, y = 0 } } end
end

local function move(...)
	for body in ... do
		body.place.x, body.place.y = body.place.x + body.speed.x, body.place.y + body.speed.y
	end
end

function module.select() move(w:select "speed:in place:update") end

function tables.select()
	for _, body in ipairs(bodies) do
		body.place.x, body.place.y = body.place.x + body.speed.x, body.place.y + body.speed.y
	end
end

-- An optional term makes the loop take the general step.
module["select, optional"] = function() move(w:select "speed:in place?update") end
tables["select, optional"] = tables.select

local function sum_scattered(source)
	return load(([[local w, bodies, count = ...
		local sum = 0
		for i = 1, count do local eid = i * 7919 %% count + 1; sum = sum + %s.x end
		return sum]]):format(source))(w, bodies, ENTITIES)
end

function module.access() return sum_scattered 'w:access(eid, "speed")' end
function tables.access() return sum_scattered "bodies[eid].speed" end

function module.remove()
	for eid = next_to_die, next_to_die + DEATHS - 1 do
		w:remove(eid)
		w:update()
	end
	next_to_die = next_to_die + DEATHS
end

function tables.remove()
	for _ = 1, DEATHS do table.remove(bodies, 1) end
end

print(("%-18s %10s %10s %8s"):format("operation", "module ns", "tables ns", "ratio"))
for _, name in ipairs { "new", "select", "select, optional", "access", "remove" } do
	local fastest, results = { math.huge, math.huge }, {}
	for _ = 1, ROUNDS do
		for side, operations in ipairs { module, tables } do
			collectgarbage()
			local start = os.clock()
			results[side] = operations[name]()
			fastest[side] = math.min(fastest[side], os.clock() - start)
		end
	end
	assert(results[1] == results[2], name)
	local scale = 1e9 / (name == "remove" and DEATHS or ENTITIES)
	print(("%-18s %10.0f %10.0f %8.3g"):format(name, fastest[1] * scale, fastest[2] * scale, fastest[1] / fastest[2]))
end
