-- A game for up to four seats that does what each action tells it to:
--
--   {"emit":[EFFECT...]}              emits them, with each value times the profile's `power`
--   {"timer":NAME,"ms":N,"emit":...}  sets a secret timer that emits them, unless it is "broken"
--   {"undo":TURN}                     retracts that turn
--   {"ranks":[...],"scores":[...]}    finishes
--   {"stoke":N}                       scores N, and restarts the public timer "turn"
--
-- A seat that leaves is eliminated, and when "turn" runs out so is the lowest one left.

local function emit_all(effects, ctx)
  for _, effect in ipairs(effects or {}) do
    ctx.emit {
      kind = effect.kind or "relic_effect", source = effect.source or "coal",
      target = effect.target, value = (effect.value or 1) * ctx.profile.power,
      seat = effect.seat, text = effect.text, details = effect.details, visible_to = "all",
    }
  end
end

local function drop(state, seat, ctx)
  state.ranks[seat + 1] = #state.left
  for place, other in ipairs(state.left) do
    if other == seat then table.remove(state.left, place) end
  end
  ctx.eliminate(seat)
  ctx.set_timer("turn", ctx.profile.turn_ms, "all")
  if #state.left <= 1 then
    ctx.finish { ranks = state.ranks, scores = state.scores, detail = "last_standing" }
  end
end

return {
  name = "kiln",
  seats = { min = 1, max = 4 },
  profile = { turn_ms = 600000, power = 1 },
  fractional_actions = true,

  init = function(_, ctx)
    local state = { left = {}, ranks = {}, scores = {}, pending = {} }
    for seat = 1, ctx.seats do
      state.left[seat], state.ranks[seat], state.scores[seat] = seat - 1, 1, 0
    end
    ctx.set_timer("turn", ctx.profile.turn_ms, "all")
    return state
  end,

  apply = function(state, seat, action, ctx)
    if action.timer then
      state.pending = action.emit or {}
      return ctx.set_timer(action.timer, action.ms)
    end
    emit_all(action.emit, ctx)
    if action.undo then ctx.retract(action.undo) end
    if action.ranks then ctx.finish { ranks = action.ranks, scores = action.scores } end
    if action.stoke then
      state.scores[seat + 1] = state.scores[seat + 1] + action.stoke
      emit_all({ { value = action.stoke, seat = seat, text = "The <b>coal</b> glows." } }, ctx)
      ctx.set_timer("turn", ctx.profile.turn_ms, "all")
    end
  end,

  on_timer = function(state, name, ctx)
    if name == "broken" then error("it is broken") end
    if name == "turn" then return drop(state, state.left[1], ctx) end
    emit_all(state.pending, ctx)
  end,
  on_leave = function(state, seat, _, ctx) drop(state, seat, ctx) end,

  view = function(state) return { scores = state.scores } end,
  view_action = function(action) return action end,
  legal_actions = function() return { { stoke = 0.125 }, { stoke = 1.5 } } end,
  describe = function(action)
    return action.stoke and "stokes the <i>kiln</i> by " .. action.stoke or "tinkers"
  end,
  catalogue = function(profile)
    return { { id = "coal", name = "Lump of <u>coal</u>", description = "Power " .. profile.power } }
  end,
}
