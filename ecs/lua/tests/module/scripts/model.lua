local ecs, test, same, raises, world, column = require("support").unpack()

-- Random operations, also inside nested loops, against plain tables. An instance is a table, so that it has an identity.
local function run(seed)
	math.randomseed(seed)
	local random, w, rows, last_eid = math.random, world(), {}, 0
	local VALUED, TAGS = { "n", "o", "m" }, { "t", "u", "REMOVED" }
	local function pick(list) return list[random(#list)] end
	local function values(instances)
		local list = {}
		for i, instance in ipairs(instances) do list[i] = instance.value end
		return list
	end
	local births = 0
	local function append(row, name, value)
		births = births + 1
		table.insert(row[name], { value = value, birth = births })
	end
	local function has(row, name)
		return row[name] == true or (type(row[name]) == "table" and #row[name] > 0)
	end

	local operations, weighted = {}, {}
	function operations.new()
		local row, map = { n = {}, o = {}, m = {}, t = random(2) == 1 }, { ["m[]"] = {} }
		for _ = 1, random(0, 3) do append(row, "m", random(99)) end
		if random(3) > 1 then append(row, "n", random(99)) end
		map["m[]"], map.n, map.t, last_eid = values(row.m), values(row.n)[1], row.t, last_eid + 1
		rows[last_eid] = row
		same(w:new(map), last_eid)
	end
	function operations.update()
		w:update()
		for eid, row in pairs(rows) do rows[eid] = not row.REMOVED and row or nil end
	end
	function operations.tag(eid, row)
		local name, is_set = pick(TAGS), random(2) == 1
		same((pcall(w.access, w, eid, name, is_set)), row ~= nil)
		if row then row[name] = is_set end
	end
	function operations.add(eid, row)
		local name, value = pick(VALUED), random(99)
		local is_allowed = row ~= nil and (name == "m" or not has(row, name))
		same((pcall(w.import, w, eid, { [name] = value })), is_allowed)
		if is_allowed then append(row, name, value) end
	end
	function operations.take(eid, row)
		local name, index = pick(VALUED), random(2)
		local is_allowed = row ~= nil and row[name][index] ~= nil
		same((pcall(w.remove_instance, w, eid, name, index)), is_allowed)
		if is_allowed then table.remove(row[name], index) end
	end
	function operations.filter()
		local name = pick(VALUED)
		w:filter("u", name .. " t:absent")
		for _, row in pairs(rows) do row.u = has(row, name) and not row.t end
	end
	function operations.object()
		local name, all = pick(VALUED), {}
		for eid = 1, last_eid do
			for _, instance in ipairs(rows[eid] and rows[eid][name] or {}) do all[#all + 1] = instance.value end
		end
		same(w:count(name), #all)
		if #all > 0 then same({ w:object(name, #all), w:object(name, 1) }, { all[#all], all[1] }) end
	end
	function operations.collect() w:collect() end

	local function operate(depth, near)
		local eid = near and random(2) == 1 and near or random(last_eid + 1)
		operations[pick(weighted)](eid, rows[eid], depth)
	end
	function operations.loop(_, _, depth)
		if depth > 1 then return end
		local primary, tag, is_wanted = pick(VALUED), pick(TAGS), random(3) == 1
		local eid, instance, steps = 0, nil, 0
		local function advance()
			for next_eid = primary == "m" and eid or eid + 1, last_eid do
				local row = rows[next_eid]
				for _, candidate in ipairs(row and has(row, tag) == is_wanted and row[primary] or {}) do
					if next_eid > eid or candidate.birth > instance.birth then return next_eid, candidate end
				end
			end
		end
		for v in w:select(("%s:update eid %s:%s"):format(primary, tag, is_wanted and "exist" or "absent")) do
			eid, instance = advance()
			same({ v.eid, v[primary] }, { eid, instance and instance.value })
			for _ = 1, random(0, 2) do operate(depth + 1, eid) end
			steps, v[primary] = steps + 1, random(99)
			if steps > 8 then return end
			instance.value = v[primary]
		end
		same(advance(), nil)
	end

	for _, name in ipairs { "new", "update", "tag", "add", "take", "filter", "object", "collect", "loop" } do
		for _ = 1, random(4) do weighted[#weighted + 1] = name end
	end
	for _ = 1, 60 do operate(0) end
	for eid = 1, last_eid do
		same(w:exist(eid), rows[eid] ~= nil)
		for _, name in ipairs(rows[eid] and VALUED or {}) do same(w:access(eid, name .. "[]"), values(rows[eid][name])) end
		for _, name in ipairs(rows[eid] and TAGS or {}) do same(w:access(eid, name), has(rows[eid], name)) end
	end
end

for seed = 1, tonumber(os.getenv "MODEL_SEEDS" or 40) do
	test("the module agrees with plain tables, seed " .. seed, function() run(seed) end)
end
