-- A device in miniature: plays a challenge at random, and prints the run's match file.
--
--   scoresheet challenge show daily --json | lua5.4 play_offline.lua spire.lua > run.jsonl

local scoresheet = require "scoresheet"

local file = assert(io.open(arg[1], "rb"))
local rules = scoresheet.load(file:read "a")
file:close()

local run = rules:start(scoresheet.decode(io.read "a"))
while not run:outcome() do
  local legal = run:legal_actions()
  assert(run:act(legal[math.random(#legal)]))
end
io.write(run:match_file())
