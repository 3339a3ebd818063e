-- Worlds and their types.
local core = ...
local methods = core.methods

local ecs = { NULL = core.NULL }
core.ecs = ecs

local World = { __index = methods, __gc = core.finalize, __name = "ecs.world", __metatable = "ecs.world" }

-- The keys of a world's anchors that are not names. Rust knows the first three.
local OBJECTS, MODULE, DEBUG_KEY, CONTEXT = -1, -2, -3, -4

-- What these files keep for a world.
local function context(w)
	return core.anchors(w)[CONTEXT]
end
core.context = context

-- Raises an error at the caller of the function that calls this.
local function fail(message, ...)
	error(message:format(...), 3)
end
core.fail = fail

local function is_integer(value)
	return type(value) == "number" and tostring(value):find("^-?%d+$") ~= nil
end

-- Forgets all that is kept by eid, when eids start afresh.
function core.restart(w)
	local own = context(w)
	own.groups, own.epoch = {}, own.epoch + 1
	w:accessor_reset()
end

local function add_type(w, entry, kind, detail)
	local anchors, own = core.anchors(w), context(w)
	local size, index = core.define(w, entry.name, kind, detail, entry.multi, entry.init)
	local function publish(named, offset)
		own.types[named.name] = named
		anchors[named.name], anchors[named.name .. "[]"] = 2 * (index + offset), 2 * (index + offset) + 1
	end
	entry.size, own.by_id[entry.id] = kind == "lua" and -1 or size, entry
	publish(entry, 0)
	for offset, alias in ipairs(entry.aliases or {}) do
		publish(alias, offset)
	end
end

function ecs.world(ids)
	local own = { types = {}, by_id = {}, fixed_ids = {}, last_id = 0, epoch = 0 }
	if ids ~= nil and type(ids) ~= "table" then fail("the ids must be a table, not a %s", type(ids)) end
	local names = {}
	for name, id in pairs(ids or {}) do
		if not is_integer(id) or id < 1 then fail("the id of `%s` must be an integer from 1", name) end
		if names[id] then fail("`%s` and `%s` have the same id", name, names[id]) end
		names[id], own.fixed_ids[name] = name, id
		if id > own.last_id then own.last_id = id end
	end
	local w = core.create({ [OBJECTS] = {}, [MODULE] = ecs, [DEBUG_KEY] = "DEBUG", [CONTEXT] = own }, World)
	add_type(w, { name = "REMOVED", id = 0, type = "tag" }, "tag")
	add_type(w, { name = "eid", id = -1, type = "int64" }, "eid")
	core.restart(w)
	return w
end

function methods:register(spec)
	local own = context(self)
	if type(spec) ~= "table" then fail("`register` takes a table, not a %s", type(spec)) end
	local name, kind, detail = spec.name, spec.type, nil
	if type(name) ~= "string" or not name:find("^[0-9A-Za-z_]+$") then
		fail("a component's name is made of letters, digits and `_`, unlike `%s`", name)
	end
	if own.types[name] then fail("the name `%s` is taken", name) end
	local entry = { name = name, id = own.fixed_ids[name] or own.last_id + 1, type = kind, multi = spec.multi }
	for _, hook in ipairs { "init", "marshal", "unmarshal", "demarshal" } do
		entry[hook] = spec[hook]
		if spec[hook] and type(spec[hook]) ~= "function" then fail("`%s` of `%s` must be a function", hook, name) end
	end

	if spec[1] ~= nil then
		if kind ~= nil then fail("`%s` has both fields and a type", name) end
		kind, detail, entry.type, entry.aliases, entry.fields = "c", {}, "c", {}, {}
		for index, text in ipairs(spec) do
			local field, primitive, suffix = tostring(text):match("^([0-9A-Za-z_]+):(%w+)(.*)$")
			local len = field and tonumber(suffix:match("^%[(%d%d?%d?%d?%d?%d?%d?)%]$") or 0)
			if not field or (suffix ~= "" and len == 0) then
				fail('`%s`: a field is "name:type" or "name:type[length]", from 1 element, unlike "%s"', name, text)
			end
			local alias = { name = name .. "_" .. field, id = entry.id, type = primitive, is_alias = true }
			if own.types[alias.name] then fail("the name `%s`, for a field of `%s`, is taken", alias.name, name) end
			entry.aliases[index], entry.fields[field] = alias, alias.name
			table.move({ field, primitive, len > 0 and len }, 1, 3, #detail + 1, detail)
		end
	elseif kind == nil then
		if spec.multi then fail("the tag `%s` cannot be `multi`", name) end
		kind, entry.type = "tag", "tag"
	elseif kind == "raw" then
		if not is_integer(spec.size) or spec.size < 1 then fail("the raw type `%s` needs a size from 1", name) end
		detail, entry.type = spec.size, "c"
	elseif type(kind) ~= "string" or kind == "c" or kind == "tag" then
		fail("`%s`: `%s` is no type", name, kind)
	end
	add_type(self, entry, kind, detail)
	if entry.id > own.last_id then own.last_id = entry.id end
	return entry.id, entry.size
end

function methods:type(name)
	local entry = context(self).types[name]
	if entry then return entry.type end
end

function methods:component_id(name)
	return (context(self).types[name] or fail("no component is named `%s`", name)).id
end

function methods:clearall()
	core.clearall(self)
	core.restart(self)
end

function methods:generate_eid()
	core.generate_eid(self)
	core.restart(self)
end

function methods:restore(snapshot)
	core.restore(self, snapshot)
	core.restart(self)
end

function ecs.diff(old, new)
	local function snapshot(side)
		return type(side) == "userdata" and methods.snapshot(side) or side
	end
	return core.diff(snapshot(old), snapshot(new))
end

function methods:context()
	context(self)
	return core.opaque
end

function methods:select2(first, second)
	local step_first, step_second = self:select(first), self:select(second)
	return function()
		local a, b = step_first(), step_second()
		if (a == nil) ~= (b == nil) then fail('"%s" and "%s" have unequal numbers of matches', first, second) end
		return a, b
	end
end
