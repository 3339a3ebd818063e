-- Groups: ascending lists of eids, which shed their deleted members when they are read.
local core = ...
local methods, context, fail = core.methods, core.context, core.fail

local function is_whole(value)
	return type(value) == "number" and value % 1 == 0
end

local function members(w, id)
	local group, kept = context(w).groups[id] or {}, 0
	for index = 1, #group do
		local eid = group[index]
		group[index] = nil
		if w:exist(eid) then
			kept = kept + 1
			group[kept] = eid
		end
	end
	return group
end

function methods:group_add(id, eid)
	local groups = context(self).groups
	if not is_whole(id) or not is_whole(eid) then fail("a group and an eid are integers, unlike %s and %s", id, eid) end
	local group = groups[id] or { last = 0 }
	if eid <= group.last then fail("group %d takes eids above %d, unlike %d", id, group.last, eid) end
	groups[id], group.last, group[#group + 1] = group, eid | 0, eid | 0
end

function methods:group_get(id)
	if not is_whole(id) then fail("a group is an integer, unlike %s", id) end
	local group = members(self, id)
	return table.move(group, 1, #group, 1, {})
end

function methods:group_enable(tag, ...)
	local ids = table.pack(...)
	if self:type(tag) ~= "tag" then fail("`%s` is not a tag", tag) end
	for index = 1, ids.n do
		if not is_whole(ids[index]) then fail("a group is an integer, unlike %s", ids[index]) end
	end
	self:clear(tag)
	for _, id in ipairs(ids) do
		for _, eid in ipairs(members(self, id)) do
			self:access(eid, tag, true)
		end
	end
end
