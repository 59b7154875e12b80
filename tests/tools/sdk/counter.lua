-- Any seat may add to the total at any time, so an action that is stored twice shows.
return {
  name = "counter",
  seats = 2,
  fractional_actions = true,
  init = function() return { total = 0 } end,
  apply = function(state, _, action, ctx)
    if action.add <= 0 then ctx.reject("add more than nothing") end
    state.total = state.total + action.add
  end,
  legal_actions = function() return { { add = 1 } } end,
  view = function(state, seat) return { total = state.total, seat = seat } end,
  view_action = function(action) return action end,
}
