-- A game with 10 KB of state: 200 cards, of which each move changes two. deck.js is the same game.

local CARDS, MOVES = 200, 250
local KINDS = { "strike", "block", "draw", "curse" }

local deck = { name = "deck" }

function deck.init()
  local cards = {}
  for id = 1, CARDS do
    cards["c" .. id] = { id = id, kind = KINDS[id % #KINDS + 1], cost = id % 5, power = id % 13 }
  end
  return { played = 0, cards = cards }
end

function deck.apply(state, seat, action)
  local card = state.cards["c" .. action.card]
  local target = state.cards["c" .. (7 * state.played % CARDS + 1)]
  target.power = (target.power + card.power) % 13
  card.cost = (card.cost + 1) % 5
  state.played = state.played + 1
end

-- There is never a choice, so whatever plays it goes through the same states.
function deck.legal_actions(state)
  return state.played < MOVES and { { card = state.played % CARDS + 1 } } or {}
end

return deck
