-- Declares the types, builds the entities, and calls the host's systems.
local ecs = require "ecs"
local systems, plug_ins = ...

local w = ecs.world()
-- Each render plug-in has its own material for a mesh, and their number is known only at start-up.
w:register { name = "renderable", "mesh:dword", ("materials:dword[%d]"):format(#plug_ins) }
w:register { name = "capacitor", type = "int" }
w:register { name = "assembler", "cost:int", "progress:int", multi = true }

local blank = {}
for index in ipairs(plug_ins) do blank[index] = 0 end
for mesh = 1, 50000 do w:new { renderable = { mesh = mesh, materials = blank } } end

local station = w:new {
	capacitor = 20,
	["assembler[]"] = { { cost = 4, progress = 0 }, { cost = 3, progress = 0 }, { cost = 1, progress = 0 } },
}

systems.assign_materials(w)
for index, material in ipairs(w:access(7, "renderable_materials")) do
	print(("mesh 7, %s: material %d"):format(plug_ins[index], material))
end

local before = w:snapshot()
for _ = 1, 3 do systems.run_assemblers(w) end
print(ecs.diff(before, w))

-- Two ticks take 8 each. In the third, the first assembler takes the last 4.
local assemblers = w:access(station, "assembler[]")
assert(assemblers[1].progress == 3 and assemblers[2].progress == 2 and assemblers[3].progress == 2)
assert(w:access(50000, "renderable_materials")[2] == 500001)
