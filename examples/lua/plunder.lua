-- Plunder: a trick-taking game for four, against the clock.
--
-- Each player has a hand and a charm. They play a card in turn, following suit if they can, and may
-- stake up to a coin on it in secret. The highest card of the suit that was led takes the trick,
-- a die's worth of coins and its stake; the other stakes are lost. The richest player wins.
--
-- Whoever leaves or runs out of time takes the last free place, and the others play on. Once in a
-- match, each player may take back a card that nobody has played on yet.
--
--   action   {"play": "rum 3", "stake": 0.5}   or   {"undo": true}

local SUITS = { "gold", "rum", "silk", "tea" }
local CHARMS = {
  { id = "compass", name = "Compass", does = "Its holder's die counts for at least %g." },
  { id = "parrot", name = "Parrot", does = "Its holder's die counts %g times." },
  { id = "purse", name = "Purse", does = "Its holder keeps %g of a lost stake." },
}

local plunder = {
  name = "plunder",
  summary = "Take tricks for coins, against the clock.",
  seats = 4,
  fractional_actions = true,
  profile = {
    hand = 5, -- These two count only at the start, so a swap leaves them be.
    seconds = 120, -- Each player's, for the whole match.
    sides = 6,
    charms = { compass = 3, parrot = 1.5, purse = 0.5 },
  },
}

local function label(seat) return "seat " .. seat end
local function suit_of(card) return card:match("%a+") end
local function rank_of(card) return tonumber(card:match("%d+")) end

local function place_of(list, wanted)
  for place, item in ipairs(list) do
    if item == wanted then return place end
  end
end

local function seats_in_play(state)
  local seats = {}
  for seat, player in pairs(state.players) do
    if not player.rank then table.insert(seats, seat) end
  end
  return seats
end

local function next_seat(state, seat)
  repeat seat = (seat + 1) % plunder.seats until not state.players[seat].rank
  return seat
end

local function playable_cards(state, seat)
  local hand, following = state.players[seat].hand, {}
  for _, card in ipairs(hand) do
    if state.trick[1] and suit_of(card) == suit_of(state.trick[1].card) then
      table.insert(following, card)
    end
  end
  return #following > 0 and following or hand
end

