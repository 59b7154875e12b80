#include <map>

#include "engine/games/builtin.h"
#include "services/matches/caches.h"
#include "services/matches/match_reader.h"
#include "services/matches/playback.h"
#include "services/matches/write/draft.h"
#include "tests/services/harness/service.h"

namespace scoresheet::test {
namespace {

std::string DigestAt(Service& service, uint32_t turn) {
  return Must(service.State(fmt::format(R"({{"match":"m","turn":{}}})", turn))).digest();
}

TEST(Reading, StateAtEveryTurnHasTheDigestRecordedThere) {
  Service service;
  Must(service.Import(KnightDance("m", 600)));
  for (const v1::Event& event : service.Events("m")) {
    ASSERT_EQ(DigestAt(service, event.turn()), event.digest()) << event.turn();
  }
  EXPECT_REFUSED(service.State(R"({"match":"m","turn":601})"), PAST_THE_END, "0 to 600");
}

TEST(Reading, DeletedSnapshotIsMadeAgainIdentically) {
  Service service;
  Must(service.Import(KnightDance("m", 600)));
  const std::string digest = DigestAt(service, 520);
  const std::string key = SnapshotKey("m", 512);
  const auto snapshot = Must(service.store().Get(Table::kSnapshots, key));
  ASSERT_TRUE(snapshot);
  ASSERT_OK(service.store().CommitAndWait({.writes = {{Table::kSnapshots, key, std::nullopt}}}));
  EXPECT_EQ(DigestAt(service, 520), digest);
  service.Restart();
  EXPECT_EQ(Must(service.store().Get(Table::kSnapshots, key)), snapshot);
}

// A game that counts its actions, and pads its snapshots to a megabyte.
class Padded : public Ruleset {
 public:
  const RulesetInfo& info() const override { return info_; }
  std::vector<v1::Problem> Validate(const Message&, const Message&) const override { return {}; }
  absl::StatusOr<std::unique_ptr<Game>> Start(const Message&, const Message&, uint32_t,
                                              Context&) const override {
    return std::make_unique<Count>();
  }

 private:
  struct Count : Game {
    absl::Status Apply(Seat, std::string_view, Context&) override {
      ++actions;
      return absl::OkStatus();
    }
    absl::Status Swap(const Message&, Context&) override { return absl::OkStatus(); }
    std::optional<GameResult> Result() const override { return std::nullopt; }
    void Save(ByteWriter& out) const override { out(actions, std::string(1'000'000, ' ')); }
    void Load(ByteReader& in, const Message&) override {
      std::string padding;
      in(actions, padding);
    }
    void Fingerprint(ByteWriter& out) const override { out(actions); }
    absl::StatusOr<MessagePtr> View(Viewer) const override {
      return std::make_unique<v1::Answer>();
    }
    absl::StatusOr<std::vector<MessagePtr>> LegalActions(Seat) const override {
      return std::vector<MessagePtr>();
    }
    std::string Describe(Seat, std::string_view) const override { return "counts"; }

    uint32_t actions = 0;
  };

