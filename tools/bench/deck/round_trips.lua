-- lua5.4 round_trips.lua deck.lua
--
-- Prints how many of a match's states lua-cjson decodes and encodes again in a second of processor time.

local cjson = require "cjson"
local game = dofile(arg[1])

local states = {}
local state = game.init()
while game.legal_actions(state)[1] do
  game.apply(state, 0, game.legal_actions(state)[1])
  states[#states + 1] = cjson.encode(state)
end

local trips, start = 0, os.clock()
repeat
  for _, json in ipairs(states) do cjson.encode(cjson.decode(json)) end
  trips = trips + #states
until os.clock() - start > 0.5
print(trips / (os.clock() - start))
