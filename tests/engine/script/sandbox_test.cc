#include <string>
#include <utility>

#include "tests/engine/script/scripted.h"

namespace scoresheet::test {
namespace {

using Cases = std::initializer_list<std::pair<const char*, const char*>>;
using Sandboxes = std::initializer_list<uint32_t>;

// Each body must fail as a fault whose message has the text beside it.
void ExpectFaults(Cases cases, Sandboxes sandboxes = {1, 2}) {
  for (const uint32_t sandbox : sandboxes) {
    for (const auto& [body, text] : cases) {
      EXPECT_REFUSED(ApplyOnce(body, sandbox), SCRIPT_FAULT, text) << sandbox << ": " << body;
    }
  }
}

// Each expression's values, joined by spaces, must be the text beside it.
void ExpectValues(Cases cases, Sandboxes sandboxes = {1, 2}) {
  for (const uint32_t sandbox : sandboxes) {
    for (const auto& [expression, text] : cases) {
      SCOPED_TRACE(fmt::format("{}: {}", sandbox, expression));
      const std::string body = fmt::format(R"(
          local values = table.pack({})
          for i = 1, values.n do values[i] = tostring(values[i]) end
          state.is = table.concat(values, ' '))",
                                           expression);
      Scripted match(ScriptWith(body), {}, sandbox);
      EXPECT_OK(match.table.Act(0, "{}"));
      EXPECT_EQ(match.State(), fmt::format(R"({{"is":"{}"}})", text));
    }
  }
}

// Which budget runs out first depends on the machine's speed.
constexpr char kOverBudget[] = "line 1: it ran past its budget";

TEST(Budget, StopsAnEndlessLoopWhateverCatchesIt) {
  ExpectFaults({
      {"while true do end", kOverBudget},
      {"while true do pcall(function() while true do end end) end", kOverBudget},
      {"local function spin() while true do end end xpcall(spin, spin)", kOverBudget},
      {"local function spin() while true do end end xpcall(error, spin)", kOverBudget},
      {"while true do pcall(error) end", kOverBudget},
      {"coroutine.resume(coroutine.create(function() while true do end end))", kOverBudget},
      {"while true do coroutine.wrap(function() end)() end", kOverBudget},
      {"local mt = {} local t = setmetatable({}, mt) mt.__close = function() while true do end end "
       "coroutine.wrap(function() local x <close> = t while true do end end)()",
       kOverBudget},
  });
}

TEST(Budget, StopsAMemoryHog) {
  ExpectFaults({
      {"local t, s = {}, ('x'):rep(1000) for i = 1, 1e9 do t[i] = s .. i end", "32 MiB of memory"},
      {"local s = ('x'):rep(1e5) while true do pcall(function() return s .. s end) end",
       "line 1: it ran past its budget of 32 MiB"},
      {"local s = 'x' while true do s = s .. s end", "line 1: a string may have at most 262144"},
      {"local s = ('x'):rep(262144) s = s .. 'x'", "a string may have at most"},
  });
  EXPECT_OK(ApplyOnce("local s = ('x'):rep(262144)"));
}

TEST(Budget, StopsSlowLibraryCalls) {
  ExpectFaults({
      {"string.find(('a'):rep(40), ('a*'):rep(20) .. 'b')", kOverBudget},
      {"string.gsub(('a'):rep(1e5), '.-b', '')", kOverBudget},
      {"for _ in string.gmatch(('('):rep(1e5), '%b()') do end", kOverBudget},
      {"string.find(('a'):rep(2e5), ('a'):rep(1e5) .. 'b', 1, true)", kOverBudget},
      {"string.rep('', math.maxinteger)", kOverBudget},
      {"table.move({}, 1, math.maxinteger - 1, 2)", kOverBudget},
      {"table.unpack({}, math.mininteger, math.maxinteger)", kOverBudget},
      {"table.concat(setmetatable({}, { __index = table.concat }), '', 1, 1 << 50)", kOverBudget},
      {"local t = {} for i = 0, 50 do t[1 << i] = i end table.insert(t, 1, 0)", kOverBudget},
      {"local t = {} for i = 0, 50 do t[1 << i] = i end table.remove(t, 1)", kOverBudget},
      {"table.sort(setmetatable({}, { __len = function() return 1 << 40 end }))", kOverBudget},
  });
}

TEST(Budget, StopsWorkHiddenInSingleInstructions) {
  ExpectFaults({{"local a = ('\\0'):rep(2e5) while a <= a do end", "ms of processor time"}});
}

TEST(Budget, StopsDeepRecursion) {
  ExpectFaults({
      {"local function f() return 1 + f() end f()", "in a deep recursion"},
      {"local function f() string.gsub('a', 'a', f) end f()", "stack overflow"},
      {"local function f() coroutine.wrap(f)() end f()", "stack overflow"},
      {"string.find(('a'):rep(300), ('a?'):rep(300))", "pattern too complex"},
  });
}

TEST(Budget, IsTheSameWhateverRanBefore) {
  Scripted match(ScriptWith("for i = 1, action.loops do end"));
  for (int round = 0; round < 3; ++round) {
    EXPECT_OK(match.table.Act(0, R"({"loops":1999000})"));
    EXPECT_REFUSED(match.table.Act(0, R"({"loops":2000200})"), SCRIPT_FAULT, "2000000 steps");
  }
}

TEST(Budget, IsTenTimesAsLargeForAReplay) {
  const auto rules = Must(LoadScript(R"(return { name = 'slow', apply = function() end,
      init = function(setup) string.rep('', 4 * setup.steps) return {} end })"));
  const auto start = [&](int steps, Pass pass) {
    v1::MatchSpec spec;
    spec.mutable_setup()->set_json(fmt::format(R"({{"steps":{}}})", steps));
    return Fold::Start(Must(ReadTerms(*rules, spec, {})), nullptr, pass).status();
  };
  EXPECT_REFUSED(start(2'100'000, Pass::kAdmission), SCRIPT_FAULT, "of 2000000 steps");
  EXPECT_OK(start(19'000'000, Pass::kReplay));
  EXPECT_REFUSED(start(21'000'000, Pass::kReplay), SCRIPT_FAULT, "of 20000000 steps");

  // A stored event that does more than admission allows, to the same effect.
  Scripted match(ScriptWith("for i = 1, action.loops do end"));
  Fold fold = Must(Fold::Start(match.table.fold().terms()));
  ASSERT_OK(match.table.Act(0, R"({"loops":1})"));
  Event event = match.table.log().back();
  event.body = R"({"loops":3000000})";
  EXPECT_OK(fold.Replay(event));
}

TEST(Sandbox, HasNothingThatReachesOutsideOrVaries) {
  ExpectValues({
      {"io, os, debug, package", "nil nil nil nil"},
      {"load, loadfile, dofile, collectgarbage, ('').dump", "nil nil nil nil nil"},
      {"math.sin, math.exp, math.log, math.pow", "nil nil nil nil"},
      {"{}, type, coroutine.running(), ('%s %5s'):format({}, ctx)",
       "table function thread table table"},
      {"setmetatable({}, { __tostring = function() return 'mine' end })", "mine"},
      {"getmetatable(''), getmetatable(true)", "nil nil"},
  });
  ExpectFaults({
      {"string.format('%d%% %-5p', 1, {})", "no '%p'"},
      {"string.format('%a', 1)", "no '%a'"},
      {"setmetatable({}, { __gc = type })", "no __gc"},
      {"state.sign = 'is ' .. 0 / seat", "has no answer"},
      {"return 2 ^ 0.3", "line 1: the exponent of ^ must be a whole number or 0.5"},
      {"for _ in pairs({ [{}] = 1 }) do end", "only integer, string and boolean keys"},
  });
  EXPECT_REFUSED(LoadScript("\x1bLua"), SCRIPT_FAULT, "binary chunk");
}

TEST(Sandbox, VisitsKeysInAFixedOrder) {
  for (const char* iterator : {"pairs(t)", "next, t"}) {
    Scripted match(ScriptWith(fmt::format(R"(
        local t = {{ b = 1, [true] = 1, a = 1, [10] = 1, B = 1, [-1] = 1, [2] = 1, gone = 1 }}
        state.keys = ''
        for key in {} do
          state.keys = state.keys .. tostring(key) .. ' '
          t[key], t.gone = nil, nil
        end)",
                                          iterator)));
    ASSERT_OK(match.table.Act(0, "{}"));
    EXPECT_EQ(match.State(), R"({"keys":"-1 2 10 B a b true "})");
  }
}

