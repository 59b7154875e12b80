-- Riposte: a duel of hidden cards and open dice.
--
-- Each duellist has a shuffled deck, a hand and one relic. In each round both lay a card face down,
-- in either order. The cards are then turned over: a card that beats the other one hits for its
-- dice, and two of a kind clash for one die each. Whoever is down to 0 hp loses. When the decks and
-- hands are spent, the one with more hp wins.
--
--   action   {"play": "lunge"}

local CARD_NAMES = { "feint", "lunge", "parry" }
local BEATS = { feint = "parry", lunge = "feint", parry = "lunge" }
local RELICS = { "buckler", "loaded_die", "whetstone" }
local MOST = 100 -- For every number in the profile.

local riposte = {
  name = "riposte",
  summary = "A duel of hidden cards and open dice.",
  seats = 2,
  profile = {
    hp = 24, -- These three count only at the start, so a swap leaves them be.
    hand = 3,
    copies = 4, -- Of each card, in each deck.
    sides = 6,
    dice = { feint = 1, lunge = 3, parry = 2 },
    buckler = 1, -- Damage taken off each hit on its holder.
    loaded_die = 3, -- The least that its holder's dice count for.
    whetstone = 1, -- Damage added to each of its holder's hits.
  },
}

-- Seats count from 0, and Lua's lists from 1.
local function duellist(state, seat) return state.duellists[seat + 1] end

local function label(seat) return "seat " .. seat end

local function place_of(list, wanted)
  for place, item in ipairs(list) do
    if item == wanted then return place end
  end
end

-- Each seat has its own streams, so what one draws or rolls never shifts the other's luck.
local function shuffled_deck(seat, ctx)
  local deck = {}
  for _, card in ipairs(CARD_NAMES) do
    for _ = 1, ctx.profile.copies do
      table.insert(deck, ctx.random("deck " .. seat, #deck + 1), card)
    end
  end
  return deck
end

local function draw(state, seat, ctx)
  local self = duellist(state, seat)
  local card = table.remove(self.deck)
  if not card then return end
  table.insert(self.hand, card)
  ctx.emit { kind = "drew", source = card, target = label(seat), visible_to = { seat } }
end

local function relic_acted(relic, seat, value, ctx)
  ctx.emit {
    kind = "relic_effect", source = relic, target = label(seat), value = value, visible_to = "all",
  }
end

local function roll(state, seat, ctx)
  local sides = ctx.profile.sides
  local pips = ctx.random("dice " .. seat, sides)
  ctx.emit {
    kind = "roll", source = label(seat), target = label(1 - seat), value = pips,
    details = { sides = sides }, visible_to = "all",
  }
  local least = ctx.profile.loaded_die
  if duellist(state, seat).relic ~= "loaded_die" or pips >= least then return pips end
  relic_acted("loaded_die", seat, least - pips, ctx)
  return least
end

local function hit(state, seat, dice, ctx)
  local attacker, defender = duellist(state, seat), duellist(state, 1 - seat)
  local damage = 0
  for _ = 1, dice do damage = damage + roll(state, seat, ctx) end

  if attacker.relic == "whetstone" then
    damage = damage + ctx.profile.whetstone
    relic_acted("whetstone", seat, ctx.profile.whetstone, ctx)
  end
  if defender.relic == "buckler" then
    local blocked = math.min(damage, ctx.profile.buckler)
    damage = damage - blocked
    relic_acted("buckler", 1 - seat, blocked, ctx)
  end
  defender.hp = math.max(0, defender.hp - damage)
  ctx.emit {
    kind = "damage", source = label(seat), target = label(1 - seat), value = damage,
    details = { hp = defender.hp }, visible_to = "all",
  }
end

local function turn_cards_over(state, ctx)
  for seat = 0, 1 do
    local card = duellist(state, seat).laid
    ctx.emit { kind = "revealed", source = card, target = label(seat), visible_to = "all" }
  end
  for seat = 0, 1 do
    local card, other = duellist(state, seat).laid, duellist(state, 1 - seat).laid
    if BEATS[card] == other then hit(state, seat, ctx.profile.dice[card], ctx) end
    if card == other then hit(state, seat, 1, ctx) end
  end
  for seat = 0, 1 do
    local self = duellist(state, seat)
    table.insert(self.spent, self.laid)
    self.laid = nil
    draw(state, seat, ctx)
  end
end

local function finish_if_over(state, ctx)
  local first, second = duellist(state, 0), duellist(state, 1)
  local felled = first.hp == 0 or second.hp == 0
  if not felled and #first.hand > 0 then return end
  local winners = {}
  if first.hp ~= second.hp then winners = { first.hp > second.hp and 0 or 1 } end
  ctx.finish { winners = winners, detail = felled and "felled" or "out of cards" }
end

function riposte.validate(profile)
  local problems = {}
  local function check(path, value)
    if math.type(value) ~= "integer" or value < 1 or value > MOST then
      problems[path] = "must be from 1 to " .. MOST
    end
  end
  for name, value in pairs(profile) do
    if name ~= "dice" then check(name, value) end
  end
  for card, dice in pairs(profile.dice) do
    check("dice." .. card, dice)
    if not BEATS[card] then problems["dice." .. card] = "there is no such card" end
  end
  return problems
end

function riposte.init(_, ctx)
  local state = { duellists = {} }
  for seat = 0, 1 do
    local relic = RELICS[ctx.random("relics", #RELICS)]
    state.duellists[seat + 1] = {
      hp = ctx.profile.hp, relic = relic, deck = shuffled_deck(seat, ctx), hand = {}, spent = {},
    }
    ctx.emit {
      kind = "gained", source = relic, target = label(seat),
      details = { seat = seat, stage = 0, stacks = 1 }, visible_to = "all",
    }
    for _ = 1, ctx.profile.hand do draw(state, seat, ctx) end
  end
  return state
end

function riposte.apply(state, seat, action, ctx)
  local self = duellist(state, seat)
  if self.laid then ctx.reject("you have already laid a card this round") end
  local place = place_of(self.hand, action.play)
  if not place then ctx.reject("you do not hold that card") end

  self.laid = table.remove(self.hand, place)
  if duellist(state, 1 - seat).laid then
    turn_cards_over(state, ctx)
    finish_if_over(state, ctx)
  end
end

function riposte.legal_actions(state, seat)
  local self, actions = duellist(state, seat), {}
  for _, card in ipairs(CARD_NAMES) do
    if not self.laid and place_of(self.hand, card) then table.insert(actions, { play = card }) end
  end
  return actions
end

-- It is built up from what may be seen, so a secret added to the state later stays one.
function riposte.view(state, viewer)
  local view = { duellists = {} }
  for seat = 0, 1 do
    local self = duellist(state, seat)
    local shown = {
      hp = self.hp, relic = self.relic, spent = self.spent,
      cards_in_deck = #self.deck, cards_in_hand = #self.hand, ready = self.laid ~= nil,
    }
    if seat == viewer then shown.hand, shown.laid = self.hand, self.laid end
    view.duellists[seat + 1] = shown
  end
  return view
end

-- What others see of an action. They learn the card from the `revealed` effect.
function riposte.view_action() return { play = "face down" } end

return riposte
