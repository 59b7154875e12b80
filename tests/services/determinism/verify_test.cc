// Each test copies a sound match into a second store, with one fault planted on the way.

#include "engine/core/fold.h"
#include "engine/games/builtin.h"
#include "services/matches/playback.h"
#include "tests/services/harness/service.h"

namespace scoresheet::test {
namespace {

class Verifying : public testing::Test {
 protected:
  Verifying() {
    v1::ImportedMatch match = KnightDance("m", 600);
    match.mutable_spec()->add_players("ann");
    *match.mutable_result() = FromJson<v1::Ending>(R"({"reason":"declared","winners":[0]})");
    Must(sound.Import(match));
    stored = Must(sound.store().GetMatch("m"));
    for (const Block& block : Must(sound.store().ReadBlocks("m", 0, 100))) {
      events.insert(events.end(), block.events.begin(), block.events.end());
      chains.push_back(block.chain);
    }
    rows = Must(sound.store().Scan(Table::kSnapshots, "", "", 100));
    rows.push_back({Table::kIdentities, "m", Must(sound.store().Get(Table::kIdentities, "m"))});
  }

  v1::VerifyResponse VerifyCopy() {
    MatchWrite write{.id = "m", .header = stored.header, .summary = stored.summary};
    uint32_t sequence = 0;
    uint32_t turn = 0;
    for (Event event : events) {
      event.sequence = ++sequence;
      event.turn = turn += event.kind == EventKind::kAction ? 1 : 0;
      if (BlockOf(sequence) == write.blocks.size()) {
        write.blocks.push_back({.chain = chains[BlockOf(sequence)]});
      }
      write.blocks.back().events.push_back(event);
    }
    EXPECT_OK(copy.store().CommitAndWait({.match = write, .writes = rows}));
    return copy.VerifyAll();
  }

  static void ExpectFault(const v1::VerifyResponse& result, uint32_t turn, uint32_t last_turn,
                          const std::string& reason) {
    EXPECT_FALSE(result.passed());
    EXPECT_EQ(result.failed(), 1);
    ASSERT_EQ(result.failures_size(), 1);
    EXPECT_EQ(result.failures(0).match(), "m");
    EXPECT_EQ(result.failures(0).turn(), turn);
    EXPECT_EQ(result.failures(0).last_turn(), last_turn);
    EXPECT_THAT(result.failures(0).reason(), testing::HasSubstr(reason));
  }

  Event& AtTurn(uint32_t turn) { return events[turn - 1]; }

