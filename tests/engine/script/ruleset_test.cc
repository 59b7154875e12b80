#include <thread>
#include <vector>

#include "tests/engine/script/scripted.h"

namespace scoresheet::test {
namespace {

// Each seat adds to a secret total, in turn.
constexpr char kTotals[] = R"(return {
  name = "totals",
  seats = { min = 2, max = 3 },
  profile = { goal = 40, die = { sides = 6, bonus = 0 } },
  validate = function(profile)
    if profile.goal < 1 then return { goal = "must be positive" } end
  end,
  init = function(setup, ctx)
    if setup.bad then ctx.reject("that is bad") end
    local totals = {}
    for i = 1, ctx.seats do totals[i] = 0 end
    return { totals = totals, to_move = 0 }
  end,
  apply = function(state, seat, action, ctx)
    local gain = action.add + ctx.random("die", ctx.profile.die.sides) + ctx.profile.die.bonus
    state.totals[seat + 1] = state.totals[seat + 1] + gain
    ctx.emit { kind = "gain", value = gain, details = { b = true, a = "x" }, visible_to = { seat } }
    if state.totals[seat + 1] >= ctx.profile.goal then ctx.finish { winners = { seat } } end
    if seat ~= state.to_move then pcall(ctx.reject, "not your\nturn") end
    state.to_move = (seat + 1) % ctx.seats
  end,
  view = function(state, seat) return { mine = seat and state.totals[seat + 1] } end,
  view_action = function(action, _, viewer) return viewer and { big = action.add > 1 } end,
  legal_actions = function(state, seat)
    return seat == state.to_move and { { add = 1 }, { add = 2 } } or {}
  end,
})";

const Table::Options kNoLuck{.profile = R"({"die":{"sides":1}})"};

TEST(Script, PassesTheCheckWithSwaps) {
  EXPECT_OK(CheckScript(*Must(LoadScript(kTotals)), {.swaps = {R"({"die":{"bonus":1}})"}}));
}

TEST(Script, IsVersionedByTheHashOfItsBytes) {
  const std::string source = "\xEF\xBB\xBF-- a\r\nreturn{name='a',init=type,apply=type}\r\n";
  // From sha256sum.
  const std::string hash = "a55e692d84f652fb8c727a5991fd18ecdcc05fabbeedf6547b73023720c95435";
  EXPECT_EQ(Must(LoadScript(source))->info().version, hash + "-2");
  EXPECT_EQ(Must(LoadScript(source, 1))->info().version, hash);
  EXPECT_REFUSED(LoadScript(source, 5), UNKNOWN_GAME, "sandbox 5");

  EXPECT_EQ(ScriptVersion::Parse(hash).value().sandbox, 1);
  EXPECT_EQ(ScriptVersion::Parse(hash + "-2").value().sandbox, 2);
  for (const char* suffix : {"-", "-1", "-02", "-5", "0"}) {
    EXPECT_FALSE(ScriptVersion::Parse(hash + suffix)) << suffix;
  }
}

TEST(Script, ThatDoesNotLoadSaysWhy) {
  EXPECT_REFUSED(LoadScript("\r\n\r\n# no"), SCRIPT_FAULT, "line 3: unexpected symbol near '#'");
  EXPECT_REFUSED(LoadScript(""), SCRIPT_FAULT, "must return a table");
  EXPECT_REFUSED(LoadScript("while true do end"), SCRIPT_FAULT, "line 1: it ran past its budget");
  EXPECT_REFUSED(LoadScript("return { name = 'A' }"), SCRIPT_FAULT, "needs a `name`");
  EXPECT_REFUSED(LoadScript("return { name = 'a', init = type }"), SCRIPT_FAULT, "`apply`");
  EXPECT_REFUSED(LoadScript(ScriptWith("", "seats = 65")), SCRIPT_FAULT, "`seats`");
  EXPECT_REFUSED(LoadScript(ScriptWith("", "view = 1")), SCRIPT_FAULT, "must be a function");
}

TEST(Script, AFaultNamesItsLineAndFailsOnlyThatCall) {
  Scripted match(kTotals, kNoLuck);
  EXPECT_REFUSED(match.table.Act(0, "{}"), SCRIPT_FAULT, "in apply at line 15: attempt to perform");
  EXPECT_OK(match.table.Act(0, R"({"add":1})"));
  EXPECT_REFUSED(ApplyOnce("\n\nerror({})"), SCRIPT_FAULT, "line 3: it raised an error");
  EXPECT_REFUSED(ApplyOnce("return {}"), SCRIPT_FAULT, "must change `state` in place");

  Scripted blind(ScriptWith("", "view = function(_, _, ctx) ctx.random('a', 2) end"));
  EXPECT_REFUSED(blind.table.fold().game().View(Viewer::InSeat(0)), SCRIPT_FAULT,
                 "in view at line 2: only init, apply, on_timer and on_leave may call ctx.random");
}

TEST(Script, ARejectionUndoesStateDiceAndResultEvenInsidePcall) {
  Scripted match(kTotals);
  const std::string before = match.table.fold().Snapshot();
  EXPECT_REFUSED(match.table.Act(1, R"({"add":99})"), ILLEGAL_EVENT, "not your\\nturn");
  EXPECT_EQ(match.table.fold().Snapshot(), before);
  EXPECT_OK(match.table.Act(0, R"({"add":1})"));
  EXPECT_FALSE(match.table.fold().finished());
  EXPECT_OK(match.table.Act(1, R"({"add":99})"));
  EXPECT_THAT(match.table.fold().outcome().value().winners, testing::ElementsAre(1));
}

