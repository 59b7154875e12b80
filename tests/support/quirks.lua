-- A solo game whose score depends on everything that the sandbox does otherwise than stock Lua.

local CARDS = { ash = { cost = 1 }, oak = { cost = 1 }, Cedar = { cost = 2 }, ["é"] = { cost = 2 } }

local function mix(state, ...)
  for _, value in ipairs { ... } do
    for _, byte in ipairs { tostring(value):byte(1, -1) } do
      state.sum = (state.sum * 31 + byte) % 1000000007
    end
  end
end

local function turn(state, ctx)
  local hand = {}
  for name, card in pairs(CARDS) do
    hand[#hand + 1] = { name = name, cost = card.cost + ctx.random("costs", 2) }
  end
  table.sort(hand, function(a, b)
    mix(state, a.name) -- Even the order of comparisons.
    return a.cost < b.cost
  end)
  state.bag[hand[1].name] = math.random(6)
  state.bag[math.random(-2, 9)] = ctx.turn / 2
  state.bag[math.random(-2, 9)] = nil
  for key, value in pairs(state.bag) do mix(state, key, value) end
  mix(state, next(state.bag), #state.bag, rawlen(state.bag), #"a # b ^ c", #[==[ ]] # ]==])
  --[[ # ]] mix(state, #"-") -- #

  local holes = { 1, 2, nil, 4, nil, nil, 7, 8 }
  holes[math.random(8)] = nil
  mix(state, #holes, select("#", table.unpack(holes)), table.remove(holes) or "none")
  table.insert(holes, 1, "first")
  mix(state, #holes, holes[2] or "none", tostring {}, string.format("%s", mix))
  mix(state, ("%.17g"):format((1 + math.random()) ^ math.random(-9, 40)))
  mix(state, -2 ^ 2, 2 ^ 3 ^ 2, 9 ^ 0.5)
  mix(state, math.random(0), math.random(1 << 40), ctx.random("wide", 3000000000))
  for key, value in pairs(ctx.profile.drops) do mix(state, math.type(key), key, value) end
  mix(state, ctx.now, ctx.sender, ctx.seats, ctx.profile.rate, #ctx.profile.tiers)

  ctx.profile.rate = 0 -- These two are forgotten when the call ends.
  CARDS.ash.cost = CARDS.ash.cost + 1
  if ctx.turn >= state.turns then ctx.finish { scores = { state.sum / 8 } } end
end

return {
  name = "quirks",
  seats = 1,
  profile = { rate = 1.5, drops = { [0] = "a", [10] = "b" }, tiers = { 1, 2, 3 } },
  init = function(setup, ctx)
    local state = { sum = 0, bag = {}, turns = setup.turns }
    mix(state, ctx.sender, ctx.turn, setup.word, #setup.holes, ctx.random("costs", 9))
    ctx.set_timer("pulse", 2000)
    ctx.set_timer("dud", 2000)
    return state
  end,
  apply = function(state, seat, action, ctx)
    mix(state, seat, action.pick, math.random(9))
    if action.pick == 3 then pcall(ctx.reject, "not that one") end
    if action.pick == 2 then ctx.set_timer("pulse", 3000) end
    turn(state, ctx)
  end,
  on_timer = function(state, name, ctx)
    turn(state, ctx)
    assert(name ~= "dud")
    ctx.set_timer("pulse", 2500)
  end,
  on_leave = function(state, seat, reason, ctx)
    mix(state, reason)
    ctx.finish { scores = { state.sum } }
  end,
  legal_actions = function() return { { pick = 1 }, { pick = 4 / 2 }, { pick = 3 } } end,
}