TEST(Sandbox, KeepsTheMeaningOfRewrittenOperators) {
  ExpectValues({
      {"#'abc', #{ 1, 2 } + 1, -#'ab', 2^#'abc', #'a'..#'ab'", "3 3 -2 8.0 12"},
      {"2^3^2, -2^2, 2^-2, 2*3^2, 9^0.5, '2'^2", "512.0 -4.0 0.25 18.0 3.0 4.0"},
      {R"('#^', "\"#" == '"' .. '\35', [==[]]#^]==] --[[ ' ]], #'' -- ')"
       "\n",
       "#^ true ]]#^ 0"},
      {"#setmetatable({}, { __len = function() return 7 end })", "7"},
      {"#{ 1, nil, 3 }, #{ [1] = 1, [3] = 3 }, rawlen({ 1, nil, 3 })", "1 1 1"},
      {"math.huge > 1, math.floor(-1.5), 7 // 2, 7.5 % 2, 1 / 0", "true -2 3 1.5 inf"},
  });
}

TEST(Sandbox, SortsStably) {
  EXPECT_OK(ApplyOnce(R"(
      local t = {}
      for i = 1, 333 do t[i] = { rank = i * 7 % 5, place = i } end
      table.sort(t, function(a, b) return a.rank < b.rank end)
      for i = 2, 333 do
        assert(t[i - 1].rank * 1000 + t[i - 1].place < t[i].rank * 1000 + t[i].place)
      end)"));
}

TEST(Sandbox, ListsAndCoroutinesWorkAsInLua) {
  ExpectValues({
      {"(function(t) table.insert(t, 'd') table.insert(t, 1, 'z') table.sort(t) "
       "return table.remove(t, 2), table.remove(t), table.unpack(t) end)({ 'c', 'a', 'b' })",
       "b z a c d"},
      {"table.remove({}), table.concat({ 1, 2, 3 }, '+', 2)", "nil 2+3"},
      {"coroutine.wrap(function(a) pcall(coroutine.yield, a + 1) end)(1)", "2"},
      {"xpcall(error, function(e) return e .. '!' end, 'no')", "false no!"},
  });
}

// The first few are the examples of the Lua manual.
TEST(Sandbox, PatternsWorkAsInLua) {
  ExpectValues({
      {"('hello world'):gsub('(%w+)', '%1 %1')", "hello hello world world 2"},
      {"('hello world'):gsub('%w+', '%0 %0', 1)", "hello hello world 1"},
      {"('hello world from Lua'):gsub('(%w+)%s*(%w+)', '%2 %1')", "world hello Lua from 2"},
      {"('$name-$v.tar'):gsub('%$(%w+)', { name = 'lua' })", "lua-$v.tar 2"},
      {"('flaaap'):match('()aa()')", "3 5"},
      {"('abc'):gsub('%w*', '-')", "- 1"},
      {"('abc'):gsub('', '%%')", "%a%b%c% 4"},
      {"('aab'):gsub('^a', string.upper)", "Aab 1"},
      {"('f(a(b)c)d'):find('%b()')", "2 8"},
      {"('THE (quick) fox'):find('%f[%l](%a+)')", "6 10 quick"},
      {"('x abab'):match('(a.)%1$'), ('<a><b>'):match('<(.-)>')", "ab a"},
      {"('a]-9'):match('[]%-0-9]+'), ('ab1'):match('[^%a]'), ('ab'):match('^x?%D')", "]-9 1 a"},
      {"('a.b'):find('.', 1, true), ('ab'):find('', 4), ('aba'):find('a', -1)", "2 nil 3 3"},
      {"(function(f) f() return f() end)(('a=1, b=2'):gmatch('(%w)=(%w)'))", "b 2"},
  });
  ExpectFaults({
      {"string.find('a', '[a')", "missing ']'"},
      {"string.find('a', 'a%')", "ends with '%'"},
      {"string.find('a', '(a')", "unfinished capture"},
      {"string.find('a', '%1')", "invalid capture index"},
      {"string.gsub('a', 'a', '%2')", "invalid capture index"},
  });
}

TEST(Sandbox, ForgetsAllThatACallDidOutsideItsState) {
  const char* const leak =
      "rawset(_G, 'count', 1) kept.x = 1 string.x = 1 math.pi = 3 ctx.profile.n = 9 ";
  Scripted match(ScriptWith(
      fmt::format(
          "assert(not (count or kept.x or string.x) and math.pi > 3 and ctx.profile.n == 1) "
          "{} if action.no then ctx.reject('no') end",
          leak),
      fmt::format("profile = {{ n = 1 }}, view = function(state, _, ctx) state.x = 1 {} end",
                  leak)));
  EXPECT_OK(match.table.Act(0, "{}"));
  EXPECT_REFUSED(match.table.Act(0, R"({"no":true})"), ILLEGAL_EVENT, "no");
  EXPECT_EQ(match.State(Viewer::Spectator()), "{}");
  EXPECT_OK(match.table.Act(0, "{}"));
  EXPECT_OK(Must(Table::Start(*match.rules, Table::Options{})).Act(0, "{}"));
  EXPECT_EQ(match.State(), "{}");
}

TEST(State, ThatJsonCannotHoldIsNamedByItsPath) {
  ExpectFaults({
      {"state.a = { b = {} } state.a.b.c = state.a", "state.a.b.c is state.a again: a cycle"},
      {"state.a = {} state.b = state.a", "state.b is a table that is also in another place"},
      {"state.a = { [true] = 1 }", "state.a has a boolean for a key"},
      {"state.a = { [0.5] = 1 }", "state.a has a key that is neither"},
      {"state.hp = { 1, 1 / 0 }", "state.hp[2] is inf"},
      {"state.f = type", "state.f is a function"},
      {"state.s = '\\xff'", "state.s has text that is not UTF-8"},
      {"state.o = setmetatable({}, {})", "state.o has a metatable"},
      {"for i = 1, 40 do state.t = { state.t } end", "more than 32 tables deep"},
      {"for i = 1, 9 do state['s' .. i] = ('x'):rep(2e5) end", "state may have at most"},
  });
}

TEST(Context, RefusesWhatItCannotRecord) {
  ExpectFaults({
      {"ctx.emit { value = 1 }", "line 1: an effect needs a kind"},
      {"ctx.emit { kind = 'a', visible = 'all' }", "no field \"visible\""},
      {"ctx.emit { kind = 'a', visible_to = { 2 } }", "there is no seat 2"},
      {"ctx.emit { kind = 'a', value = '1' }", "value must be"},
      {"while true do pcall(ctx.emit, { kind = ('x'):rep(999) }) end", "effects may have at most"},
      {"ctx.finish { winners = { -1 } }", "there is no seat -1"},
      {"ctx.random('a', 0)", "expected 1 to"},
      {"for i = 1, 257 do ctx.random('s' .. i, 6) end", "at most 256 streams"},
  });
}

constexpr char kTwoLoops[] = R"((function(step, t)
    local keys = ''
    for _ = 1, 2 do for key in step, t do keys = keys .. key end end
    return keys
  end)(pairs({ a = 1, b = 2 })))";

