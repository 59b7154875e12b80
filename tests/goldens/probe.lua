-- Shows what a script can observe of Lua's sandboxes. Its goldens name its hash, so it is frozen.

local function joined(list)
  for place, item in ipairs(list) do list[place] = tostring(item) end
  return table.concat(list, " ")
end

local probes = {}

function probes.keys()
  local seen = {}
  for key in pairs { b = 1, a = 1, ["é"] = 1, Z = 1, [10] = 1, [-1] = 1, [2] = 1, [true] = 1 } do
    seen[#seen + 1] = key
  end
  return { #{ 1, nil, 3 }, {}, type, "é" < "z", joined(seen) }
end

function probes.sort(ctx)
  local cards = {}
  for place = 1, 20 do cards[place] = { ctx.random("deck", 3), place } end
  table.sort(cards, function(a, b) return a[1] < b[1] end)
  for place, card in ipairs(cards) do cards[place] = card[2] end
  return cards
end

function probes.numbers()
  local third = 1 / 3
  return {
    -7 // 2, -7 % 3, -7.5 % 2, math.fmod(-7, 3), math.maxinteger + 1, math.mininteger // -1, -1 >> 1, 1 << 64,
    2 ^ 53, 1e100, -0.0, tonumber "0x1p-2", tonumber "1e-320", math.tointeger(2 ^ 62),
    ("%.17g %.17g %.17g %.17g"):format(1.1 ^ 37, 3 ^ -5, 2 ^ 0.5, third * 3e-9 + 0.1 * third),
  }
end

function probes.text()
  local steps = coroutine.wrap(function() coroutine.yield(utf8.char(0x1F600, 233)) end)
  return {
    ("%5.2f|%-4d|%x|%e|%q"):format(2.675, 42, -1, 12345.678, "a\0b"), ("straße"):upper(), steps(),
    (("f(a(b)) g()"):gsub("%f[%a]%a%b()", "<%0>")), ("é1"):match "%w+", utf8.len "añb",
  }
end

function probes.dice(ctx)
  return { ctx.random("die", 6), ctx.random("big", 2000000000), ctx.random("die", 6), ctx.profile.scale }
end

-- The rest need sandbox 2.

function probes.values(_, state)
  state.kept = { [0] = 0.1, [3] = 1e-7, ["3"] = 4 / 2, list = { -1e21, 2 ^ 63, math.mininteger }, none = {} }
  return { math.random(100), math.random(-5, 5), ("%.17g"):format(math.random()) }
end

function probes.clock(ctx)
  ctx.set_timer("late", 1500, { 1 })
  ctx.set_timer("soon", 700, "all")
  ctx.retract(1)
  ctx.emit { kind = "heal", value = 0.1 + 0.2, seat = 1, details = { share = 1 / 3 }, visible_to = { 1 } }
  return { ctx.turn, ctx.now, ctx.sender }
end

return {
  name = "probe",
  seats = 3,
  profile = { scale = 2 },
  init = function(_, ctx) return { luck = ctx.random("luck", 1000) } end,
  apply = function(state, seat, action, ctx)
    if action.finish then return ctx.finish { winners = { seat }, detail = "probed" } end
    state.saw = joined(probes[action.probe](ctx, state))
    ctx.emit { kind = "saw", source = action.probe, details = { text = state.saw }, visible_to = "all" }
  end,
  on_timer = function(state, name, ctx)
    state[name] = ctx.now
    if name == "late" then ctx.finish { ranks = { 2, 1, 3 }, scores = { 0.5, 1e9, -2 } } end
  end,
  on_leave = function(_, seat, _, ctx) ctx.eliminate(seat) end,
}
