#include <set>
#include <span>

#include "engine/core/playout.h"
#include "tests/engine/script/scripted.h"

namespace scoresheet::test {
namespace {

using Rules = std::shared_ptr<const Ruleset>;

Rules LuaExample(const std::string& game) {
  return Must(LoadScript(ReadFile(SourcePath("examples/lua/" + game + ".lua"))));
}

Rules BuiltExample(const std::string& file, uint32_t sandbox) {
  return Must(LoadScript(ReadFile(BuildPath("examples/" + file)), sandbox));
}

// All that shows of one match by bots. The seat of its number resigns at the turn of its number.
std::string Transcript(const Ruleset& rules, uint32_t number, std::span<const Viewer> viewers) {
  const std::string seed = std::to_string(number);
  Table table = Must(Table::Start(rules, {.seed = seed}));
  const Fold& fold = table.fold();
  Playout bots(fold, Sha256({seed}),
               number % 2 == 0 ? Playout::Style::kRandom : Playout::Style::kSensible);
  std::string text;
  while (true) {
    for (const Viewer viewer : viewers) text += ToJson(*Must(fold.game().View(viewer))) + "\n";
    for (const Effect& effect : table.Effects()) text += effect.ToString() + effect.text + "\n";
    std::optional<v1::NewEvent> next = bots.Next(fold);
    if (!next) break;
    if (fold.turn() == number) {
      next->mutable_end()->set_reason(v1::END_REASON_RESIGNED);
    } else if (fold.turn() + 20 == number && !fold.clock().timers().empty()) {
      next = TimerRequest(fold.clock().timers().front());
    }
    EXPECT_OK(table.Send(*next));
    const Event& event = table.log().back();
    if (event.kind == EventKind::kAction) text += fold.game().Describe(event.seat, event.body);
  }
  const Outcome outcome = fold.outcome().value();
  return text + Encode(outcome.winners, outcome.ranks, outcome.scores, outcome.detail);
}

TEST(Languages, PlayAThousandMatchesOfNimAlike) {
  const Rules lua = LuaExample("nim");
  const Rules typescript = BuiltExample("nim.js", kJavaScriptSandbox);
  const Rules c = BuiltExample("nim.wasm", kWasmSandbox);
  const std::array viewers = {Viewer::Auditor(), Viewer::Spectator()};
  std::set<std::string> different;
  for (uint32_t match = 0; match < 1'000; ++match) {
    const std::string expected = Transcript(*lua, match, viewers);
    ASSERT_EQ(Transcript(*typescript, match, viewers), expected) << match;
    ASSERT_EQ(Transcript(*c, match, viewers), expected) << match;
    different.insert(expected);
  }
  EXPECT_GT(different.size(), 500);
}

// Lua keys its players from 0, so only the views are written alike.
TEST(Languages, PlayPlunderAlikeWithItsTimersLeaversUndoAndBot) {
  const Rules lua = LuaExample("plunder");
  const Rules typescript = BuiltExample("plunder.js", kJavaScriptSandbox);
  const std::array viewers = {Viewer::InSeat(1), Viewer::Spectator()};
  for (uint32_t match = 0; match < 100; ++match) {
    ASSERT_EQ(Transcript(*typescript, match, viewers), Transcript(*lua, match, viewers)) << match;
  }
  const auto catalogue = [](const Ruleset& rules) {
    std::string text;
    for (const auto& entry : rules.Catalogue(*rules.info().default_profile, 1))
      text += ToJson(entry);
    return text;
  };
  EXPECT_EQ(catalogue(*typescript), catalogue(*lua));
}

TEST(Languages, TheExamplesPassTheCheck) {
  EXPECT_OK(CheckScript(*BuiltExample("nim.wasm", kWasmSandbox)));
  EXPECT_OK(CheckScript(*BuiltExample("nim.js", kJavaScriptSandbox)));
  EXPECT_OK(CheckScript(*BuiltExample("plunder.js", kJavaScriptSandbox), {.matches = 1}));
}

TEST(Languages, AVersionNamesItsSandbox) {
  EXPECT_THAT(BuiltExample("nim.wasm", kWasmSandbox)->info().version, testing::EndsWith("-3"));
  EXPECT_THAT(BuiltExample("nim.js", kJavaScriptSandbox)->info().version, testing::EndsWith("-4"));
}

}  // namespace
}  // namespace scoresheet::test
