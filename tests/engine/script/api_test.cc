// Version 2 of the rules API, as Lua sees it.

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "engine/core/payload.h"
#include "engine/core/playout.h"
#include "tests/engine/script/scripted.h"

namespace scoresheet::test {
namespace {

using testing::ElementsAre;

constexpr char kPotato[] = R"(
local function pass(state, ctx)
  repeat state.holder = (state.holder + 1) % ctx.seats until not state.ranks[state.holder + 1]
  ctx.set_timer("turn", 1000, "all")
  ctx.set_timer("secret", 5000)
end
local function drop(state, seat, ctx)
  state.ranks[seat + 1], state.left, state.by = state.left, state.left - 1, ctx.sender
  ctx.eliminate(seat)
  if seat == state.holder then pass(state, ctx) end
  if state.left > 1 then return end
  state.ranks[state.holder + 1] = 1
  ctx.finish { ranks = state.ranks, scores = { 0.5, 1, 2, state.heat } }
end
return {
  name = "potato", seats = 4, profile = { warming = 1.5 },
  init = function(_, ctx)
    local state = { holder = -1, heat = 1, left = ctx.seats, ranks = {} }
    pass(state, ctx)
    return state
  end,
  apply = function(state, seat, action, ctx)
    if seat ~= state.holder then ctx.reject("you do not hold it") end
    state.heat = state.heat * ctx.profile.warming
    pass(state, ctx)
    ctx.clear_timer("secret")
  end,
  on_timer = function(state, name, ctx) state.why = name drop(state, state.holder, ctx) end,
  on_leave = function(state, seat, reason, ctx) state.why = reason drop(state, seat, ctx) end,
  view = function(state, _, ctx)
    return { why = state.why, by = state.by, last = { ctx.turn, ctx.now, ctx.sender } }
  end,
  legal_actions = function(state, seat) return { seat == state.holder and {} or nil } end,
})";

v1::NewEvent Passing(Seat seat) {
  v1::NewEvent request;
  request.set_seat(seat);
  *request.mutable_action() = JsonPayload("{}");
  return request;
}

v1::NewEvent Leaving(Seat seat, v1::EndReason reason, v1::Sender sender) {
  v1::NewEvent request;
  request.set_seat(seat);
  request.set_sender(sender);
  request.mutable_end()->set_reason(reason);
  return request;
}

TEST(Api, PlaysOnPastTimersAndLeaversToFourPlaces) {
  Scripted match(kPotato);
  const Fold& fold = match.table.fold();
  const auto seen = [&] { return match.State(Viewer::Spectator()); };
  EXPECT_EQ(seen(), R"({"last":[0,0,"server"]})");
  EXPECT_TRUE(fold.clock().Find("turn")->audience.spectators);
  EXPECT_EQ(fold.clock().Find("secret")->audience.seats, 0);

  ASSERT_OK(match.table.Send(Passing(0), 50'000));
  EXPECT_EQ(fold.clock().Find("secret"), nullptr);
  ASSERT_OK(match.table.Send(Leaving(2, v1::END_REASON_RESIGNED, v1::SENDER_SEAT), 50'400));
  EXPECT_EQ(seen(), R"({"by":"seat","last":[2,400,"seat"],"why":"resigned"})");
  ASSERT_OK(match.table.Send(TimerRequest(fold.clock().timers().front()), 51'020));
  EXPECT_EQ(seen(), R"({"by":"server","last":[3,1020,"server"],"why":"turn"})");
  const Fold restored = Must(Fold::Restore(fold.terms(), fold.Snapshot()));
  EXPECT_EQ(ToJson(*Must(restored.game().View(Viewer::Spectator()))), seen());

  ASSERT_OK(match.table.Send(Leaving(0, v1::END_REASON_ABANDONED, v1::SENDER_REFEREE), 51'030));
  EXPECT_EQ(seen(), R"({"by":"referee","last":[4,1030,"referee"],"why":"abandoned"})");
  const Outcome outcome = fold.outcome().value();
  EXPECT_THAT(outcome.ranks, ElementsAre(2, 3, 4, 1));
  EXPECT_THAT(outcome.scores, ElementsAre(0.5, 1, 2, 1.5));
  EXPECT_THAT(outcome.winners, ElementsAre(3));
  EXPECT_OK(CheckScript(*match.rules, {.matches = 3, .max_turns = 8}));
}

TEST(Api, ShowsTheTimeWithoutPuttingItInTheDigest) {
  const auto play = [](int64_t second_ms) {
    Scripted match(ScriptWith("", "view = function(_, _, ctx) return { now = ctx.now } end"));
    EXPECT_OK(match.table.Send(Passing(0), 0));
    EXPECT_OK(match.table.Send(Passing(0), second_ms));
    EXPECT_EQ(match.State(Viewer::Spectator()), fmt::format(R"({{"now":{}}})", second_ms));
    return match.table.fold().digest();
  };
  EXPECT_EQ(play(10), play(20));
}

TEST(Api, AMisuseIsAFaultAtItsLineThatChangesNothing) {
  for (const auto& [misuse, cause] : std::vector<std::pair<std::string, std::string>>{
           {"pcall(ctx.set_timer, 'a', 0)", "a timer runs for 1 to"},
           {"ctx.set_timer('a', 1.5)", "a timer's milliseconds must be an integer"},
           {"ctx.set_timer('a', 1, { 2 })", "visible_to"},
           {"for i = 1, 257 do ctx.set_timer('t' .. i, 1) end", "a match may have at most 256"},
           {"ctx.eliminate(2)", "ctx.eliminate: there is no seat 2"},
           {"ctx.retract(1)", "turn 1 cannot retract turn 1"},
           {"ctx.emit { kind = 'a', seat = 2 }", "seat: there is no seat 2"},
           {"ctx.emit { kind = 'a', value = 1 / 0 }", "value must be a finite number"},
           {"ctx.finish { ranks = { 1 } }", "ranks: expected one for each of 2 seats, found 1"},
           {"ctx.finish { ranks = { 1, 3 } }", "ranks: 3 is not from 1 to 2"},
           {"ctx.finish { scores = { nil, 3 } }", "a score must be a finite number"},
       }) {
    Scripted match(ScriptWith("state.n = 1 ctx.eliminate(1) if action.bad then\n" + misuse + " end",
                              "on_timer = function() end"));
    const std::string before = match.table.fold().Snapshot();
    EXPECT_REFUSED(match.table.Act(0, R"({"bad":true})"), SCRIPT_FAULT, "line 2: " + cause);
    EXPECT_EQ(match.table.fold().Snapshot(), before);
    EXPECT_OK(match.table.Act(0, "{}"));
  }
  EXPECT_REFUSED(ApplyOnce("ctx.set_timer('a', 1)"), SCRIPT_FAULT, "needs an `on_timer`");
}

TEST(Api, EffectsHaveASeatATextAndFractions) {
  Scripted match(ScriptWith(R"(
      if ctx.turn > 1 then return ctx.retract(1) end
      ctx.emit { kind = 'heat', seat = 1, text = 'It glows.', value = 2.25, details = { by = 0.1 } }
      ctx.emit { kind = 'big', value = math.maxinteger })"));
  ASSERT_OK(match.table.Act(0, "{}"));
  const std::vector<Effect> effects = match.table.Effects();
  EXPECT_EQ(effects.at(0).ToString(), "heat  ->  2.25 by=0.1");
  EXPECT_EQ(effects.at(0).seat, 1);
  EXPECT_EQ(effects.at(0).text, "It glows.");
  EXPECT_EQ(effects.at(1).value, INT64_MAX);
  ASSERT_OK(match.table.Act(0, "{}"));
  EXPECT_EQ(match.table.Effects().at(0).retracts, 1);
}

TEST(Api, WinnersThatAreGivenStandBesideRanks) {
  Scripted match(ScriptWith("ctx.finish { ranks = { 1, 1 }, winners = {} }"));
  ASSERT_OK(match.table.Act(0, "{}"));
  EXPECT_THAT(match.table.fold().outcome().value().winners, testing::IsEmpty());
}

// `value` is stored in one turn, and must satisfy `check` in the next. Returns the auditor's view.
std::string Stored(const std::string& value, const std::string& check,
                   const std::string& action = "{}") {
  Scripted match(ScriptWith(
      fmt::format("local t = state.t if t then assert({}) else state.t = {} end", check, value),
      "view = function(state) return state end"));
  EXPECT_OK(match.table.Act(0, action)) << value;
  EXPECT_OK(match.table.Act(0, "{}")) << value;
  EXPECT_EQ(*ParseJson(match.State(Viewer::Spectator())), *ParseJson(match.State())) << value;
  return match.State();
}

TEST(Values, FractionsReadBackExactly) {
  Stored("{ 0.1 + 0.2, 1 / 3, 5e-324, 1.7976931348623157e308, 2^63, -1e30, 4 / 2 }",
         "t[1] == 0.1 + 0.2 and t[2] == 1 / 3 and t[3] == 5e-324 and "
         "t[4] == 1.7976931348623157e308 and t[5] == 2^63 and t[6] == -1e30 and "
         "math.type(t[7]) == 'integer'");
  EXPECT_EQ(Stored("{ 1.5, 0.1 }", "true"), R"({"t":[1.5,0.1]})");
}

TEST(Values, IntegerKeysAndHolesComeBackAsTheyWere) {
  EXPECT_EQ(Stored("{ 1, nil, 3 }", "t[1] == 1 and t[2] == nil and t[3] == 3 and not t['1']"),
            R"({"t":{"1":1,"3":3}})");
  EXPECT_EQ(Stored("{ [-1] = 1, [0] = { [10] = 2 }, x = 3 }", "t[-1] + t[0][10] + t.x == 6"),
            R"({"t":{"-1":1,"0":{"10":2},"x":3}})");
  EXPECT_EQ(Stored("{ 'a', ['1'] = 'b', ['[1]'] = 'c' }", "t[1] .. t['1'] .. t['[1]'] == 'abc'"),
            R"({"t":{"1":"b","[1]":"c","[[1]]":"a"}})");
}

TEST(Values, NoTextOfAPlayersPassesForAnIntegerKey) {
  const std::string action = R"({"#":4,"##1":3,"#1":2,"1":1})";
  EXPECT_EQ(Stored("action", "not t[1] and t['1'] == 1 and t['#1'] == 2 and t['##1'] == 3", action),
            R"({"t":)" + action + "}");
}

TEST(Values, AnActionHasFractionsOnlyIfTheScriptAsks) {
  const std::string body = "state.x = action.x";
  const std::string legal = "legal_actions = function() return { { x = 0.5 } } end,";
  Scripted plain(ScriptWith(body, legal));
  EXPECT_REFUSED(plain.table.Act(0, R"({"x":1.5})"), INVALID_REQUEST, "action.x: expected a whole");
  EXPECT_REFUSED(plain.table.fold().LegalActions(0), SCRIPT_FAULT, "`fractional_actions`");

  Scripted asks(ScriptWith(body, legal + "fractional_actions = true"));
  ASSERT_OK(asks.table.Act(0, R"({"x":1.5})"));
  EXPECT_EQ(asks.State(), R"({"x":1.5})");
  EXPECT_OK(asks.table.fold().LegalActions(0));
  EXPECT_REFUSED(asks.table.Act(0, R"({"x":[null]})"), INVALID_REQUEST, "cannot hold null");
}

TEST(Values, SetupsAndProfilesAreAnyJson) {
  const Scripted match(
      R"(return { name = 'any', apply = type,
           profile = { rate = 1, tiers = { { cost = { [2] = 5 } } }, by_name = { ['7'] = 1 } },
           init = function(setup, ctx)
             local p = ctx.profile
             return { all = { setup.list[3], p.rate, p.tiers[1].cost[2], p.tiers[2].cost[9], p.by_name['7'] } }
           end })",
      {.setup = R"({"list":[1,null,0.25]})",
       .profile = R"({"rate":0.5,"tiers":[{"cost":{"2":6}},{"cost":{"9":7}}]})"});
  EXPECT_EQ(match.State(), R"({"all":[0.25,0.5,6,7,1]})");
}

TEST(Api, TheScriptDescribesItsActionsAndItsCatalogue) {
  const Scripted match(ScriptWith("", R"(profile = { heat = 1.5 },
      describe = function(action, seat) return seat .. ' plays\n' .. action.card end,
      catalogue = function(profile) return { { id = 'coal', description = 'x' .. profile.heat } } end)"));
  const Game& game = match.table.fold().game();
  EXPECT_EQ(game.Describe(1, R"({"card":"ace"})"), "1 plays\\nace");
  EXPECT_EQ(game.Describe(1, R"({"pass":true})"), R"({"pass":true})");
  const auto entries = match.rules->Catalogue(match.table.fold().profile(), 1);
  ASSERT_EQ(entries.size(), 1);
  EXPECT_EQ(entries[0].name() + " " + entries[0].description(), "coal x1.5");
}

TEST(Api, BotsPlayByTheScriptsOwn) {
  const auto choose = [](const std::string& body) -> absl::StatusOr<std::string> {
    const Scripted match(ScriptWith("", fmt::format(R"(profile = {{ best = 30 }},
        view = function() return {{ more = 7 }} end,
        legal_actions = function() local all = {{}} for n = 1, 50 do all[n] = {{ n = n }} end return all end,
        bot = function(view, legal, ctx) {} end)",
                                                    body)));
    Playout bots(match.table.fold(), {});
    const std::optional<v1::NewEvent> action = bots.Next(match.table.fold());
    RETURN_IF_ERROR(bots.status());
    EXPECT_FALSE(match.table.fold().drew());
    return Must(match.table.fold().Resolve(action.value())).body;
  };
  EXPECT_EQ(Must(choose("return legal[ctx.profile.best + view.more + ctx.seat + math.random(1)]")),
            R"({"n":38})");
  EXPECT_EQ(Must(choose("return legal[ctx.seats + ctx.turn + ctx.now]")), R"({"n":2})");
  EXPECT_REFUSED(choose("return { n = 51 }"), SCRIPT_FAULT, "must return one of `legal`");
}

TEST(Api, WhatIsPrintedGoesToTheObserverAndNeverIntoAnError) {
  std::vector<std::string> printed;
  const auto rules = Must(LoadScript(
      "print('loads') " + ScriptWith("for i = 1, action.n do print('ace', i, {}) end error('no')"),
      kLuaSandbox, Pass::kAdmission,
      [&](const ScriptReport& report) { printed.emplace_back(report.printed); }));
  Table table = Must(Table::Start(*rules, Table::Options{}));
  EXPECT_EQ(MessageOf(table.Act(0, R"({"n":2})")), "the script failed in apply at line 1: no");
  EXPECT_THAT(printed, ElementsAre("loads\n", "ace 1 table\nace 2 table\n"));

  EXPECT_REFUSED(table.Act(0, R"({"n":5000})"), SCRIPT_FAULT, "no");
  EXPECT_LE(printed.back().size(), 8192);
  EXPECT_TRUE(printed.back().starts_with("...\nace ") && printed.back().ends_with("5000 table\n"));
}

TEST(Api, RestoringASnapshotRunsNoneOfTheScript) {
  int calls = 0;
  const auto rules = Must(LoadScript(
      "return { name = 'a', init = function() print() return { n = 1 } end, apply = print }",
      kLuaSandbox, Pass::kAdmission, [&calls](const ScriptReport&) { ++calls; }));
  const Table table = Must(Table::Start(*rules, Table::Options{}));
  const Fold& fold = table.fold();
  EXPECT_EQ(Must(Fold::Restore(fold.terms(), fold.Snapshot())).digest(), fold.digest());
  EXPECT_EQ(calls, 1);
}

TEST(Api, AScriptMayKeepItsOwnDataUnderANewHooksName) {
  EXPECT_OK(LoadScript(ScriptWith("", "catalogue = { 'ace' }, bot = 'easy'")));
}

absl::Status CheckWith(const std::string& fields, const ConformanceOptions& options = {}) {
  const std::string legal = "legal_actions = function() return { {} } end, ";
  return CheckScript(*Must(LoadScript(ScriptWith("ctx.finish()", legal + fields))), options);
}

TEST(Check, FindsAFaultInEveryHook) {
  EXPECT_OK(CheckWith(""));
  for (const std::string hook : {"on_leave", "describe", "catalogue", "bot", "view_action"}) {
    EXPECT_REFUSED(CheckWith(hook + " = function() error('no') end"), SCRIPT_FAULT, "in " + hook);
  }
  const auto timed = Must(LoadScript(R"(return { name = 'a', apply = function() end,
      init = function(_, ctx) ctx.set_timer('a', 9) return {} end,
      legal_actions = function() return { {} } end, on_timer = function() error('no') end })"));
  EXPECT_REFUSED(CheckScript(*timed), SCRIPT_FAULT, "in on_timer");
}

TEST(Check, TriesEveryNumberOfSeatsThatTheScriptTakes) {
  const std::string fields = R"(seats = { min = 2, max = 12 },
      view = function(_, _, ctx) assert(ctx.seats ~= 11) end)";
  EXPECT_REFUSED(CheckWith(fields, {.matches = 1}), SCRIPT_FAULT, "with 11 seats: ");
  EXPECT_OK(CheckWith(fields, {.seats = 4}));

  const auto in_pairs = Must(LoadScript(R"(return { name = 'a', seats = { min = 1, max = 4 },
      init = function(_, ctx) return ctx.seats % 2 == 0 and {} or ctx.reject('odd') end,
      apply = function(_, _, _, ctx) ctx.finish() end,
      legal_actions = function() return { {} } end })"));
  EXPECT_OK(CheckScript(*in_pairs));
}

TEST(Check, NamesAMisspeltFieldButNotAHelper) {
  EXPECT_REFUSED(CheckWith("veiw = type"), SCRIPT_FAULT, "`veiw`: did you mean `view`?");
  EXPECT_REFUSED(CheckWith("onTimer = type"), SCRIPT_FAULT, "`on_timer`");
  EXPECT_REFUSED(CheckWith("catalog = type"), SCRIPT_FAULT, "`catalogue`");
  EXPECT_REFUSED(CheckWith("profil = {}"), SCRIPT_FAULT, "`profile`");
  EXPECT_OK(CheckWith("pot = type, total = function(rules) return rules.pot(1) end"));
  EXPECT_OK(CheckWith("author = 'a', views = 3"));
}

}  // namespace
}  // namespace scoresheet::test
