// What store.h promises, for every kind of store.

#include <atomic>
#include <future>
#include <latch>
#include <map>
#include <thread>

#include "services/store/postgres/postgres_store.h"
#include "services/store/rocksdb/rocks_store.h"
#include "tests/services/store/fixtures.h"
#include "tests/services/store/memory/memory_store.h"
#include "tests/services/store/scratch_postgres.h"

namespace scoresheet::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct StoreKind {
  std::string name;
  // The same folder gives the same store again.
  std::unique_ptr<Store> (*open)(const std::filesystem::path& dir);
};

void PrintTo(const StoreKind& kind, std::ostream* out) { *out << kind.name; }

class StoreContract : public testing::TestWithParam<StoreKind> {
 protected:
  void Reopen() {
    store.reset();
    store = GetParam().open(dir.path());
  }

  absl::Status Commit(Transaction transaction) const {
    return store->CommitAndWait(std::move(transaction));
  }

  std::vector<std::string> Keys(Table table, std::string_view begin, std::string_view end,
                                size_t limit) const {
    std::vector<std::string> keys;
    for (const Row& row : Must(store->Scan(table, begin, end, limit))) keys.push_back(row.key);
    return keys;
  }

  ScratchDir dir;
  std::unique_ptr<Store> store = GetParam().open(dir.path());
};

std::unique_ptr<Store> OnRocksDb(const std::filesystem::path& dir) {
  return Must(OpenRocksStore(dir));
}

std::unique_ptr<Store> OnPostgres(const std::filesystem::path& dir) {
  return Must(OpenPostgresStore(ScratchPostgres::Database(dir.filename())));
}

std::unique_ptr<Store> InMemory(const std::filesystem::path& dir) { return OpenMemoryStore(dir); }

INSTANTIATE_TEST_SUITE_P(Each, StoreContract,
                         testing::Values(StoreKind{"RocksDB", OnRocksDb},
                                         StoreKind{"PostgreSQL", OnPostgres},
                                         StoreKind{"Memory", InMemory}),
                         testing::PrintToStringParamName());

TEST_P(StoreContract, ANewStoreIsEmpty) {
  EXPECT_THAT(Must(store->ListMatches("", 10)), IsEmpty());
  EXPECT_THAT(FeedLines(*store), IsEmpty());
  EXPECT_REFUSED(store->GetMatch("a"), UNKNOWN_MATCH, "\"a\"");
  EXPECT_REFUSED(store->ReadBlocks("a", 0, 1), UNKNOWN_MATCH, "\"a\"");
}

TEST_P(StoreContract, ARemovedMatchKeepsOnlyItsIdAndItsPlaceInTheFeed) {
  for (const char* id : {"a", "b", "c"}) ASSERT_OK(Commit(Create(id, 40)));
  EXPECT_REFUSED(Commit(Remove("a", 39)), STALE_STATE, "40 events");
  ASSERT_OK(Commit(Remove("a", 40)));
  ASSERT_OK(Commit(Remove("c", 40)));

  const auto only_b = ElementsAre(testing::Field(&StoredMatch::id, "b"));
  for (int run = 0; run < 2; ++run, Reopen()) {
    EXPECT_REFUSED(store->GetMatch("a"), MATCH_PRUNED, "\"a\"");
    EXPECT_REFUSED(store->ReadBlocks("a", 1, 1), MATCH_PRUNED, "\"a\"");
    for (const Transaction& write : {Create("a"), Append("a", 40, 1), Remove("a", 40)}) {
      EXPECT_REFUSED(Commit(write), MATCH_PRUNED, "\"a\"");
    }
    EXPECT_THAT(Must(store->ListMatches("", 1)), only_b);
    EXPECT_THAT(Must(store->ListNewestMatches("", 1)), only_b);
    EXPECT_THAT(Must(store->GetMatches(std::vector<uint64_t>{1, 2, 3})), only_b);
    EXPECT_THAT(Must(store->ListRemoved("", 1)), ElementsAre("a"));
    EXPECT_THAT(Must(store->ListRemoved("a", 9)), ElementsAre("c"));
    EXPECT_EQ(ReadEvents(*store, "b"), Moves(0, 40));
    EXPECT_THAT(FeedLines(*store),
                ElementsAre("new a 0+40", "new b 0+40", "new c 0+40", "a 40+0", "c 40+0"));
    EXPECT_EQ(Must(store->ReadFeed("", 9)).back().notice, Notice::kRemoved);
  }
  ASSERT_OK(Commit(Create("d")));
  EXPECT_EQ(Must(store->GetMatch("d")).number, 4);
}

