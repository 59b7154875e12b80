#include "services/store/block_codec.h"
#include "services/store/rocksdb/database.h"
#include "tests/services/store/fixtures.h"

namespace scoresheet::test {
namespace {

namespace keys = rocks::keys;
using rocks::Change;
using rocks::Database;

class JournalTest : public testing::Test {
 protected:
  void Open(size_t journal_bytes) {
    database.reset();
    database = Must(Database::Open(dir, {.journal_bytes = journal_bytes}));
  }

  // The first block of `match` gets its event `sequence`.
  static Change Play(rocks::Ordinal match, uint32_t sequence) {
    return {sequence == 1 ? Change::Kind::kPut : Change::Kind::kExtendBlock, keys::Block(match, 0),
            EncodeBlock({Moves(sequence - 1, 1)})};
  }

  static Events EventsIn(const Database::View& view, rocks::Ordinal match) {
    const std::optional<std::string> bytes = Must(view.Get(keys::Block(match, 0)));
    return bytes ? DecodeBlock(*bytes).value_or(Block{}).events : Events{};
  }

  Events EventsOf(rocks::Ordinal match) const { return EventsIn(Database::View(*database), match); }

  size_t Records() const {
    size_t records = 0;
    EXPECT_OK(Database::View(*database).Scan(keys::WholeJournal(),
                                             [&](auto, auto) { return ++records > 0; }));
    return records;
  }

  // Closes the database, and leaves its folder as it was while open.
  void Crash() {
    const std::filesystem::path image = scratch.path() / "image";
    ASSERT_OK(database->Checkpoint(image));
    database.reset();
    std::filesystem::remove_all(dir);
    std::filesystem::rename(image, dir);
  }

  static constexpr size_t kRoomy = 1 << 20;

  ScratchDir scratch;
  const std::filesystem::path dir = scratch.path() / "db";
  std::unique_ptr<Database> database;
};

TEST_F(JournalTest, AppendsToManyBlocksTakeOneKeyUntilACleanStop) {
  Open(kRoomy);
  for (uint32_t sequence = 1; sequence <= 3; ++sequence) {
    ASSERT_OK(database->Write({Play(1, sequence), Play(2, sequence), Play(3, sequence)}));
  }
  EXPECT_EQ(Records(), 2);
  EXPECT_EQ(EventsOf(2), Moves(0, 3));
  Open(kRoomy);
  EXPECT_EQ(Records(), 0);
  EXPECT_EQ(EventsOf(2), Moves(0, 3));
}

TEST_F(JournalTest, AViewKeepsItsEventsWhileTheirRecordsRetire) {
  Open(kRoomy);
  for (uint32_t sequence = 1; sequence <= 3; ++sequence) {
    ASSERT_OK(database->Write({Play(1, sequence)}));
  }
  Crash();
  Open(/*journal_bytes=*/0);
  const Database::View early(*database);
  early.Freeze();
  for (uint32_t sequence = 4; sequence <= 9; ++sequence) {
    ASSERT_OK(database->Write({Play(1, sequence)}));
    EXPECT_EQ(EventsIn(early, 1), Moves(0, 3));
  }
}

TEST_F(JournalTest, AnyMixOfAppendsRemovalsAndCrashesReadsBack) {
  for (const size_t journal_bytes : {size_t{0}, size_t{300}, kRoomy}) {
    std::mt19937 random(journal_bytes);
    database.reset();
    std::filesystem::remove_all(dir);
    Open(journal_bytes);
    std::vector<uint32_t> events(4);
    for (int step = 1; step <= 120; ++step) {
      std::vector<Change> changes;
      for (size_t match = 0; match < events.size(); ++match) {
        if (events[match] == kBlockEvents || random() % 20 == 0) {
          changes.push_back({Change::Kind::kDelete, keys::Block(match, 0)});
          events[match] = 0;
        }
        for (uint32_t n = random() % 3; n > 0 && events[match] < kBlockEvents; --n) {
          changes.push_back(Play(match, ++events[match]));
        }
      }
      ASSERT_OK(database->Write(changes));
      if (step % 17 == 0) {
        Crash();
        Open(journal_bytes);
      }
      for (size_t match = 0; match < events.size(); ++match) {
        ASSERT_EQ(EventsOf(match), Moves(0, events[match])) << journal_bytes << ", step " << step;
      }
    }
    if (journal_bytes < kRoomy) {
      EXPECT_LT(Records(), 12);
    }
  }
}

TEST_F(JournalTest, ARecordThatIsLostOrChangedIsReported) {
  const auto reopened_after = [this](const Change& damage) {
    std::filesystem::remove_all(dir);
    Open(kRoomy);
    for (uint32_t sequence = 1; sequence <= 4; ++sequence) {
      EXPECT_OK(database->Write({Play(1, sequence)}));
    }
    EXPECT_OK(database->Write({damage}));
    Crash();
    return Database::Open(dir, {}).status();
  };
  EXPECT_REFUSED(reopened_after({Change::Kind::kDelete, keys::Journal(2)}), DAMAGED,
                 "record 2 of the journal is missing");
  EXPECT_REFUSED(reopened_after({Change::Kind::kPut, keys::Journal(3), "junk"}), DAMAGED,
                 "record 3 of the journal does not decode");
}

}  // namespace
}  // namespace scoresheet::test
