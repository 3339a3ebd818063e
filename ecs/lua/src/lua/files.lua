-- Writers and readers of luaecs's files.
local core = ...
local ecs, methods, context, fail = core.ecs, core.methods, core.context, core.fail

local Stream = { __gc = core.close, __metatable = "ecs.file" }
local Writer = { __name = "ecs.writer", __index = {} }
local Reader = { __name = "ecs.reader", __index = {} }

local function require_open(file, class)
	if getmetatable(file) ~= class then fail("expected an %s, not a %s", class.__name, type(file)) end
	return file.stream or fail("the %s is closed", class.__name)
end

local function release(file)
	core.close(file.stream)
	file.stream = nil
end
Writer.__close, Reader.__close = release, release

function ecs.writer(target)
	local stream, offset = core.open(target, true, Stream)
	return setmetatable({ stream = stream, offset = offset, sections = {} }, Writer)
end

function Writer.__index:write(w, id)
	local stream = require_open(self, Writer)
	local entry = context(w).by_id[id] or fail("no component has the id %s", id)
	local length, count = core.write_section(w, stream, entry.name)
	table.insert(self.sections, { offset = self.offset, stride = id ~= -1 and entry.size or nil, n = count })
	self.offset = self.offset + length
end

function Writer.__index:close()
	require_open(self, Writer)
	release(self)
	return self.sections
end

function ecs.reader(source)
	return setmetatable({ stream = core.open(source, false, Stream) }, Reader)
end

function Reader.__index:close()
	require_open(self, Reader)
	release(self)
end

function methods:read_component(reader, name, offset, stride, count)
	local result = core.read_section(self, require_open(reader, Reader), name, offset, stride, count)
	if name == "eid" then core.restart(self) end
	return result
end
