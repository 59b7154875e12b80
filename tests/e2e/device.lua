-- Plays runs as people would: they dawdle, make moves that are refused, quit, resume and resign.
-- Usage: device.lua SCRIPT RUNS < TERMS. For each run it prints the score seen and the match file.

local scoresheet = require "scoresheet"

local rules = scoresheet.load(assert(io.open(arg[1], "rb")):read "a")
local terms = scoresheet.decode(io.read "a")
math.randomseed(17)

for player = 1, tonumber(arg[2]) do
  local now = 1772366400000
  local function clock() return now end
  terms.player = "p" .. player
  if terms.any_seed then terms.seed = "seed " .. player end
  local run = rules:start(terms, clock)
  while not run:outcome() do
    local longest = math.max(run:timers().floor or 0, run:timers().pulse or 0)
    now = now + (math.random(4) == 1 and longest or math.random(0, 1500))
    local choice, legal = math.random(40), run:legal_actions()
    if choice == 1 and rules.script.on_leave then
      run:resign()
    elseif choice <= 3 then
      run = rules:resume(run:save(), clock)
    elseif choice <= 6 then
      run:tick()
    else
      run:act(legal[math.random(#legal)])
    end
  end
  print(scoresheet.encode { score = run:outcome().scores[1], file = run:match_file() })
end
