#include "engine/games/log_only/log_only.h"

#include "engine/core/conformance.h"
#include "tests/support/table.h"
#include "tests/support/testing.h"

namespace scoresheet::log_only {
namespace {

test::Table TwoSeats() {
  v1::MatchSpec spec;
  spec.set_seats(2);
  return test::Must(test::Table::Start(Rules(), spec));
}

TEST(LogOnly, Conforms) {
  EXPECT_OK(CheckConformance(
      Rules(), {.setup = R"({"map":"cave"})",
                .swaps = {R"({"patch":2})"},
                .actions = {"{}", R"({"data":[1.5,null,"é"],"visible_to":"all"})",
                            R"({"effects":[{"kind":"heal","value":-3,"details":{"crit":true}}]})"},
                .matches = 1,
                .max_turns = 20}));
}

TEST(LogOnly, TheDigestDependsOnEveryActionAndItsSeat) {
  const auto digest_after = [](Seat first_seat, std::string_view first_action) {
    test::Table table = TwoSeats();
    EXPECT_OK(table.Act(first_seat, first_action));
    EXPECT_OK(table.Act(1 - first_seat, first_action));
    EXPECT_OK(table.Act(0, "{}"));
    return table.fold().digest();
  };
  EXPECT_EQ(digest_after(0, R"({"data":1})"), digest_after(0, R"({ "data": 1.0 })"));
  EXPECT_NE(digest_after(0, R"({"data":1})"), digest_after(0, R"({"data":2})"));
  EXPECT_NE(digest_after(0, R"({"data":1})"), digest_after(1, R"({"data":1})"));
}

TEST(LogOnly, ABadEnvelopeIsRefusedByItsField) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"move":"e4"})", "unknown field \"move\"; it has data"},
      {R"({"visible_to":"everyone"})", "action.visible_to: expected \"all\""},
      {R"({"visible_to":[0,2]})", "action.visible_to[1]: expected a whole number from 0 to 1"},
      {R"({"effects":{}})", "action.effects: expected a list"},
      {R"({"effects":[{"kind":"a"},7]})", "action.effects[1]: expected an object"},
      {R"({"effects":[{"value":1}]})", "action.effects[0].kind: a name is required"},
      {R"({"effects":[{"kind":"swap_applied"}]})", "only the server emits"},
      {R"({"effects":[{"kind":"a","source":3}]})", "source: expected a string"},
      {R"({"effects":[{"kind":"a","value":"1"}]})", "value: expected a number"},
      {R"({"effects":[{"kind":"a","value":18446744073709551615}]})", "value: expected a number"},
      {R"({"effects":[{"kind":"a","details":{"d":[]}}]})", "details[\"d\"]: expected a string"},
      {R"({"effects":[{"kind":"gained"}]})", "details.seat: expected a whole number from 0 to 1"},
  };
  test::Table table = TwoSeats();
  for (const auto& [action, cause] : cases) {
    EXPECT_REFUSED(table.Act(0, action), INVALID_REQUEST, cause);
  }
  EXPECT_EQ(table.fold().turn(), 0);
}

}  // namespace
}  // namespace scoresheet::log_only