  const Message* const any_ = &v1::Answer::default_instance();
  const RulesetInfo info_{.name = "padded",
                          .version = "1",
                          .action = any_,
                          .setup = any_,
                          .state = any_,
                          .default_profile = any_};
};

TEST(Reading, LongImportKeepsSomeSnapshotsAndReadsMakeTheOthers) {
  Registry games;
  games.Add(std::make_shared<Padded>());
  Service service(games);
  auto match = FromJson<v1::ImportedMatch>(R"({"spec":{"match":"m","game":"padded"}})");
  for (uint32_t turn = 0; turn < 20 * kTurnsPerSnapshot; ++turn) {
    match.add_events()->mutable_action()->set_json("{}");
  }
  Must(service.Import(match));
  const auto stored = [&] {
    std::vector<uint32_t> places;
    for (const Row& row : Must(service.store().Scan(Table::kSnapshots, "", "", 99))) {
      places.push_back(std::stoul(row.key.substr(2), nullptr, 16) / kTurnsPerSnapshot);
    }
    return places;
  };
  EXPECT_THAT(stored(), testing::ElementsAre(4, 8, 12, 16, 20));

  Must(service.State(R"({"match":"m","turn":2600,"viewer":{"auditor":{}}})"));
  service.Restart();
  EXPECT_THAT(stored(), testing::ElementsAre(4, 8, 9, 10, 12, 16, 20));
  EXPECT_TRUE(service.VerifyAll().passed());
}

TEST(Reading, CachedStateOfAWriteThatWasNeverStoredIsNotShown) {
  Service service;
  Must(service.Create(R"({"match":"m","game":"chess"})"));
  const Registry games = BuiltinGames();
  const MatchRepository repository(service.store(), games);
  Draft lost(repository, "m", Must(LiveMatch::Load(repository, "m")), 0);
  Must(lost.Add(Move(0, 1, "d4"), lost.Stamp()));
  repository.caches().AddState("m", lost.match()->fold, lost.match()->chain);
  const auto latest = [&] {
    const MatchRecord match = Must(repository.Find("m"));
    return Must(Playback::AfterEvents(repository, match, match.events)).fold().digest();
  };

  EXPECT_EQ(DigestText(latest()), DigestAt(service, 0));
  Must(service.Append("m", {Move(0, 1, "e4")}));
  EXPECT_EQ(DigestText(latest()), DigestAt(service, 1));
}

TEST(Reading, FollowersShareAReadOfTheStoreOnlyIfOneNotificationWokeBoth) {
  Service service;
  Must(service.Create(R"({"match":"m","game":"chess"})"));
  const Registry games = BuiltinGames();
  const MatchRepository repository(service.store(), games);
  const auto open = [&] { return Must(MatchReader::Open(repository, "m", "", 0)); };
  std::vector<MatchReader> readers;
  while (readers.size() < 5) readers.push_back(open());
  const auto events_seen = [&](size_t reader, uint64_t notification) {
    EXPECT_OK(readers[reader].Refresh(notification));
    return readers[reader].match().events;
  };

  Must(service.Append("m", {Move(0, 1, "e4")}));
  EXPECT_EQ(events_seen(0, 0), 1);
  EXPECT_EQ(events_seen(1, 7), 1);
  Must(service.Append("m", {Move(1, 1, "e5")}));
  EXPECT_EQ(events_seen(2, 7), 1);
  EXPECT_EQ(events_seen(3, 8), 2);
  EXPECT_EQ(events_seen(4, 0), 2);
}

TEST(Reading, SecretsAreForAuditorsUntilAMatchWithRevealEnds) {
  Service service;
  const auto header = [&](std::string_view viewer) {
    return Must(service.Call(FromJson<v1::GetMatchRequest>(
                    fmt::format(R"({{"match":"m","viewer":{}}})", viewer))))
        .match();
  };
  const auto import = [&](int turns) {
    v1::ImportedMatch run = PrismRun("m", turns);
    run.mutable_spec()->set_reveal(true);
    return Must(service.Import(run));
  };
  import(5);
  EXPECT_EQ(header(R"({"auditor":{}})").raw_seed().size(), 32);
  for (const char* viewer : {R"({"seat":0})", R"({"spectator":{}})"}) {
    EXPECT_EQ(header(viewer).raw_seed() + header(viewer).salt(), "");
    EXPECT_FALSE(header(viewer).has_setup());
    EXPECT_EQ(service.Events("m", viewer).back().digest(), "");
  }
  EXPECT_TRUE(service.Events("m", R"({"seat":0})").back().action().has_json());
  EXPECT_REFUSED(service.State(R"({"match":"m","viewer":{"seat":1}})"), INVALID_REQUEST,
                 "no seat 1");
  EXPECT_REFUSED(service.Call(FromJson<v1::ListEffectsRequest>(
                     R"({"filter":{"match":"m"},"viewer":{"seat":0}})")),
                 NOT_ALLOWED, "auditor");

  ASSERT_TRUE(import(11).has_outcome());
  const v1::Match revealed = header(R"({"spectator":{}})");
  EXPECT_TRUE(revealed.has_setup());
  EXPECT_EQ(revealed.seed_commitment(),
            AsBytes(Sha256({"scoresheet.seed.v1", revealed.salt(), revealed.raw_seed()})));
  EXPECT_EQ(header(R"({"seat":0,"as_played":true})").raw_seed(), "");
}

TEST(Reading, ListsAreFilteredAndPagedInTheOrderOfCreation) {
  Service service;
  Must(service.Create(
      R"({"match":"c","game":"chess","players":["ann","bo"],"labels":{"round":"3"}})"));
  Must(service.Create(R"({"match":"a","game":"relics","players":["bo"]})"));
  Must(service.Import(PrismRun("b", 11)));
  const auto ids = [&](std::string_view filter) {
    auto request =
        FromJson<v1::ListMatchesRequest>(fmt::format(R"({{"page_size":1,"filter":{}}})", filter));
    std::string found;
    do {
      const auto page = Must(service.Call(request));
      for (const v1::Match& match : page.matches()) found += match.match();
      request.set_cursor(page.next_cursor());
    } while (!request.cursor().empty());
    return found;
  };
  EXPECT_EQ(ids("{}"), "cab");
  EXPECT_EQ(ids(R"({"game":"relics"})"), "ab");
  EXPECT_EQ(ids(R"({"player":"bo"})"), "ca");
  EXPECT_EQ(ids(R"({"labels":{"round":"3"}})"), "c");
  EXPECT_EQ(ids(R"({"origin":"live"})"), "ca");
  EXPECT_EQ(ids(R"({"finished":true})"), "b");
}

TEST(Reading, FeedResumesInsideOneLargeWriteWithNoGapOrRepeat) {
  Service service;
  constexpr uint32_t kTurns = 20'000;
  Must(service.Import(KnightDance("m", kTurns)));
  v1::StreamFeedRequest request;
  uint32_t next = 0;
  int pages = 0;
  while (const auto page = Must(service.Stream(request).Next().get())) {
    for (const v1::FeedItem& item : page->items()) ASSERT_EQ(item.event().sequence(), next++);
    request.set_cursor(page->cursor());
    ++pages;
  }
  EXPECT_EQ(next, kTurns + 1);
  EXPECT_GT(pages, 2);

  Service other;
  EXPECT_REFUSED(other.Stream(request).Next().get(), INVALID_CURSOR, "");
}

TEST(Reading, WaitingFollowerEndsOnCancelAndOnShutdown) {
  Service service;
  const auto request = FromJson<v1::StreamFeedRequest>(R"({"follow":true})");
  const auto cancelled = service.Stream(request);
  const auto stopped = service.Stream(request);
  auto first = cancelled.Next();
  auto second = stopped.Next();
  cancelled.Cancel();
  EXPECT_TRUE(absl::IsCancelled(first.get().status()));
  service.api().StopWaiting();
  EXPECT_TRUE(absl::IsUnavailable(second.get().status()));
}

TEST(Telemetry, ListAndFollowGiveThePrismsTrigger) {
  Service service;
  const std::string filter = R"({"filter":{"kind":"relic_effect","source":"safeguard_prism"}})";
  Must(service.Import(PrismRun("a", 4)));
  const auto stream = service.Stream(FromJson<v1::FollowEffectsRequest>(filter));
  EXPECT_EQ(Must(stream.Next().get())->effects_size(), 0);

  auto waiting = stream.Next();
  Must(service.Import(PrismRun("a", 6)));
  const v1::FollowEffectsResponse live = *Must(waiting.get());
  ASSERT_EQ(live.effects_size(), 1);
  EXPECT_EQ(live.effects(0).turn(), 5);
  EXPECT_EQ(live.effects(0).effect().target(), "ada");
  EXPECT_EQ(live.effects(0).effect().value(), 150);

  const auto listed = Must(service.Call(FromJson<v1::ListEffectsRequest>(filter)));
  ASSERT_EQ(listed.effects_size(), 1);
  EXPECT_EQ(listed.effects(0).SerializeAsString(), live.effects(0).SerializeAsString());
}

TEST(Telemetry, PagesJoinUpToEachMatchsOwnEffects) {
  Service service;
  constexpr int kMatches = 400;
  for (int i = 0; i < kMatches; ++i) Must(service.Import(PrismRun(std::to_string(i), 11)));
  std::map<std::string, std::vector<uint32_t>> sequences;
  v1::ListEffectsRequest request;
  int pages = 0;
  do {
    const auto page = Must(service.Call(request));
    for (const auto& effect : page.effects())
      sequences[effect.match()].push_back(effect.sequence());
    request.set_cursor(page.next_cursor());
    ++pages;
  } while (!request.cursor().empty());
  EXPECT_GT(pages, 1);
  ASSERT_EQ(sequences.size(), kMatches);
  for (const auto& [match, found] : sequences) ASSERT_EQ(found, sequences["0"]) << match;
}

}  // namespace
}  // namespace scoresheet::test