TEST_P(StoreContract, ARemovalHoldsAgainstWritesInTheSameSync) {
  for (const char* id : {"a", "b", "c", "d"}) {
    store->Commit(Create(id, 3), [](const absl::Status& status) { EXPECT_OK(status); });
    store->Commit(Remove(id, 3), [](const absl::Status& status) { EXPECT_OK(status); });
    EXPECT_REFUSED(Commit(Create(id)), MATCH_PRUNED, id);
  }
  EXPECT_THAT(Must(store->ListMatches("", 9)), IsEmpty());
}

TEST_P(StoreContract, AFailedCheckStoresNothing) {
  ASSERT_OK(Commit(Create("a", 3)));
  Transaction unmet = Append("a", 3, 1);
  unmet.conditions = {{Table::kSecrets, "absent", ""}};
  for (Transaction stale :
       {Create("a"), Append("a", 2, 1), Append("a", 4, 1), Append("b", 0, 1), unmet}) {
    stale.writes = {{Table::kSecrets, "key", "value"}};
    EXPECT_REFUSED(Commit(stale), STALE_STATE, "");
  }
  EXPECT_EQ(Must(store->Get(Table::kSecrets, "key")), std::nullopt);
  EXPECT_THAT(FeedLines(*store), ElementsAre("new a 0+3"));
}

TEST_P(StoreContract, UpdatesInOneSyncSeeEachOtherAndAFailedOneStoresNothing) {
  const auto append = [](char letter) {
    const auto change =
        [letter](const RowUpdate::Value& value) -> absl::StatusOr<RowUpdate::Value> {
      if (letter == '!') return Damaged("it does not decode");
      return value.value_or("") + letter;
    };
    return Transaction{.writes = {{Table::kLibrary, std::string(1, letter), ""}},
                       .updates = {{Table::kChallenges, "row", change}}};
  };
  ASSERT_TRUE(Commit(append('a')).ok());
  store->Enqueue(append('b'), [](const absl::Status&) {});
  store->Enqueue(append('!'), [](const absl::Status&) {});
  ASSERT_TRUE(Commit(append('c')).ok());
  EXPECT_EQ(store->Get(Table::kChallenges, "row").value(), "abc");
  EXPECT_THAT(Keys(Table::kLibrary, "", "", 9), ElementsAre("a", "b", "c"));
}

TEST_P(StoreContract, ANoticeIsAFeedEntryOfItsOwnAfterItsWritesEvents) {
  ASSERT_OK(Commit(Create("a", 3)));
  ASSERT_OK(Commit(Create("b", 1)));
  for (Transaction write : {Append("a", 3, 0), Append("b", 1, 2)}) {
    write.match->notice = Notice::kVoided;
    ASSERT_OK(Commit(write));
  }
  Reopen();
  EXPECT_THAT(FeedLines(*store), ElementsAre("new a 0+3", "new b 0+1", "a 3+0", "b 1+2", "b 3+0"));
  std::string cursor;
  for (const bool voided : {false, false, true, false, true}) {
    const FeedEntry entry = Must(store->ReadFeed(cursor, 1)).at(0);
    EXPECT_EQ(entry.notice, voided ? Notice::kVoided : Notice::kNone);
    cursor = entry.cursor;
  }
}

TEST_P(StoreContract, ASkimOfTheFeedKeepsEveryCreationSummaryAndNoticeAndTheEnd) {
  Transaction ending = Append("a", 2, 1);
  ending.match->summary = "over";
  Transaction voiding = Append("a", 3, 0);
  voiding.match->notice = Notice::kVoided;
  for (const Transaction& write :
       {Create("a", 1), Append("a", 1, 1), ending, Create("b", 1), voiding, Append("b", 1, 1)}) {
    store->Enqueue(write, [](const absl::Status& status) { EXPECT_OK(status); });
  }
  ASSERT_OK(Commit(Append("b", 2, 1)));

  std::vector<std::string> lines;
  std::string cursor;
  for (std::vector<FeedEntry> page; !(page = Must(store->SkimFeed(cursor, 1))).empty();) {
    lines.push_back(FeedLine(page[0].match, page[0].created, page[0].after, page[0].count));
    cursor = page[0].cursor;
  }
  EXPECT_THAT(lines, testing::IsSupersetOf({FeedLine("b", true, 0, 1), std::string("a 2+1"),
                                            std::string("a 3+0"), std::string("b 2+1")}));
  EXPECT_THAT(lines, testing::IsSubsetOf(FeedLines(*store)));
  EXPECT_THAT(FeedLines(*store, cursor), IsEmpty());
}