TEST(Sandbox1, KeepsItsFaults) {
  ExpectValues(
      {
          {R"(('pizza'):gsub('[%z\1-\31]', '?'))", "pi??a 2"},
          {"table.unpack { 1, nil, 3 }", "1"},
          {kTwoLoops, "ab"},
          {"(function() pot = 1 return pot end)()", "1"},
          {"math.random, print, require, ctx.turn, ctx.set_timer", "nil nil nil nil nil"},
          {"select(2, pcall(ctx.emit, { kind = 'a', seat = 0 })):match('it has.*')",
           "it has kind, source, target, value, details, visible_to"},
      },
      {1});
  ExpectFaults(
      {
          {"setmetatable({}, { __mode = 'k' })", "no __mode"},
          {"state.hp = { 1, 2.5 }", "state.hp[2] is 2.5, not an integer"},
          {"state['a b'] = { 1, nil, 3 }", R"(state["a b"] is a list with a hole at [2])"},
          {"state.hands = { [0] = 1 }", "state.hands has an item [0], but lists start at 1"},
          {"state.a = { 1, x = 2 }", "state.a mixes list items with named fields"},
          {"ctx.emit { kind = 'a', value = 0.5 }", "value must be an integer"},
          {"ctx.finish { ranks = { 1, 2 } }", "no field \"ranks\""},
      },
      {1});
  Scripted marks(ScriptWith("state['#1'] = (state['#1'] or 0) + 1"), {}, /*sandbox=*/1);
  for (int turn = 0; turn < 2; ++turn) ASSERT_OK(marks.table.Act(0, "{}"));
  EXPECT_EQ(marks.State(), R"({"#1":2})");
}

// The most that the budget had room for, before there was a second sandbox.
TEST(Sandbox1, KeepsItsStepCounts) {
  Scripted match(ScriptWith(R"(
      local t = { 3, 1, 2 }
      table.sort(t)
      for key in pairs({ a = 1, b = 2 }) do state[key] = table.concat(t, ',', 1):gsub('%d', '%0') end
      state.roll = ctx.random('die', 6) + ctx.profile.n + #{ table.unpack(t) }
      setmetatable({}, {})
      pcall(ctx.emit, { kind = 'a', visible = 'all' })
      ctx.emit { kind = 'hit', value = 1, details = { by = 'axe', hard = true }, visible_to = { 0 } }
      ctx.finish { winners = { 1 }, detail = 'felled' }
      string.rep('', 4 * action.steps))",
                            "profile = { n = 1 }"),
                 {}, /*sandbox=*/1);
  EXPECT_REFUSED(match.table.Act(0, R"({"steps":1999247})"), SCRIPT_FAULT, "2000000 steps");
  EXPECT_OK(match.table.Act(0, R"({"steps":1999246})"));
}

