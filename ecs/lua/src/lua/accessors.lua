-- Accessors: a proxy for an entity, which holds writes until it is called.
local core = ...
local methods, context, fail = core.methods, core.context, core.fail

-- The key of a proxy's own data, which no component or field can have.
local OWN = {}

local function read(entity, name)
	if entity.epoch ~= entity.world.epoch then fail("the accessor's entity %d is gone", entity.eid) end
	local held = entity.held[name]
	if held ~= nil then return held end
	return (entity.w:access(entity.eid, name))
end

local function hold(entity, name, value)
	if read(entity, name) == nil and #entity.w:access(entity.eid, name .. "[]") == 0 then
		fail("entity %d has no `%s`", entity.eid, name)
	end
	if value == nil then fail("`%s` cannot be set to nil", name) end
	-- A bad value fails here, where it is assigned, rather than in the later call.
	if entity.world.types[name].type ~= "lua" then core.encode(entity.w, name, value) end
	entity.held[name], entity.holding[entity] = value, true
end

-- `a.N` of a struct. Its fields are held under the names of their aliases.
local Struct = { __name = "ecs.accessor" }

function Struct:__index(field)
	local alias = self[OWN].type.fields[field]
	if alias then return read(self[OWN].entity, alias) end
end

function Struct:__newindex(field, value)
	local own = self[OWN]
	hold(own.entity, own.type.fields[field] or fail("`%s` has no field `%s`", own.type.name, field), value)
end

function Struct:__pairs()
	local copy = {}
	for field in pairs(self[OWN].type.fields) do copy[field] = self[field] end
	return next, copy
end

local Accessor = { __name = "ecs.accessor" }

function Accessor:__index(name)
	local entity = self[OWN]
	local value, entry = read(entity, name), entity.world.types[name]
	if value == nil or not (entry and entry.fields) then return value end
	return setmetatable({ [OWN] = { entity = entity, type = entry } }, Struct)
end

function Accessor:__newindex(name, value)
	local entity = self[OWN]
	local entry = entity.world.types[name] or fail("no component is named `%s`", name)
	if entry.type == "tag" then
		read(entity, name)
		entity.w:access(entity.eid, name, value)
	elseif type(value) == "table" or entry.fields then
		fail("`%s` cannot be assigned a whole table through an accessor: assign its fields", name)
	else
		hold(entity, name, value)
	end
end

function Accessor:__call()
	local entity = self[OWN]
	local held = entity.held
	entity.held, entity.holding[entity] = {}, nil
	for name, value in pairs(held) do
		read(entity, name)
		entity.w:access(entity.eid, name, value)
	end
end

function methods:accessor(eid)
	local world = context(self)
	if not self:exist(eid) then return end
	eid = self:access(eid, "eid")
	local proxy = world.accessors[eid]
	if not proxy then
		local entity = { w = self, world = world, eid = eid, epoch = world.epoch, held = {}, holding = world.holding }
		proxy = setmetatable({ [OWN] = entity }, Accessor)
		entity.proxy, world.accessors[eid] = proxy, proxy
	end
	return proxy
end

-- A proxy stays for as long as the script has it, or it holds a write.
function methods:accessor_reset()
	local world = context(self)
	world.accessors, world.holding = setmetatable({}, { __mode = "v" }), {}
end
