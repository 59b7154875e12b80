-- Nim with one pile. Two players take stones in turn, and whoever takes the last one wins.
--
--   setup    {"pile": 12}    without it, 11 to 20 stones
--   action   {"take": 2}

local function is_count(value, most)
  return math.type(value) == "integer" and value >= 1 and value <= most
end

local function most_allowed(state, ctx)
  return math.min(ctx.profile.max_take, state.pile)
end

local nim = {
  name = "nim",
  summary = "Take stones in turn; the last stone wins.",
  seats = 2,
  profile = { max_take = 3 },
  public_setup = true,
}

function nim.validate(profile)
  if not is_count(profile.max_take, 1000) then return { max_take = "must be from 1 to 1000" } end
end

function nim.init(setup, ctx)
  local pile = setup.pile or 10 + ctx.random("pile", 10)
  if not is_count(pile, math.maxinteger) then ctx.reject("the pile needs at least one stone") end
  return { pile = pile, to_move = 0 }
end

function nim.apply(state, seat, action, ctx)
  if seat ~= state.to_move then ctx.reject("it is not your turn") end
  local most = most_allowed(state, ctx)
  if not is_count(action.take, most) then ctx.reject("you must take from 1 to " .. most) end

  state.pile = state.pile - action.take
  state.to_move = 1 - seat
  ctx.emit {
    kind = "take", source = "seat " .. seat, target = "pile", value = action.take,
    visible_to = "all",
  }
  if state.pile == 0 then ctx.finish { winners = { seat }, detail = "took the last stone" } end
end

function nim.legal_actions(state, seat, ctx)
  local actions = {}
  if seat == state.to_move then
    for take = 1, most_allowed(state, ctx) do actions[take] = { take = take } end
  end
  return actions
end

-- Nothing in nim is secret.
function nim.view(state) return state end
function nim.view_action(action) return action end

return nim
