-- A solo climb for a daily challenge. On each floor, take one of three relics, and then fight.
-- Dawdle, and the spire chooses for you.

local RELICS = {
  anvil = { power = 3, guard = 0 },
  buckler = { power = 0, guard = 2 },
  candle = { power = 1, guard = 1 },
  dagger = { power = 3, guard = -1 },
  ember = { power = 2, guard = 0 },
  feather = { power = 1, guard = 1 },
}

local function offer(state, ctx)
  local rolled = {}
  for name in pairs(RELICS) do
    rolled[#rolled + 1] = { name = name, roll = ctx.random("offers", 4) }
  end
  table.sort(rolled, function(a, b) return a.roll > b.roll end)
  state.offers = { rolled[1].name, rolled[2].name, rolled[3].name }
  ctx.set_timer("floor", ctx.profile.floor_ms, "all")
end

local function climb(state, relic, ctx)
  state.relics[relic] = (state.relics[relic] or 0) + 1
  local blow = ctx.random("foes", 6) + math.floor(ctx.profile.growth ^ state.floor)
  for name, count in pairs(state.relics) do
    local gold = RELICS[name].power * count * ctx.random("gold", 6)
    state.gold = state.gold + gold
    blow = blow - RELICS[name].guard * count
    ctx.emit { kind = "relic_effect", source = name, seat = 0, value = gold, visible_to = "all" }
  end
  state.hp = state.hp - math.max(blow, 0)
  if state.hp <= 0 then
    ctx.finish { scores = { state.gold / 2 }, detail = "fell" }
  elseif state.floor == state.floors then
    ctx.finish { winners = { 0 }, scores = { state.gold + 10 * state.hp }, detail = "summit" }
  else
    state.floor = state.floor + 1
    offer(state, ctx)
  end
end

return {
  name = "spire",
  summary = "Climb a spire alone, a relic on each floor",
  seats = 1,
  profile = { hp = 30, growth = 1.4, floor_ms = 60000 },

  init = function(setup, ctx)
    local state = { floor = 1, floors = setup.floors or 8, gold = 0, relics = {} }
    state.hp = ctx.profile.hp
    offer(state, ctx)
    return state
  end,

  apply = function(state, _, action, ctx)
    local relic = state.offers[action.take or 0] or ctx.reject("take 1, 2 or 3")
    climb(state, relic, ctx)
  end,

  on_timer = function(state, _, ctx)
    climb(state, state.offers[math.random(#state.offers)], ctx)
  end,

  view = function(state) return state end,
  view_action = function(action) return action end,
  legal_actions = function() return { { take = 1 }, { take = 2 }, { take = 3 } } end,
}
