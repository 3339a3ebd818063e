-- Heads for the nearest hero, but every `whim`th try goes anywhere.
local ways = { north = { 0, -1 }, east = { 1, 0 }, south = { 0, 1 }, west = { -1, 0 } }

return {
  keys = { whim = 4 },
  think = function(parts, mind, keys)
    local me = parts.body
    mind.memory[1] = mind.memory[1] + 1
    local hero = mind.nearest("hero", me.x, me.y)
    if hero and mind.memory[1] % keys.whim ~= 0 then
      return { body = mind.step_towards(me.x, me.y, hero.x, hero.y) }
    end
    local free = {}
    for way, step in pairs(ways) do
      if mind.is_free(me.x + step[1], me.y + step[2]) then free[#free + 1] = way end
    end
    return { body = #free > 0 and free[mind.random(#free)] }
  end,
}