local function may_undo(state, seat)
  local last = state.trick[#state.trick]
  return last and last.seat == seat and not state.players[seat].has_undone
end

-- Stops one player's clock and starts another's. If the referee steps in, the wait is free.
local function give_turn(state, seat, ctx)
  local last = state.players[state.to_move]
  local spent = ctx.sender == "referee" and 0 or ctx.now - state.since
  last.ms_left = math.max(1, last.ms_left - spent)
  ctx.clear_timer(label(state.to_move))
  state.to_move, state.since = seat, ctx.now
  ctx.set_timer(label(seat), state.players[seat].ms_left, "all")
end

local function finish(state, detail, ctx)
  local ranks, scores, rivals = {}, {}, seats_in_play(state)
  for seat, player in pairs(state.players) do
    local richer = 0
    for _, rival in ipairs(rivals) do
      if state.players[rival].coins > player.coins then richer = richer + 1 end
    end
    ranks[seat + 1], scores[seat + 1] = player.rank or 1 + richer, player.coins
  end
  ctx.finish { ranks = ranks, scores = scores, detail = detail }
end

-- What the charm of the play's seat adds. `pips` is nil unless the play took the trick.
local function charm_bonus(state, play, pips, ctx)
  local seat, charm = play.seat, state.players[play.seat].charm
  local power, bonus = ctx.profile.charms[charm], 0
  if charm == "compass" and pips then bonus = math.max(0, power - pips) end
  if charm == "parrot" and pips then bonus = (power - 1) * pips end
  if charm == "purse" and not pips then bonus = power * play.stake end
  if bonus ~= 0 then
    ctx.emit {
      kind = "relic_effect", source = charm, target = label(seat), seat = seat, value = bonus,
      text = ("The %s brings seat %d another %g."):format(charm, seat, bonus), visible_to = "all",
    }
  end
  return bonus
end

local function settle_trick(state, ctx)
  local best = state.trick[1]
  for _, play in ipairs(state.trick) do
    local follows = suit_of(play.card) == suit_of(best.card)
    if follows and rank_of(play.card) > rank_of(best.card) then best = play end
  end
  local pips = ctx.random("die", ctx.profile.sides)
  ctx.emit {
    kind = "roll", source = "die", target = label(best.seat), seat = best.seat, value = pips,
    details = { sides = ctx.profile.sides }, visible_to = "all",
    text = ("Seat %d takes the trick, and rolls %d."):format(best.seat, pips),
  }
  for _, play in ipairs(state.trick) do
    local player, won = state.players[play.seat], play == best and pips or nil
    local gain = won and won + play.stake or -play.stake
    player.coins = player.coins + gain + charm_bonus(state, play, won, ctx)
  end
  state.trick = {}
  if #state.players[best.seat].hand == 0 then return finish(state, "the last trick", ctx) end
  give_turn(state, best.seat, ctx)
end

local function drop_out(state, seat, why, ctx)
  local others = #seats_in_play(state) - 1
  state.players[seat].rank = others + 1
  ctx.emit { kind = "left", source = why, target = label(seat), seat = seat, visible_to = "all" }
  ctx.eliminate(seat)
  for place, play in ipairs(state.trick) do
    if play.seat == seat then table.remove(state.trick, place) end
  end
  if others == 1 then return finish(state, "the last one left", ctx) end
  if #state.trick == others then return settle_trick(state, ctx) end
  if seat == state.to_move then give_turn(state, next_seat(state, seat), ctx) end
end

local function take_back(state, seat, ctx)
  if not may_undo(state, seat) then ctx.reject("you cannot take a card back now") end
  local player, play = state.players[seat], table.remove(state.trick)
  table.insert(player.hand, play.card)
  player.has_undone = true
  ctx.retract(play.turn)
  give_turn(state, seat, ctx)
end

function plunder.validate(profile)
  local problems = {}
  for name, most in pairs { hand = 13, seconds = 86400, sides = 100 } do
    local value = profile[name]
    if math.type(value) ~= "integer" or value < 1 or value > most then
      problems[name] = "must be a whole number from 1 to " .. most
    end
  end
  for _, charm in ipairs(CHARMS) do
    local power = profile.charms[charm.id]
    if power < 0 or power > 100 then problems["charms." .. charm.id] = "must be from 0 to 100" end
  end
  return problems
end

function plunder.init(_, ctx)
  local deck = {}
  for _, suit in ipairs(SUITS) do
    for rank = 1, ctx.profile.hand do
      table.insert(deck, ctx.random("deck", #deck + 1), suit .. " " .. rank)
    end
  end
  local state = { players = {}, trick = {}, to_move = 0, since = 0 }
  local ms_left = 1000 * ctx.profile.seconds
  for seat = 0, ctx.seats - 1 do
    local hand, charm = {}, CHARMS[ctx.random("charms", #CHARMS)].id
    for place = 1, ctx.profile.hand do hand[place] = table.remove(deck) end
    state.players[seat] = { hand = hand, charm = charm, coins = 0, ms_left = ms_left }
    ctx.emit {
      kind = "dealt", source = table.concat(hand, ", "), target = label(seat), seat = seat,
      visible_to = { seat },
    }
    ctx.emit {
      kind = "gained", source = charm, target = label(seat), seat = seat,
      details = { seat = seat, stage = 0, stacks = 1 }, visible_to = "all",
    }
  end
  give_turn(state, 0, ctx)
  return state
end

function plunder.apply(state, seat, action, ctx)
  if action.undo then return take_back(state, seat, ctx) end
  local card, stake, hand = action.play, action.stake or 0, state.players[seat].hand
  if seat ~= state.to_move then ctx.reject("it is not your turn") end
  if not place_of(hand, card) then ctx.reject("you do not hold that card") end
  if not place_of(playable_cards(state, seat), card) then ctx.reject("you must follow suit") end
  if not math.type(stake) or stake < 0 or stake > 1 then ctx.reject("a stake is from 0 to 1") end

  table.remove(hand, place_of(hand, card))
  table.insert(state.trick, { seat = seat, card = card, stake = stake, turn = ctx.turn })
  ctx.emit {
    kind = "played", source = card, target = "trick", seat = seat, value = stake,
    visible_to = { seat },
  }
  if #state.trick == #seats_in_play(state) then return settle_trick(state, ctx) end
  give_turn(state, next_seat(state, seat), ctx)
end

function plunder.on_timer(state, _, ctx) drop_out(state, state.to_move, "timeout", ctx) end

function plunder.on_leave(state, seat, reason, ctx) drop_out(state, seat, reason, ctx) end

function plunder.legal_actions(state, seat)
  local actions = {}
  for _, card in ipairs(seat == state.to_move and playable_cards(state, seat) or {}) do
    table.insert(actions, { play = card })
    table.insert(actions, { play = card, stake = 0.5 })
  end
  if may_undo(state, seat) then table.insert(actions, { undo = true }) end
  return actions
end

-- It is built up from what may be seen, so a secret added to the state later stays one.
function plunder.view(state, viewer)
  local view = { players = {}, trick = {}, to_move = state.to_move }
  for seat, player in pairs(state.players) do
    view.players[seat + 1] = {
      charm = player.charm, coins = player.coins, cards = #player.hand, ms_left = player.ms_left,
      rank = player.rank, hand = seat == viewer and player.hand or nil,
    }
  end
  for place, play in ipairs(state.trick) do
    local stake = play.seat == viewer and play.stake or nil
    view.trick[place] = { seat = play.seat, card = play.card, stake = stake }
  end
  return view
end

-- Others see the card, but not the stake.
function plunder.view_action(action)
  return action.undo and { undo = true } or { play = action.play }
end

function plunder.describe(action)
  if action.undo then return "takes a card back" end
  if action.stake then return ("plays %s, staking %s"):format(action.play, action.stake) end
  return ("plays %s"):format(action.play)
end

function plunder.catalogue(profile)
  local entries = {}
  for place, charm in ipairs(CHARMS) do
    local description = charm.does:format(profile.charms[charm.id])
    entries[place] = { id = charm.id, name = charm.name, kind = "charm", description = description }
  end
  return entries
end

-- Stakes on a top card that can take the trick. Otherwise it plays any card, and stakes nothing.
function plunder.bot(view, legal, ctx)
  local careful = {}
  for _, action in ipairs(legal) do
    if not action.stake then
      table.insert(careful, action)
    elseif rank_of(action.play) == ctx.profile.hand then
      local lead = view.trick[1]
      if not lead or suit_of(lead.card) == suit_of(action.play) then return action end
    end
  end
  return careful[math.random(#careful)]
end

return plunder