TEST(Sandbox2, AnswersAsStockLuaDoes) {
  ExpectValues(
      {
          {R"(('pizza'):gsub('[%z\1-\31]', '?'))", "pizza 0"},
          {R"(('a\0z'):gsub('%z', '?'), ('a\0'):find('%Z+'))", "a?z 1 1"},
          {"table.unpack { 1, nil, 3 }", "1 nil 3"},
          {"table.unpack(setmetatable({ 1, 2 }, { __len = function() return 1 end }))", "1"},
          {"getmetatable(setmetatable({}, { __mode = 'k' })).__mode", "k"},
          {kTwoLoops, "abab"},
          {R"((function(step, t)
                local keys = ''
                for a in step, t do for b in step, t do keys = keys .. a .. b end end
                return keys, step({ z = 1 })
              end)(pairs({ a = 1, b = 2 })))",
           "aaabbabb z 1"},
      },
      {2});
  ExpectFaults(
      {
          {"table.concat { 'a', nil, 'c' }", "invalid value (nil) at index 2"},
          {"table.sort { 3, nil, 1 }", "attempt to compare"},
          {"require 'json'", "bundle each module"},
          {"math.randomseed(1)", "the match's seed decides"},
      },
      {2});
}

TEST(Sandbox2, RefusesToSetAGlobal) {
  ExpectFaults(
      {
          {"\npot = 1", "line 2: it changed the global pot, but only `state` is kept"},
          {"type = nil", "the global type"},
          {"_G.pot = 1", "the global pot"},
          {"pcall(function() pot = 1 end)", "the global pot"},
      },
      {2});
  Scripted loaded("GOAL = 7 " + ScriptWith("state.goal = GOAL + rawget(_G, 'GOAL')"));
  EXPECT_OK(loaded.table.Act(0, "{}"));
  EXPECT_EQ(loaded.State(), R"({"goal":14})");
}