TEST_P(StoreContract, EventsThatCouldNotBeReadBackAreRefused) {
  Transaction gap = Create("a", 3);
  gap.match->blocks[0].events[1].sequence = 5;
  EXPECT_REFUSED(Commit(gap), INVALID_REQUEST, "event 2");
  Transaction uncut = Create("a");
  uncut.match->blocks = {{Moves(0, kBlockEvents + 1)}};
  EXPECT_REFUSED(Commit(uncut), INVALID_REQUEST, "where blocks end");
}

TEST_P(StoreContract, ABrokenInvariantFailsOnlyItsOwnTransaction) {
  ASSERT_OK(Commit(Create("a", 3)));
  Reopen();
  Transaction skips_a_turn = Append("a", 3, 1);
  ++skips_a_turn.match->blocks[0].events[0].turn;
  Transaction unknown_notice = Append("a", 3, 1);
  unknown_notice.match->notice = static_cast<Notice>(static_cast<int>(Notice::kLast) + 1);

  // Nothing is flushed before the last, so all four are one group.
  store->Enqueue(Create("b", 1), [](const absl::Status& status) { EXPECT_OK(status); });
  for (Transaction broken : {skips_a_turn, unknown_notice}) {
    broken.writes = {{Table::kSecrets, "key", "value"}};
    store->Enqueue(broken, [](const absl::Status& status) {
      EXPECT_EQ(status.code(), absl::StatusCode::kInternal) << status;
    });
  }
  EXPECT_OK(Commit(Append("a", 3, 2)));
  EXPECT_EQ(ReadEvents(*store, "a"), Moves(0, 5));
  EXPECT_EQ(Must(store->Get(Table::kSecrets, "key")), std::nullopt);
  EXPECT_THAT(FeedLines(*store), ElementsAre("new a 0+3", "new b 0+1", "a 3+2"));
}

TEST_P(StoreContract, ScansStayWithinTheirTableAndRange) {
  ASSERT_OK(Commit({.writes = {{Table::kSnapshots, "\xff", "1"},
                               {Table::kDeadlines, "", ""},
                               {Table::kDeadlines, "a", "2"},
                               {Table::kDeadlines, "b", "3"},
                               {Table::kDeadlines, "\xff\xff", "4"},
                               {Table::kLibrary, "", "5"}}}));
  EXPECT_THAT(Keys(Table::kDeadlines, "", "", 9), ElementsAre("", "a", "b", "\xff\xff"));
  EXPECT_THAT(Keys(Table::kDeadlines, "a", "b", 9), ElementsAre("a"));
  EXPECT_THAT(Keys(Table::kDeadlines, "a", "", 2), ElementsAre("a", "b"));
  EXPECT_THAT(Keys(Table::kDeadlines, "b", "a", 9), IsEmpty());
}

TEST_P(StoreContract, MatchesAreFoundByNumberAndListedNewestFirst) {
  EXPECT_THAT(Must(store->ListNewestMatches("", 9)), IsEmpty());
  for (const char* id : {"a", "b", "c"}) ASSERT_OK(Commit(Create(id)));
  const auto is = [](const char* id) { return testing::Field(&StoredMatch::id, id); };
  const std::vector<StoredMatch> newest = Must(store->ListNewestMatches("", 2));
  ASSERT_THAT(newest, ElementsAre(is("c"), is("b")));
  EXPECT_THAT(Must(store->ListNewestMatches(newest[1].cursor, 9)), ElementsAre(is("a")));
  const std::vector<uint64_t> numbers = {newest[0].number, 0, newest[0].number + 1,
                                         Must(store->GetMatch("a")).number};
  EXPECT_THAT(Must(store->GetMatches(numbers)), ElementsAre(is("c"), is("a")));
}

TEST_P(StoreContract, CompactionLosesNoWriteMadeDuringIt) {
  auto compactions = std::async(std::launch::async, [this] {
    for (int i = 0; i < 3; ++i) EXPECT_OK(store->Compact());
  });
  size_t written = 0;
  do {
    ASSERT_OK(Commit(Create(std::to_string(written++), 1)));
    EXPECT_OK(store->ListMatches("", 9));
  } while (compactions.wait_for(std::chrono::milliseconds(1)) == std::future_status::timeout);
  Reopen();
  EXPECT_EQ(Must(store->ListMatches("", written + 1)).size(), written);
}

