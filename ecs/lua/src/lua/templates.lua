-- Templates: a mark, and then for each instance the name of its type and its bytes.
local core = ...
local methods, context, fail = core.methods, core.context, core.fail

local MARK, RECORD = "\0tpl", "<s4s4"

local function marshal(w, entry, value)
	if entry.init then value = entry.init(value) end
	if entry.type == "lua" and not (entry.marshal and entry.unmarshal) then
		fail("`%s` needs `marshal` and `unmarshal` to be in a template", entry.name)
	end
	if not entry.marshal then return core.encode(w, entry.name, value) end
	local bytes = entry.marshal(value)
	if type(bytes) ~= "string" then fail("`marshal` of `%s` must return a string", entry.name) end
	return bytes
end

function methods:template(map)
	local types, keys, records = context(self).types, {}, { MARK }
	if type(map) ~= "table" then fail("`template` takes a table, not a %s", type(map)) end
	for key in pairs(map) do
		keys[#keys + 1] = type(key) == "string" and key or fail("no component is named `%s`", key)
	end
	table.sort(keys)
	for _, key in ipairs(keys) do
		local name = key:match("^(.*)%[%]$") or key
		local entry, values = types[name] or fail("no component is named `%s`", name), { map[key] }
		if name ~= key then
			values = map[key]
			if map[name] ~= nil then fail("give `%s` or `%s`, not both", name, key) end
			if type(values) ~= "table" or entry.type == "tag" then fail("`%s` takes an array of instances", key) end
			if #values > 1 and not entry.multi then fail("`%s` is not `multi`", name) end
		end
		for index = 1, #values do
			if values[index] ~= false or entry.type ~= "tag" then
				records[#records + 1] = RECORD:pack(name, marshal(self, entry, values[index]))
			end
		end
	end
	return table.concat(records)
end

local function unpack_records(w, template)
	if type(template) ~= "string" or template:sub(1, #MARK) ~= MARK then fail("this is not a template") end
	local types, records, at = context(w).types, {}, #MARK + 1
	while at <= #template do
		local is_whole, name, bytes, after = pcall(string.unpack, RECORD, template, at)
		if not is_whole then fail("the template is damaged") end
		records[#records + 1] = { entry = types[name] or fail("no component is named `%s`", name), bytes = bytes }
		at = after
	end
	return records
end

function methods:template_instance(eid, template, overrides)
	local records, map = unpack_records(self, template), {}
	self:access(eid, "eid")
	for _, record in ipairs(records) do
		local entry, value = record.entry, record.bytes
		if entry.unmarshal then
			value = entry.unmarshal(value)
			if value == nil then fail("`unmarshal` of `%s` returned nothing", entry.name) end
		elseif entry.type == "tag" then
			value = true
		end
		if entry.multi then
			local key = entry.name .. "[]"
			map[key] = map[key] or {}
			table.insert(map[key], value)
		else
			map[entry.name] = value
		end
	end
	return core.instantiate(self, eid, map, overrides)
end

function methods:template_destruct(template)
	for _, record in ipairs(unpack_records(self, template)) do
		if record.entry.demarshal then record.entry.demarshal(record.bytes) end
	end
end