TEST(Sandbox2, DrawsMathRandomFromItsStream) {
  Scripted own(ScriptWith("state.rolls = { math.random(6), math.random(-2, 97), math.random() }"));
  Scripted named(ScriptWith(R"(
      local function below(n) return ctx.random('random', n) - 1 end
      state.rolls = { 1 + below(6), below(100) - 2, (below(1 << 26) << 27 | below(1 << 27)) / 2^53 })"));
  for (int turn = 0; turn < 20; ++turn) {
    ASSERT_OK(own.table.Act(0, "{}"));
    ASSERT_OK(named.table.Act(0, "{}"));
    EXPECT_EQ(own.State(), named.State());
  }
  EXPECT_OK(ApplyOnce(R"(
      local high = 0
      for _ = 1, 200 do
        local roll = math.random(3 << 40)
        assert(roll >= 1 and roll <= 3 << 40 and math.random(0) ~= math.random(0))
        if roll > 2 << 40 then high = high + 1 end
      end
      assert(high > 40 and high < 100))"));
  ExpectFaults({{"math.random(2, 1)", "interval is empty"}}, {2});
  EXPECT_REFUSED(LoadScript("math.random()"), SCRIPT_FAULT, "on_leave may call math.random");
}

}  // namespace
}  // namespace scoresheet::test