TEST_P(StoreContract, CursorsOutliveARestart) {
  ASSERT_OK(Commit(Create("a", 1)));
  const std::string in_feed = Must(store->ReadFeed("", 1)).at(0).cursor;
  const std::string in_list = Must(store->ListMatches("", 1)).at(0).cursor;
  Reopen();
  ASSERT_OK(Commit(Create("b", 2)));
  EXPECT_THAT(FeedLines(*store, in_feed), ElementsAre("new b 0+2"));
  EXPECT_EQ(Must(store->ListMatches(in_list, 9)).at(0).id, "b");
}

TEST_P(StoreContract, ForeignAndMalformedCursorsAreRefused) {
  const ScratchDir elsewhere;
  const std::unique_ptr<Store> other = GetParam().open(elsewhere.path());
  ASSERT_OK(other->CommitAndWait(Create("a")));
  ASSERT_OK(Commit(Create("a")));
  const std::string in_feed = Must(store->ReadFeed("", 1)).at(0).cursor;
  const std::string in_list = Must(store->ListMatches("", 1)).at(0).cursor;

  EXPECT_REFUSED(other->ReadFeed(in_feed, 1), INVALID_CURSOR, "another store");
  EXPECT_REFUSED(other->ListMatches(in_list, 1), INVALID_CURSOR, "another store");
  EXPECT_REFUSED(store->ListMatches(in_feed, 1), INVALID_CURSOR, "not a cursor");
  for (const std::string& bad : {in_list, in_feed + " ", in_feed + "0", in_feed.substr(0, 5)}) {
    EXPECT_REFUSED(store->ReadFeed(bad, 1), INVALID_CURSOR, "") << bad;
  }
}

TEST_P(StoreContract, LargeEventsAndHeadersComeInPages) {
  Events events = Moves(0, 4 * kBlockEvents);
  for (Event& event : events) event.body.assign(limits::kActionBytes, 'x');
  for (const char* id : {"a", "b", "c"}) {
    ASSERT_OK(Commit({MatchWrite{.id = id, .header = std::string(2 * limits::kMiB, 'h')}}));
  }
  ASSERT_OK(Commit({MatchWrite{.id = "a", .blocks = CutIntoBlocks(events)}}));
  EXPECT_EQ(Must(store->ReadBlocks("a", 0, 9)).size(), 2);
  EXPECT_EQ(Must(store->ListMatches("", 9)).size(), 2);
  EXPECT_TRUE(ReadEvents(*store, "a") == events);
}

TEST_P(StoreContract, TheListenerHearsOfWritesThatItCanRead) {
  std::promise<std::string> heard;
  store->SetListener([&](const std::vector<std::string>& ids) {
    heard.set_value(fmt::format("{} {}", ids.at(0), Must(store->GetMatch(ids.at(0))).events));
  });
  EXPECT_REFUSED(Commit(Append("refused", 0, 1)), STALE_STATE, "");
  ASSERT_OK(Commit(Create("a", 2)));
  EXPECT_EQ(heard.get_future().get(), "a 2");
  store->SetListener(nullptr);
  EXPECT_OK(Commit(Create("b")));
}

TEST_P(StoreContract, ClosingFinishesWhatIsQueued) {
  std::atomic<int> acknowledged = 0;
  const auto count = [&](const absl::Status& status) { acknowledged += status.ok() ? 1 : 0; };
  store->Commit(Create("a"), count);
  for (uint32_t i = 0; i < 100; ++i) store->Commit(Append("a", i, 1), count);
  Reopen();
  EXPECT_EQ(acknowledged, 101);
  EXPECT_EQ(ReadEvents(*store, "a"), Moves(0, 100));
}

TEST_P(StoreContract, RacingWritersStoreEachEventOnceAndReadersSeeWholeWrites) {
  constexpr uint32_t kEvents = 100;
  ASSERT_OK(Commit(Create("a")));
  std::atomic<uint32_t> wins = 0;
  const auto race = [&] {
    while (true) {
      const StoredMatch match = Must(store->GetMatch("a"));
      EXPECT_EQ(match.summary, std::string(match.events, 's'));
      if (match.events == kEvents) return;
      Transaction append = Append("a", match.events, 1);
      append.match->summary = match.summary + "s";
      if (Commit(append).ok()) ++wins;
    }
  };
  std::vector<std::jthread> writers(4);
  for (std::jthread& writer : writers) writer = std::jthread(race);
  writers.clear();
  EXPECT_EQ(wins, kEvents);
  EXPECT_EQ(ReadEvents(*store, "a"), Moves(0, kEvents));
}

