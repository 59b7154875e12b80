#include "engine/core/status.h"
#include "engine/games/builtin.h"
#include "services/matches/open_seeds.h"
#include "tests/services/harness/service.h"

namespace scoresheet::test {
namespace {

// Chess that declares its actions public, and yet hides the move e4 from the others.
class BlindChess final : public Ruleset {
 public:
  BlindChess() { info_.perfect_information = false; }

  const RulesetInfo& info() const override { return info_; }
  std::vector<v1::Problem> Validate(const Message& profile, const Message& setup) const override {
    return chess_.Validate(profile, setup);
  }
  absl::StatusOr<std::unique_ptr<Game>> Start(const Message& setup, const Message& profile,
                                              uint32_t seats, Context& context) const override {
    return chess_.Start(setup, profile, seats, context);
  }
  absl::StatusOr<MessagePtr> Unpack(std::string_view action) const override {
    return chess_.Unpack(action);
  }
  absl::StatusOr<MessagePtr> ViewAction(Seat seat, std::string_view action,
                                        Viewer viewer) const override {
    ASSIGN_OR_RETURN(MessagePtr whole, Unpack(action));
    const bool hidden = whole->ShortDebugString().find("e2e4") != std::string::npos;
    return hidden && !viewer.Knows(seat) ? nullptr : std::move(whole);
  }

 private:
  const Registry games_ = BuiltinGames();
  const Ruleset& chess_ = *Must(games_.Find("chess", ""));
  RulesetInfo info_ = chess_.info();
};

absl::Status StateWithNoViewer(Service& service, const std::string& match) {
  v1::GetStateRequest request;
  request.set_match(match);
  return service.Call(request).status();
}

TEST(UnnamedViewer, IsRefusedForASecretLongPastInCompiledRules) {
  Registry games;
  games.Add(std::make_shared<BlindChess>());
  Service service(games);
  for (const char* first : {"d4", "e4"}) {
    Must(service.Create(fmt::format(R"({{"match":"{}","game":"chess"}})", first)));
    std::vector<v1::NewEvent> moves;
    for (const char* move : {first, "a6", "a3", "b6", "b3", "c6", "c3", "g6", "g3", "h6"}) {
      const auto ply = static_cast<uint32_t>(moves.size());
      moves.push_back(Move(ply % 2, ply / 2 + 1, move));
    }
    Must(service.Append(first, moves));
  }
  EXPECT_OK(StateWithNoViewer(service, "d4"));
  EXPECT_REFUSED(StateWithNoViewer(service, "e4"), INVALID_REQUEST, "viewer");
}

TEST(UnnamedViewer, IsRefusedForASeedThatTheFirstReleaseLeftInPlay) {
  Service service;
  const char* const resignation = R"({"number":1,"end":{"reason":"END_REASON_RESIGNED"}})";
  Must(service.Create(R"({"match":"done","game":"runes","seed":"daily"})"));
  Must(service.Create(R"({"match":"open","game":"runes","seed":"daily"})"));
  Must(service.Send("done", resignation));
  const auto rows = [&] {
    return Must(service.store().Scan(Table::kSecrets, "open-seed", "p", 9));
  };
  for (const Row& row : rows()) {
    ASSERT_OK(service.store().CommitAndWait({.writes = {{row.table, row.key}}}));
  }
  EXPECT_OK(StateWithNoViewer(service, "done"));

  service.Restart();
  EXPECT_REFUSED(StateWithNoViewer(service, "done"), INVALID_REQUEST, "still in play");
  Must(service.Send("open", resignation));
  EXPECT_OK(StateWithNoViewer(service, "done"));
  ASSERT_OK(service.store().CommitAndWait({}));  // The lookup's own write goes first.
  EXPECT_EQ(rows().size(), 1);                   // Only the mark that they were listed.
}

TEST(OpenSeeds, AreScannedOnlyWhenTheMatchLastFoundHasEnded) {
  Service service;
  Store& store = service.store();
  for (const char* id : {"b", "c", "d"}) {
    Must(service.Create(fmt::format(R"({{"match":"{}","game":"runes","seed":"daily"}})", id)));
  }
  const std::string key = SeedKey(Must(MatchRecord::Parse(Must(store.GetMatch("b")))));
  const auto end_and_look = [&](const char* id) {
    Must(service.Send(id, R"({"number":1,"end":{"reason":"END_REASON_RESIGNED"}})"));
    std::string open = Must(FindOpenMatchWithSeed(store, key));
    EXPECT_OK(store.CommitAndWait({}));
    return open;
  };
  EXPECT_EQ(end_and_look("d"), "b");

  // Only a scan would come upon this row.
  Must(service.Create(R"({"match":"a","game":"runes"})"));
  ASSERT_OK(store.CommitAndWait({.writes = {{Table::kSecrets, "open-seed/" + key + "a", ""}}}));
  EXPECT_EQ(end_and_look("c"), "b");
  EXPECT_EQ(end_and_look("b"), "a");
  EXPECT_EQ(end_and_look("a"), "");
}

}  // namespace
}  // namespace scoresheet::test