  Service sound;
  Service copy;
  StoredMatch stored;
  std::vector<Event> events;
  std::vector<Bytes32> chains;
  std::vector<Row> rows;  // The snapshots of turns 256 and 512, then the identities.
};

TEST_F(Verifying, FaithfulCopyPasses) {
  const v1::VerifyResponse result = VerifyCopy();
  EXPECT_TRUE(result.passed());
  EXPECT_EQ(result.matches(), 1);
  EXPECT_EQ(result.events(), 601);
}

TEST_F(Verifying, CheckThatComparedNothingDoesNotPass) { EXPECT_FALSE(copy.VerifyAll().passed()); }

TEST_F(Verifying, MoveChangedToAnotherLegalOneIsPinnedToItsTurn) {
  const Registry games = BuiltinGames();
  const MatchRepository repository(sound.store(), games);
  const Playback before = Must(Playback::AtTurn(repository, Must(repository.Find("m")), 36));
  AtTurn(37).body = Must(before.fold().Resolve(Move(0, 0, "e4"))).body;
  ExpectFault(VerifyCopy(), 37, 37, "recorded at play time");
  EXPECT_OK(copy.State(R"({"match":"m","turn":36})"));
  EXPECT_REFUSED(copy.State(R"({"match":"m","turn":37})"), DAMAGED, "turn 37");
}

TEST_F(Verifying, ChangedTimeIsPinnedToItsBlock) {
  *AtTurn(37).at_ms += 1;
  ExpectFault(VerifyCopy(), 33, 64, "hash chain breaks");
}

TEST_F(Verifying, DroppedEventIsPinnedToItsTurn) {
  events.erase(events.begin() + 99);
  ExpectFault(VerifyCopy(), 100, 100, "event 100");
}

TEST_F(Verifying, DroppedEndingIsFound) {
  events.pop_back();
  ExpectFault(VerifyCopy(), 600, 601, "ended it is missing");
}

TEST_F(Verifying, DroppedLastEventOfAnOpenMatchIsFound) {
  stored.summary.clear();
  events.pop_back();
  ExpectFault(VerifyCopy(), 577, 601, "hash chain breaks");
}

TEST_F(Verifying, SwappedEventsArePinnedToTheFirst) {
  std::swap(AtTurn(201), AtTurn(205));  // The same move in the same position, at other times.
  ExpectFault(VerifyCopy(), 201, 201, "event 201");
}

TEST_F(Verifying, WrongSnapshotIsReportedAndNeverServed) {
  rows[1].value = rows[0].value;
  ExpectFault(VerifyCopy(), 512, 512, "snapshot");
  const char* request = R"({"match":"m","turn":513})";
  EXPECT_EQ(Must(copy.State(request)).digest(), Must(sound.State(request)).digest());
}

TEST_F(Verifying, ChangedHeaderIsFoundAtTurnZero) {
  storage::v1::MatchHeader header = Must(MatchRecord::Parse(stored)).header;
  header.set_origin(v1::ORIGIN_LIVE);
  stored.header = header.SerializeAsString();
  ExpectFault(VerifyCopy(), 0, 0, "header was changed");
}

TEST_F(Verifying, ChangedPlayerIsFound) {
  std::string& identities = *rows.back().value;
  identities.replace(identities.find("ann"), 3, "eve");
  ExpectFault(VerifyCopy(), 0, 0, "players or labels");
}

TEST_F(Verifying, ChangedWinnerIsFound) {
  storage::v1::MatchSummary summary = Must(MatchRecord::Parse(stored)).summary;
  summary.mutable_outcome()->set_winners(0, 1);
  stored.summary = summary.SerializeAsString();
  ExpectFault(VerifyCopy(), 600, 600, "outcome");
}

// The relics rules of a careless patch: the Prism's shield is a point stronger, and the version is
// still 1.
class DriftedRelics : public Ruleset {
 public:
  const RulesetInfo& info() const override { return real_.info(); }
  std::vector<v1::Problem> Validate(const Message& profile, const Message& setup) const override {
    return real_.Validate(profile, setup);
  }
  absl::StatusOr<std::unique_ptr<Game>> Start(const Message& setup, const Message& profile,
                                              uint32_t seats, Context& context) const override {
    const MessagePtr patch(profile.New());
    FillFromJson(R"({"safeguard_prism":{"shield_percent":16}})", *patch);
    const MessagePtr drifted(profile.New());
    drifted->CopyFrom(profile);
    Overlay(*patch, *drifted);
    return real_.Start(setup, *drifted, seats, context);
  }

 private:
  const Registry games_ = BuiltinGames();
  const Ruleset& real_ = *Must(games_.Find("relics"));
};

TEST(VerifyingRules, DriftIsPinnedToTheFirstTurnItChanges) {
  Service service;
  Must(service.Import(PrismRun("before-the-prism", 4)));
  Must(service.Import(PrismRun("m", 11)));
  Registry drifted;
  drifted.Add(std::make_shared<DriftedRelics>());
  service.Restart(drifted);

  const v1::VerifyResponse result = service.VerifyAll();
  EXPECT_EQ(result.matches(), 2);
  ASSERT_EQ(result.failures_size(), 1);
  EXPECT_EQ(result.failures(0).match(), "m");
  EXPECT_EQ(result.failures(0).turn(), 5);
}

}  // namespace
}  // namespace scoresheet::test