// The contract in its plainest form.
class Model {
 public:
  Transaction RandomTransaction(std::mt19937_64& random) const {
    const auto random_row = [&] {
      Row row{static_cast<Table>(1 + random() % 2), std::string(random() % 3, 'k')};
      if (random() % 3 != 0) row.value = std::string(random() % 2, 'v');
      return row;
    };
    Transaction transaction;
    if (random() % 4 == 0) transaction.conditions.push_back(random_row());
    while (random() % 3 == 0) transaction.writes.push_back(random_row());
    if (random() % 8 == 0) return transaction;

    MatchWrite& write = transaction.match.emplace();
    write.id = std::to_string(random() % 30);
    Events log;
    if (random() % 6 == 0) {
      write.header = std::to_string(random());
    } else if (matches_.contains(write.id)) {
      log = matches_.at(write.id).log;
      if (!log.empty() && random() % 8 == 0) log.pop_back();
    }
    write.expected_events = log.size();
    write.blocks =
        CutIntoBlocks(RandomEvents(log, random() % (random() % 6 == 0 ? 80 : 3), random));
    if (random() % 4 == 0) write.summary = std::string(random() % 3, 's');
    return transaction;
  }

  bool Apply(const Transaction& transaction) {
    for (const Row& row : transaction.conditions) {
      if (rows_[{row.table, row.key}] != row.value) return false;
    }
    if (transaction.match && !Apply(*transaction.match)) return false;
    for (const Row& row : transaction.writes) rows_[{row.table, row.key}] = row.value;
    return true;
  }

  void ExpectSameAs(const Store& store) const {
    std::string cursor;
    for (const std::string& id : order_) {
      const Match& match = matches_.at(id);
      const StoredMatch listed = Must(store.ListMatches(cursor, 1)).at(0);
      for (const StoredMatch& stored : {listed, Must(store.GetMatch(id))}) {
        EXPECT_EQ(std::tie(stored.id, stored.header, stored.summary),
                  std::tie(id, match.header, match.summary));
        EXPECT_EQ(stored.events, match.log.size());
        EXPECT_EQ(stored.turns, match.log.empty() ? 0 : match.log.back().turn);
      }
      EXPECT_TRUE(ReadEvents(store, id) == match.log) << id;
      cursor = listed.cursor;
    }
    EXPECT_THAT(Must(store.ListMatches(cursor, 1)), IsEmpty());
    EXPECT_EQ(FeedLines(store), feed_);
    for (const auto& [key, value] : rows_) EXPECT_EQ(Must(store.Get(key.first, key.second)), value);
  }

 private:
  struct Match {
    std::string header;
    std::string summary;
    Events log;
  };

  bool Apply(const MatchWrite& write) {
    if (write.header.has_value() == matches_.contains(write.id)) return false;
    Match& match = matches_[write.id];
    if (match.log.size() != write.expected_events) return false;
    if (write.header) order_.push_back(write.id);
    match.header = write.header.value_or(match.header);
    match.summary = write.summary.value_or(match.summary);
    for (const Block& block : write.blocks) {
      match.log.insert(match.log.end(), block.events.begin(), block.events.end());
    }
    feed_.push_back(FeedLine(write.id, write.header.has_value(), write.expected_events,
                             match.log.size() - write.expected_events));
    return true;
  }

  std::map<std::string, Match> matches_;
  std::vector<std::string> order_;
  std::vector<std::string> feed_;
  std::map<std::pair<Table, std::string>, std::optional<std::string>> rows_;
};

TEST_P(StoreContract, RandomTransactionsAgreeWithAModel) {
  std::mt19937_64 random(7);
  Model model;
  for (int round = 1; round <= 40 && !HasFailure(); ++round) {
    // Sent back to back, so that most share a sync with others that they depend on.
    std::vector<std::pair<Transaction, bool>> burst(1 + random() % 60);
    for (auto& [transaction, accepted] : burst) {
      transaction = model.RandomTransaction(random);
      accepted = model.Apply(transaction);
    }
    const auto in_flight = std::make_shared<std::latch>(burst.size());
    for (auto& [transaction, accepted] : burst) {
      store->Commit(std::move(transaction), [in_flight, ok = accepted](const absl::Status& status) {
        EXPECT_EQ(status.code(), ok ? absl::StatusCode::kOk : absl::StatusCode::kAborted) << status;
        in_flight->count_down();
      });
    }
    in_flight->wait();
    if (round % 4 == 0) Reopen();
    if (round % 5 == 0) model.ExpectSameAs(*store);
  }
}

}  // namespace
}  // namespace scoresheet::test