TEST(Script, ShowsEachViewerWhatItChoosesTo) {
  Scripted match(kTotals, kNoLuck);
  ASSERT_OK(match.table.Act(0, R"({ "add": 2.0 })"));
  EXPECT_EQ(match.State(), R"({"to_move":1,"totals":[3,0]})");
  EXPECT_EQ(match.State(Viewer::InSeat(0)), R"({"mine":3})");
  EXPECT_EQ(match.State(Viewer::Spectator()), "{}");

  const auto seen = [&](Viewer viewer) {
    return Must(match.rules->ViewAction(0, match.table.log().back().body, viewer));
  };
  EXPECT_EQ(ToJson(*seen(Viewer::InSeat(0))), R"({"add":2})");
  EXPECT_EQ(ToJson(*seen(Viewer::InSeat(1))), R"({"big":true})");
  EXPECT_EQ(seen(Viewer::Spectator()), nullptr);

  const Effect effect = match.table.Effects().at(0);
  EXPECT_EQ(effect.ToString(), "gain  ->  3 a=x b=true");
  EXPECT_TRUE(effect.audience.Includes(Viewer::InSeat(0)));
  EXPECT_FALSE(effect.audience.Includes(Viewer::InSeat(1)));
}

TEST(Script, KeepsEverythingSecretByDefault) {
  Scripted match(ScriptWith("state.card = 7 ctx.emit { kind = 'drew' }"));
  ASSERT_OK(match.table.Act(0, "{}"));
  EXPECT_EQ(match.State(Viewer::InSeat(0)), "{}");
  EXPECT_EQ(Must(match.rules->ViewAction(0, "{}", Viewer::InSeat(1))), nullptr);
  EXPECT_FALSE(match.table.Effects().at(0).audience.Includes(Viewer::InSeat(0)));
}

TEST(Script, PlaysOnUnderASwappedProfile) {
  Scripted match(kTotals, kNoLuck);
  ASSERT_OK(match.table.Swap(R"({"die":{"sides":1,"bonus":10}})"));
  ASSERT_OK(match.table.Act(0, R"({"add":1})"));
  ASSERT_OK(match.table.Act(1, R"({"add":1})"));
  EXPECT_EQ(match.State(), R"({"to_move":0,"totals":[2,12]})");
}

TEST(Script, RefusesBadInputByItsPath) {
  Scripted match(kTotals);
  EXPECT_REFUSED(match.table.Act(0, R"({"add":[1.5]})"), INVALID_REQUEST, "action.add[0]: ");
  EXPECT_REFUSED(match.table.Swap(R"({"gaol":1})"), INVALID_PROFILE, "gaol: the script's profile");
  EXPECT_REFUSED(match.table.Swap(R"({"die":{"sides":"6"}})"), INVALID_PROFILE,
                 "die.sides: expected a number, found a string");
  EXPECT_REFUSED(match.table.Swap(R"({"goal":0})"), INVALID_PROFILE, "goal: must be positive");
  EXPECT_REFUSED(Table::Start(*match.rules, Table::Options{.setup = R"({"bad":true})"}),
                 INVALID_REQUEST, "setup: that is bad");
}

TEST(Script, StoresTextAndNumbersUnchanged) {
  const std::string json = R"({"a":[[],-9223372036854775808,false],"s":"é\"\\\n\u0000"})";
  Scripted match(ScriptWith("state.a, state.s = action.a, action.s"));
  ASSERT_OK(match.table.Act(0, json));
  EXPECT_EQ(match.State(), json);
}

TEST(Script, ServesSeveralThreadsAlike) {
  const auto rules = Must(LoadScript(kTotals));
  const auto play = [&] {
    Table table = Must(Table::Start(*rules, Table::Options{.profile = R"({"goal":9999})"}));
    for (Seat turn = 0; turn < 300; ++turn) EXPECT_OK(table.Act(turn % 2, R"({"add":1})"));
    return table.fold().digest();
  };
  const uint64_t alone = play();
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) thread = std::jthread([&] { EXPECT_EQ(play(), alone); });
}

TEST(Check, NamesStateKeptOutsideState) {
  const auto check = [](const std::string& body) {
    return CheckScript(
        *Must(LoadScript(
            ScriptWith(body, "profile = { n = 1 }, legal_actions = function() return { {} } end"))),
        {.matches = 1, .max_turns = 3});
  };
  EXPECT_OK(check("state.n = ctx.profile.n + #kept"));
  EXPECT_REFUSED(check("turns = 1"), SCRIPT_FAULT, "changed the global turns");
  EXPECT_REFUSED(check("kept = {}"), SCRIPT_FAULT, "changed the local kept,");
  EXPECT_REFUSED(check("kept[3] = 1"), SCRIPT_FAULT, "changed the local kept[3]");
  EXPECT_REFUSED(check("math.pi = nil"), SCRIPT_FAULT, "changed the global math.pi");
  EXPECT_REFUSED(check("ctx.profile.n = 2"), SCRIPT_FAULT, "changed ctx.profile");
  EXPECT_REFUSED(CheckScript(*Must(LoadScript(ScriptWith("")))), INVALID_REQUEST, "legal_actions");
}

}  // namespace
}  // namespace scoresheet::test
