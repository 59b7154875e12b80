-- Plays a Scoresheet ruleset offline, for one seat, as the server will play it again: with the same
-- dice, `ctx`, order of `pairs` and sort. It needs stock Lua 5.4 and nothing else.
--
--   local rules = require("scoresheet").load(source)
--   local run = rules:start { challenge = "daily-0301", seed = seed }
--   assert(run:act { take = 2 })
--   upload(run:match_file())
--
-- docs/reference/offline.md describes every function.

assert(_VERSION == "Lua 5.4" and math.maxinteger >> 62 == 1, "scoresheet.lua needs Lua 5.4")

local WORD = 0xffffffff

local function copy_of(from)
  local copy = {}
  for key, value in next, from do copy[key] = value end
  return copy
end

---------------------------------------------------------------------------------------------------
-- Dice: docs/reference/determinism.md

-- SHA-256's constants are the first 32 bits of the fractions of roots of primes (FIPS 180-4).
local SHA_START = {
  0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
}
local SHA_ROUNDS = {
  0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
  0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
  0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
  0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
  0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
  0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
  0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
  0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
}

local function rotate_right(word, bits) return (word >> bits | word << 32 - bits) & WORD end

local function sha256(text)
  text = text .. "\x80" .. ("\0"):rep(-(#text + 9) % 64) .. (">I8"):pack(8 * #text)
  local hash = copy_of(SHA_START)
  for at = 1, #text, 64 do
    local w = { (">" .. ("I4"):rep(16)):unpack(text, at) }
    for i = 17, 64 do
      local x, y = w[i - 15], w[i - 2]
      local s0 = rotate_right(x, 7) ~ rotate_right(x, 18) ~ x >> 3
      local s1 = rotate_right(y, 17) ~ rotate_right(y, 19) ~ y >> 10
      w[i] = w[i - 16] + s0 + w[i - 7] + s1 & WORD
    end
    local a, b, c, d, e, f, g, h = table.unpack(hash)
    for i = 1, 64 do
      local s0 = rotate_right(a, 2) ~ rotate_right(a, 13) ~ rotate_right(a, 22)
      local s1 = rotate_right(e, 6) ~ rotate_right(e, 11) ~ rotate_right(e, 25)
      local t1 = h + s1 + (e & f ~ ~e & g) + SHA_ROUNDS[i] + w[i]
      local t2 = s0 + (a & b ~ a & c ~ b & c)
      a, b, c, d, e, f, g, h = t1 + t2 & WORD, a, b, c, d + t1 & WORD, e, f, g
    end
    for i, word in ipairs { a, b, c, d, e, f, g, h } do hash[i] = hash[i] + word & WORD end
  end
  return (">" .. ("I4"):rep(8)):pack(table.unpack(hash))
end

local function quarter_round(x, a, b, c, d)
  for _, bits in ipairs { { 16, 20 }, { 24, 25 } } do
    x[a] = x[a] + x[b] & WORD
    x[d] = rotate_right(x[d] ~ x[a], bits[1])
    x[c] = x[c] + x[d] & WORD
    x[b] = rotate_right(x[b] ~ x[c], bits[2])
  end
end

-- Sixteen words of keystream (RFC 8439), with a nonce of zeros.
local function chacha20(key, counter)
  local block = "expand 32-byte k" .. key .. ("<I4"):pack(counter) .. ("\0"):rep(12)
  local start = { ("<" .. ("I4"):rep(16)):unpack(block) }
  local x = copy_of(start)
  for _ = 1, 10 do
    for i = 0, 3 do quarter_round(x, 1 + i, 5 + i, 9 + i, 13 + i) end
    for i = 0, 3 do quarter_round(x, 1 + i, 5 + (i + 1) % 4, 9 + (i + 2) % 4, 13 + (i + 3) % 4) end
  end
  for i = 1, 16 do x[i] = x[i] + start[i] & WORD end
  return x
end

-- Returns below(drawn, stream, bound), where `drawn` counts the words taken from each stream.
local function dice_of(seed)
  local streams = {}
  return function(drawn, name, bound)
    streams[name] = streams[name] or { key = sha256("scoresheet.random.v1" .. seed .. name) }
    local stream = streams[name]
    while true do
      local place = drawn[name] or 0
      drawn[name] = place + 1
      if stream.counter ~= place // 16 then
        stream.counter, stream.words = place // 16, chacha20(stream.key, place // 16)
      end
      local word = stream.words[place % 16 + 1]
      if word < (1 << 32) - (1 << 32) % bound then return word % bound end
    end
  end
end

-- From 0 to `most`, which is unsigned. A span past one roll is drawn 16 bits at a time.
local function roll_up_to(roll, most)
  if math.ult(most, WORD) then return roll("random", most + 1) end
  local spare_bits = 0
  while most << spare_bits >= 0 do spare_bits = spare_bits + 1 end
  while true do
    local bits = 0
    for _ = 1, 4 do bits = bits << 16 | roll("random", 1 << 16) end
    if not math.ult(most, bits >> spare_bits) then return bits >> spare_bits end
  end
end

local function whole(value, what)
  return math.tointeger(tonumber(value) or 0.5) or error(what .. " must be a whole number", 3)
end

local function math_random(roll, ...)
  local count, first, second = select("#", ...), ...
  if count == 0 then
    local high = roll("random", 1 << 26)
    return (high << 27 | roll("random", 1 << 27)) / (1 << 53)
  end
  assert(count <= 2, "wrong number of arguments to 'random'")
  local low, high = 1, whole(first, "a bound")
  if count == 2 then low, high = high, whole(second, "a bound") end
  if count == 1 and high == 0 then low, high = math.mininteger, math.maxinteger end
  assert(low <= high, "interval is empty")
  return low + roll_up_to(roll, high - low)
end

---------------------------------------------------------------------------------------------------
-- The sandbox: what stock Lua leaves to chance, as docs/reference/lua.md fixes it

local KEY_RANKS = { integer = 1, string = 2, boolean = 3 }

local function key_rank(key)
  return KEY_RANKS[math.type(key) or type(key)]
    or error("only integer, string and boolean keys have an order to visit them in")
end

local function key_before(a, b)
  local rank, other = key_rank(a), key_rank(b)
  if rank ~= other then return rank < other end
  if rank == KEY_RANKS.boolean then return b and not a end
  return a < b
end

local function sorted_keys(map)
  local keys = {}
  for key in next, map do keys[#keys + 1] = key_rank(key) and key end
  table.sort(keys, key_before)
  return keys
end

local function ordered_next(map, after)
  for _, key in ipairs(sorted_keys(map)) do
    if after == nil or key_before(after, key) then return key, rawget(map, key) end
  end
  return nil
end

local function metafield(value, name)
  local metatable = type(value) == "table" and getmetatable(value)
  return type(metatable) == "table" and rawget(metatable, name) or nil
end

-- It visits the keys that the table had when the loop began, less those that the loop has removed.
local function ordered_pairs(map)
  if metafield(map, "__pairs") then return pairs(map) end
  local keys, visited
  local function step(asked, after)
    if not rawequal(asked, map) then return ordered_next(asked, after) end
    if after == nil then keys, visited = sorted_keys(map), 0 end
    if not keys or keys[visited] ~= after then return ordered_next(map, after) end
    for place = visited + 1, #keys do
      local value = rawget(map, keys[place])
      if value ~= nil then
        visited = place
        return keys[place], value
      end
    end
    return nil
  end
  return step, map, nil
end

-- A border, found by doubling from 1 and then halving.
local function raw_length(list)
  if type(list) ~= "table" then return rawlen(list) end
  local present, absent = 0, 1
  while rawget(list, absent) ~= nil do present, absent = absent, 2 * absent end
  while absent - present > 1 do
    local middle = (present + absent) // 2
    if rawget(list, middle) ~= nil then present = middle else absent = middle end
  end
  return present
end

local function length(list)
  if type(list) == "table" and not metafield(list, "__len") then return raw_length(list) end
  return #list
end

-- The last item, past any holes.
local function list_end(list)
  if metafield(list, "__len") then return #list end
  local last = 0
  for key in next, list do
    if math.type(key) == "integer" and key > last then last = key end
  end
  return last
end

local sandbox_table = { move = table.move, pack = table.pack }

function sandbox_table.concat(list, separator, first, last)
  return table.concat(list, separator, first, last or list_end(list))
end

function sandbox_table.unpack(list, first, last)
  return table.unpack(list, first, last or list_end(list))
end

function sandbox_table.insert(list, ...)
  local count, last = select("#", ...), length(list)
  assert(count == 1 or count == 2, "wrong number of arguments to 'insert'")
  local place = count == 2 and whole(..., "a position") or last + 1
  assert(place >= 1 and place <= last + 1, "position out of bounds")
  table.move(list, place, last, place + 1)
  list[place] = select(count, ...)
end

function sandbox_table.remove(list, place)
  local last = length(list)
  place = place and whole(place, "a position") or last
  assert(place == last or (place >= 1 and place <= last + 1), "position out of bounds")
  local removed = list[place]
  table.move(list, place + 1, last, place)
  list[math.max(place, last)] = nil
  return removed
end

-- The server's merge sort, comparison for comparison: a script can see their order.
function sandbox_table.sort(list, less)
  less = less or function(a, b) return a < b end
  local size = list_end(list)
  local items, merged, run = table.move(list, 1, size, 1, {}), {}, 1
  while run < size do
    for start = 1, size, 2 * run do
      local middle, stop = math.min(start + run, size + 1), math.min(start + 2 * run, size + 1)
      local left, right = start, middle
      for out = start, stop - 1 do
        if left == middle or (right < stop and less(items[right], items[left])) then
          merged[out], right = items[right], right + 1
        else
          merged[out], left = items[left], left + 1
        end
      end
    end
    items, merged, run = merged, items, 2 * run
  end
  table.move(items, 1, size, 1, list)
end

local HAS_ADDRESS = { table = true, ["function"] = true, thread = true }

local function without_address(value)
  return HAS_ADDRESS[type(value)] and not metafield(value, "__tostring") and type(value) or value
end

local function format(pattern, ...)
  local values = table.pack(...)
  for i = 1, values.n do values[i] = without_address(values[i]) end
  return string.format(pattern, table.unpack(values, 1, values.n))
end

-- Uses only operations that IEEE 754 rounds exactly.
local function power(base, exponent)
  base = base * 1.0
  if exponent == 0.5 then return math.sqrt(base) end
  local bits, result = math.abs(whole(exponent, "the exponent of ^, unless it is 0.5,")), 1.0
  while bits ~= 0 do
    if bits & 1 == 1 then result = result * base end
    base, bits = base * base, bits >> 1
  end
  return exponent < 0 and 1 / result or result
end

-- Lua has no hook for `#` on a plain table, or for `^` on numbers. So `#list` is rewritten as
-- `LENGTH^list`, and `x^y` as `x^POWER^y`: `^` binds tightest and to the right, so neither needs
-- parentheses.
local LENGTH = setmetatable({}, { __pow = function(_, list) return length(list) end })
local Exponent = { __pow = function(base, exponent) return power(base, exponent[1]) end }
local POWER = setmetatable({}, {
  __pow = function(_, exponent) return setmetatable({ exponent + 0 }, Exponent) end,
})
local REWRITES = { ["#"] = " __scoresheet_length^", ["^"] = "^__scoresheet_power^" }

-- Where the comment or string that starts at `at` ends, or else `at`.
local function token_end(source, at)
  local comment, quote = source:find("^%-%-", at), source:match("^['\"]", at)
  local level = source:match("^%[(=*)%[", comment and at + 2 or at)
  if level then return select(2, source:find("]" .. level .. "]", at, true)) or #source end
  if comment then return source:find("[\r\n]", at) or #source end
  while quote do
    at = source:find("[\\" .. quote .. "]", at + 1) or #source
    if source:sub(at, at) ~= "\\" then break end
    at = at + 1
  end
  return at
end

local function rewrite_operators(source)
  local parts, from = { "local __scoresheet_length, __scoresheet_power = ...; " }, 1
  for at in function() return source:find("[-#^'\"%[]", from) end do
    local stop = token_end(source, at)
    local token = source:sub(at, stop)
    parts[#parts + 1] = source:sub(from, at - 1) .. (REWRITES[token] or token)
    from = stop + 1
  end
  return table.concat(parts) .. source:sub(from)
end

local function pick(from, names, replacements)
  local picked = replacements or {}
  for name in names:gmatch("%S+") do picked[name] = from[name] end
  return picked
end

local function new_globals(roll)
  local globals = pick(_G, [[_VERSION assert error getmetatable ipairs pcall rawequal rawget rawset
    select setmetatable tonumber type xpcall]], {
    next = ordered_next,
    pairs = ordered_pairs,
    print = function() end,
    rawlen = raw_length,
    tostring = function(value) return tostring(without_address(value)) end,
    coroutine = pick(coroutine, "create isyieldable resume running status wrap yield"),
    math = pick(math, [[abs ceil floor fmod huge max maxinteger min mininteger modf pi sqrt
      tointeger type ult]], { random = function(...) return math_random(roll, ...) end }),
    string = pick(string, "byte char find gmatch gsub len lower match rep reverse sub upper",
      { format = format }),
    table = copy_of(sandbox_table),
    utf8 = pick(utf8, "char charpattern codepoint len offset"),
  })
  globals._G = globals
  return globals
end

---------------------------------------------------------------------------------------------------
-- Values and JSON

-- What a decoded table was: "object" or "list". A table cannot say so itself if it is empty, or the
-- list held nulls.
local shapes = setmetatable({}, { __mode = "k" })

local function list_size(value)
  local keys = sorted_keys(value)
  if #keys == 0 then return shapes[value] ~= "object" and 0 or nil end
  local last = keys[#keys]
  if math.type(last) ~= "integer" or keys[1] < 1 then return nil end
  return (last == #keys or shapes[value] == "list") and last or nil
end

local function storable(value)
  if math.type(value) == "float" then
    assert(value - value == 0, "an infinity or NaN cannot be stored")
    return math.tointeger(value) or value
  end
  if type(value) == "string" then return assert(utf8.len(value), "text must be UTF-8") and value end
  assert(type(value) == "number" or type(value) == "boolean", type(value) .. " cannot be stored")
  return value
end

-- A state as it comes back from being stored.
local function stored(value, seen)
  if type(value) ~= "table" then return storable(value) end
  assert(not seen[value], "a table of the state is in two places: store a copy, or an index")
  assert(not getmetatable(value), "a table of the state has a metatable")
  seen[value] = true
  local copy = {}
  for key, item in next, value do
    assert(key_rank(key) ~= KEY_RANKS.boolean, "a table of the state has a boolean for a key")
    copy[storable(key)] = stored(item, seen)
  end
  return copy
end

local function encode_scalar(value)
  value = storable(value)
  if type(value) == "string" then
    local function escape(letter) return ("\\u%04x"):format(letter:byte()) end
    return '"' .. value:gsub('[\0-\31"\\]', escape) .. '"'
  end
  if math.type(value) ~= "float" then return tostring(value) end
  local short = ("%.15g"):format(value)
  return ((tonumber(short) == value and short or ("%.17g"):format(value)):gsub(",", "."))
end

-- The outermost table is always an object.
local function encode(value, depth)
  if value == nil then return "null" end
  if type(value) ~= "table" then return encode_scalar(value) end
  depth = (depth or 0) + 1
  assert(depth <= 64, "tables are nested too deeply, or in a cycle")
  local parts, size = {}, depth > 1 and list_size(value)
  if size then
    for i = 1, size do parts[i] = encode(value[i], depth) end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for i, key in ipairs(sorted_keys(value)) do
    local name = tostring(key)
    while name ~= key and value[name] ~= nil do name = "[" .. name .. "]" end
    parts[i] = encode_scalar(name) .. ":" .. encode(value[key], depth)
  end
  return "{" .. table.concat(parts, ",") .. "}"
end

local ESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }
local LITERALS = { ["true"] = true, ["false"] = false }

local function decode(text)
  local at = text:match("^\xEF\xBB\xBF()") or 1
  local function take(pattern)
    local found, after = text:match("^%s*(" .. pattern .. ")()", at)
    at = after or at
    return found
  end
  local function malformed() error(("the JSON is malformed at byte %d"):format(at), 0) end
  local function expect(pattern) return take(pattern) or malformed() end
  local function read_string()
    local parts = {}
    while true do
      local plain, mark, after = text:match('^([^"\\]*)(.?)()', at)
      parts[#parts + 1], at = plain, after
      if mark == '"' then return table.concat(parts) end
      local code = take("u%x%x%x%x")
      if code then
        code = tonumber(code:sub(2), 16)
        if code & 0xfc00 == 0xd800 then
          local low = tonumber(expect("\\u%x%x%x%x"):sub(3), 16)
          code = 0x10000 + ((code & 0x3ff) << 10 | low & 0x3ff)
        end
        parts[#parts + 1] = utf8.char(code)
      else
        local letter = expect('[bfnrt"\\/]')
        parts[#parts + 1] = ESCAPES[letter] or letter
      end
    end
  end
  local function read_value()
    if take('"') then return read_string() end
    local opener = take("[{%[]")
    if opener then
      local value, count, closer = {}, 0, opener == "{" and "}" or "%]"
      while not take(closer) do
        if count > 0 then expect(",") end
        count = count + 1
        local key = opener == "{" and expect('"') and read_string() or count
        if opener == "{" then expect(":") end
        value[key] = read_value()
      end
      shapes[value] = opener == "{" and "object" or "list"
      return value
    end
    if take("null") then return nil end
    local literal = take("true") or take("false")
    if literal then return LITERALS[literal] end
    local number = tonumber(expect("%-?%d[%d.eE+-]*")) or malformed()
    return math.abs(number + 0.0) <= 1 << 53 and math.tointeger(number) or number
  end
  local value = read_value()
  if take("%S") then malformed() end
  return value
end

-- As a script or a client gets it, once it has crossed the API.
local function through_json(value)
  return decode(type(value) == "string" and value or encode(value or {}))
end

local function overlay(patch, base)
  for key, value in next, patch do
    if shapes[value] == "object" and shapes[base[key]] == "object" then
      overlay(value, base[key])
    else
      base[key] = value
    end
  end
  return base
end

-- A profile's integer keys arrive as digits. They become integers again in each table whose
-- counterpart in the script's defaults has integer keys.
local function restore_integer_keys(value, usual)
  if type(value) ~= "table" or type(usual) ~= "table" then return value end
  local first = sorted_keys(usual)[1]
  local indexed = math.type(first) == "integer"
  for _, key in ipairs(sorted_keys(value)) do
    local index = type(key) == "string" and math.tointeger(tonumber(key) or 0.5)
    if indexed and index and tostring(index) == key and usual[key] == nil then
      value[index], value[key], key = value[key], nil, index
    end
    restore_integer_keys(value[key], usual[indexed and usual[key] == nil and first or key])
  end
  return value
end

local function has_fraction(value)
  if type(value) ~= "table" then return math.type(value) == "float" end
  for _, item in next, value do
    if has_fraction(item) then return true end
  end
  return false
end

---------------------------------------------------------------------------------------------------
-- Runs

local MOST_TIMER_MS = 366 * 24 * 3600 * 1000

local function only_in_turns() error("only init, apply, on_timer and on_leave may do that", 2) end

local function without_timer(timers, name)
  local kept = {}
  for _, timer in ipairs(timers) do
    if timer.name ~= name then kept[#kept + 1] = timer end
  end
  return kept
end

-- The functions of `ctx`. They change only `turn`, which is kept if its hook succeeds.
local function turn_functions(turn, roll, script)
  local ctx = {}
  function ctx.random(stream, sides)
    sides = whole(sides, "the number of sides")
    assert(sides >= 1 and sides <= WORD, "expected 1 to 4294967295 sides")
    return 1 + roll(stream .. "", sides)
  end
  function ctx.emit(effect)
    assert(type(effect.kind) == "string", "an effect needs a kind")
    turn.effects[#turn.effects + 1] = through_json(effect)
  end
  function ctx.set_timer(name, ms)
    assert(script.on_timer, "a timer needs an `on_timer` function")
    ms = whole(ms, "a timer's milliseconds")
    assert(ms >= 1 and ms <= MOST_TIMER_MS, "a timer runs for 1 ms to 366 days")
    local timers, place = without_timer(turn.timers, name), 1
    while timers[place] and timers[place].due <= turn.now + ms do place = place + 1 end
    table.insert(timers, place, { name = name, due = turn.now + ms })
    turn.timers = timers
  end
  function ctx.clear_timer(name) turn.timers = without_timer(turn.timers, name) end
  function ctx.eliminate() turn.eliminated = true end
  function ctx.retract(undone) ctx.emit { kind = "retracted", retracts = undone } end
  function ctx.finish(result)
    assert(not turn.outcome, "ctx.finish has been called already")
    turn.outcome = through_json(result)
    turn.outcome.reason = "RULES"
    assert(#(turn.outcome.scores or {}) <= 1, "scores: a run has one seat")
  end
  function ctx.reject(reason)
    turn.rejection = turn.rejection or tostring(reason)
    error(turn.rejection, 0)
  end
  return ctx
end

local Run = {}
Run.__index = Run

local function context(run, turn, ctx)
  ctx.seats, ctx.turn, ctx.now, ctx.sender = 1, turn.number, turn.now, turn.sender
  ctx.profile = stored(run.profile, {})
  return ctx
end

-- Calls a hook that changes the state. Returns nil and the reason if it fails, and nothing changes.
local function take_turn(run, hook, now, sender, ...)
  local last, arguments = run.last, table.pack(...)
  local turn = { number = last.number + 1, now = now, sender = sender, effects = {} }
  turn.drawn, turn.timers, turn.eliminated = copy_of(last.drawn), last.timers, last.eliminated
  local function roll(stream, bound) return run.dice(turn.drawn, stream, bound) end
  local ok, fault = pcall(function()
    local script = run.rules:instance(roll)
    arguments[arguments.n + 1] = context(run, turn, turn_functions(turn, roll, script))
    if hook == "init" then
      turn.state = stored(script.init(table.unpack(arguments, 1, arguments.n + 1)), {})
      return
    end
    local state = stored(last.state, {})
    local returned = script[hook](state, table.unpack(arguments, 1, arguments.n + 1))
    assert(type(returned) ~= "table" or returned == state, "it must change `state` in place")
    turn.state = stored(state, {})
  end)
  if turn.rejection then return nil, turn.rejection end
  if not ok then return nil, ("the script failed in %s: %s"):format(hook, fault) end
  if turn.outcome then turn.timers = {} end
  table.move(turn.effects, 1, #turn.effects, #run.unread + 1, run.unread)
  run.last = turn
  return true
end

-- Fires the timers that are due by a match time, each at its own. One that fails is dropped.
local function advance(run, now)
  run.now = math.max(run.now, now)
  while run.last.timers[1] and run.last.timers[1].due <= run.now do
    local timer = run.last.timers[1]
    run.last.timers = without_timer(run.last.timers, timer.name)
    take_turn(run, "on_timer", timer.due, "server", timer.name)
  end
end

-- Logs an action, or with none a resignation.
local function play(run, now, action)
  advance(run, now)
  if run.last.outcome then return nil, "the run is over" end
  if run.last.eliminated then return nil, "seat 0 is eliminated" end
  local script, ok, refusal = run.rules.script, true, nil
  local json = action and encode(action)
  if action then
    action = decode(json)
    if has_fraction(action) and not script.fractional_actions then
      return nil, "an action may hold a fraction only if the rules set `fractional_actions`"
    end
    ok, refusal = take_turn(run, "apply", run.now, "seat", 0, action)
  elseif script.on_leave then
    ok, refusal = take_turn(run, "on_leave", run.now, "seat", 0, "resigned")
  else
    run.last.outcome, run.last.timers = { reason = "RESIGNED" }, {}
  end
  if not ok then return nil, refusal end
  run.events[#run.events + 1] = { now = run.now, action = json }
  return true
end

local function match_time(run) return math.floor(run.clock()) - run.terms.started_ms end

function Run:act(action)
  assert(type(action) == "table", "an action is a table")
  return play(self, match_time(self), action)
end

function Run:resign() return play(self, match_time(self)) end

function Run:tick() advance(self, match_time(self)) end

-- The effects since the last call, hidden ones too: see their `visible_to`.
function Run:take_effects()
  local effects = self.unread
  self.unread = {}
  return effects
end

function Run:state() return stored(self.last.state, {}) end

function Run:outcome() return self.last.outcome and through_json(self.last.outcome) end

-- The milliseconds that each timer has left, by name.
function Run:timers()
  local left = {}
  for _, timer in ipairs(self.last.timers) do left[timer.name] = timer.due - self.now end
  return left
end

local function ask(run, hook)
  local call = run.rules:instance(only_in_turns)[hook]
  return call and call(run:state(), 0, context(run, run.last, {})) or {}
end

function Run:view() return through_json(ask(self, "view")) end

function Run:legal_actions()
  local actions = {}
  if self.last.outcome or self.last.eliminated then return actions end
  for i, action in ipairs(ask(self, "legal_actions")) do actions[i] = through_json(action) end
  return actions
end

local function time_text(ms)
  return ("%s.%03dZ"):format(os.date("!%Y-%m-%dT%H:%M:%S", ms // 1000), ms % 1000)
end

local function expectation(run)
  local outcome, path = run.last.outcome, run.terms.score or ""
  if not outcome then return { finished = false } end
  local scores = outcome.scores
  if not (scores and scores[1]) and path ~= "" then
    local value = through_json(run.last.state)
    for step in path:gmatch("[^.%[%]]+") do
      if type(value) ~= "table" then break end
      value = value[list_size(value) and (tonumber(step) or -1) + 1 or step]
    end
    scores = type(value) == "number" and { value } or nil
  end
  return { finished = true, scores = scores, turns = run.last.number }
end

-- It holds no timers: the server puts those in, from the times.
function Run:match_file()
  local terms = self.terms
  local opening = { game = self.rules.name, version = self.rules.version, seats = 1 }
  opening.challenge, opening.seed = terms.challenge, terms.seed
  opening.players = terms.player and { terms.player }
  opening.at, opening.expect = time_text(terms.started_ms), expectation(self)
  if not terms.challenge then
    opening.setup, opening.profile = decode(terms.setup), decode(terms.profile)
  end
  local lines = { encode(opening) }
  for i, event in ipairs(self.events) do
    local body = event.action and '"action":' .. event.action or '"end":{"reason":"RESIGNED"}'
    lines[i + 1] = ('{"seat":0,%s,"at":"%s"}'):format(body, time_text(terms.started_ms + event.now))
  end
  return table.concat(lines, "\n") .. "\n"
end

function Run:save()
  local version = self.rules.version
  return encode { version = version, terms = self.terms, now = self.now, events = self.events }
end

local Rules = {}
Rules.__index = Rules

-- The script as it is just after loading. As on the server, each call gets one of its own, so that
-- nothing passes between calls but the state.
function Rules:instance(roll)
  local rolls = only_in_turns
  local globals = new_globals(function(...) return rolls(...) end)
  local script = assert(load(self.bytecode, "=script", "b", globals))(LENGTH, POWER)
  rolls = roll
  return script
end

local function begin(rules, terms, clock)
  assert("B" < "a", 'strings must compare by their bytes: call os.setlocale("C", "collate")')
  local usual = rules.script.profile or {}
  local run = setmetatable({
    rules = rules,
    terms = terms,
    clock = clock,
    dice = dice_of(sha256(terms.seed)),
    profile = restore_integer_keys(overlay(decode(terms.profile), through_json(usual)), usual),
    last = { number = -1, drawn = {}, timers = {} },
    now = 0,
    events = {},
    unread = {},
  }, Run)
  assert(take_turn(run, "init", 0, "server", decode(terms.setup)))
  return run
end

local function system_clock() return os.time() * 1000 end

function Rules:start(terms, clock)
  clock = clock or system_clock
  assert(type(terms.seed) == "string" and terms.seed ~= "", "a run needs a seed")
  local taken = not terms.versions
  for _, version in ipairs(terms.versions or {}) do taken = taken or version == self.version end
  assert(taken, "the challenge does not take this version of the rules")
  local kept = pick(terms, "challenge seed player score")
  kept.setup, kept.profile = encode(through_json(terms.setup)), encode(through_json(terms.profile))
  kept.started_ms = math.floor(clock())
  return begin(self, kept, clock)
end

-- Plays the saved events again.
function Rules:resume(text, clock)
  local saved = decode(text)
  local has_terms = type(saved) == "table" and type(saved.terms) == "table" and saved.terms.seed
  assert(has_terms and type(saved.events) == "table" and saved.now, "the text is not a saved run")
  assert(saved.version == self.version, "the run was saved under another version of the rules")
  local run = begin(self, saved.terms, clock or system_clock)
  for _, event in ipairs(saved.events) do
    assert(play(run, event.now, event.action and decode(event.action)))
  end
  advance(run, saved.now)
  run:take_effects()
  return run
end

local scoresheet = { decode = decode, encode = function(value) return encode(value) end }

-- `source` is the script, byte for byte as `rules add` was given it.
function scoresheet.load(source)
  local chunk = assert(load(rewrite_operators((source:gsub("^\xEF\xBB\xBF", ""))), "=script", "t"))
  local hash = sha256(source):gsub(".", function(byte) return ("%02x"):format(byte:byte()) end)
  local rules = setmetatable({ bytecode = string.dump(chunk), version = hash .. "-2" }, Rules)
  rules.script = rules:instance(only_in_turns)
  rules.name = rules.script.name
  return rules
end

return scoresheet
