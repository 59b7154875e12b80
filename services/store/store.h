// Where matches are stored. The interface is narrow so that several databases can implement it:
// everything else (snapshots, identities, deadlines, the library) is built on its tables.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/core/event.h"
#include "engine/core/hash.h"

namespace scoresheet {

// A match's events are kept in blocks of this many, each with one chain value.
inline constexpr uint32_t kBlockEvents = 32;

// The index of the block that holds the event with this sequence, which is at least 1.
constexpr uint32_t BlockOf(uint32_t sequence) { return (sequence - 1) / kBlockEvents; }

// Consecutive events that lie within one block. It is never empty.
struct Block {
  std::vector<Event> events;
  Bytes32 chain{};  // The chain value after the last of them.
};

// All the blocks of a short match, encoded.
using MatchBlocks = std::shared_ptr<const std::vector<std::string>>;

struct StoredMatch {
  std::string id;
  std::string header;   // Opaque to the store, and fixed.
  std::string summary;  // Opaque to the store: set by the latest write that had one.
  uint32_t events = 0;
  uint32_t turns = 0;
  uint64_t number = 0;  // In the order of creation, from 1. It never changes.
  std::string cursor;   // In a listing, resumes it after this match.
  MatchBlocks blocks;   // Null unless they came at little cost. They spare a call of ReadBlocks.
  absl::Status damage;  // Why the summary and the counts are unknown, if they are.
};

// A change to a match that is not an event. The numbers are part of the stored format.
enum class Notice : uint8_t {
  kNone = 0,
  kVoided = 1,
  kRemoved = 2,  // The write deletes the match's header, summary and events. Its id stays taken.
  kLast = kRemoved,
};

// Consecutive blocks as they are stored, in a tenth of the memory. EncodeBlocks makes them.
struct EncodedBlocks {
  absl::InlinedVector<std::string, 1> blocks;
  uint32_t new_events = 0;
  uint32_t turns_before = 0;     // How many turns precede the first event.
  uint32_t last_block_turn = 0;  // The turn of the last block's first new event.
  uint32_t last_turn = 0;
  Bytes32 last_chain{};
};

// Adds events to a match if it has exactly `expected_events`, or creates one if its id is unused.
struct MatchWrite {
  std::string id;
  std::optional<std::string> header;  // Creates the match.
  uint32_t expected_events = 0;
  std::vector<Block> blocks;  // The new events, cut where blocks end.
  std::optional<std::string> summary;
  Notice notice = Notice::kNone;  // Goes on the feed as an entry of its own, after any events.
  // The chain value that the blocks follow. A store that a failover can rewind checks it, since
  // the match may by then have the same number of different events.
  std::optional<Bytes32> expected_chain;
  EncodedBlocks encoded;  // New events that come before `blocks`.
};

// The numbers are part of the stored format.
enum class Table : uint8_t {
  kSecrets = 1,
  kIdentities = 2,
  kSnapshots = 3,
  kDeadlines = 4,
  kLibrary = 5,
  kScripts = 6,
  kReports = 7,
  kSummaries = 8,
  kIndexes = 9,
  kPeople = 10,
  kDisputes = 11,
  kAttempts = 12,
  kAccessLog = 13,
  kTombstones = 14,
  kChallenges = 15,
  kWebhooks = 16,
};

struct Row {
  Table table;
  std::string key;
  std::optional<std::string> value;  // Empty for a row that is absent.
};

// Changes a row from whatever value it has at the commit, so that writers who share the row do not
// conflict. `change` runs on the commit's thread: it must be pure and quick.
struct RowUpdate {
  using Value = std::optional<std::string>;

  Table table;
  std::string key;
  std::function<absl::StatusOr<Value>(const Value&)> change;
};

// Atomic: all of it is stored, or none.
struct Transaction {
  std::optional<MatchWrite> match;
  std::vector<Row> conditions;     // Preconditions: each row must have this value.
  std::vector<Row> writes;         // An absent value deletes the row.
  std::vector<RowUpdate> updates;  // At most one for a row, which is not among `writes`.
};

// One MatchWrite, or its notice, as the feed records it.
struct FeedEntry {
  std::string match;
  bool created = false;
  uint32_t after = 0;             // It added the events after this many...
  uint32_t count = 0;             // ...this many of them.
  std::string cursor;             // Resumes the feed after this entry.
  Notice notice = Notice::kNone;  // An entry with one creates and adds nothing.
};

// The error for a match that was removed.
absl::Status MatchPruned(std::string_view id);
bool IsPruned(const absl::Status& status);

// Whether a transaction failed only because another write came first.
inline bool IsConflict(const absl::Status& status) { return absl::IsAborted(status); }

// How often a compare-and-set is tried, and the error after that.
inline constexpr int kMaxWriteAttempts = 64;
absl::Status TooManyConflicts();

// Optimistic concurrency: repeats `attempt`, which reads and then commits on condition of what it
// read, until it returns anything but a conflict.
template <typename Attempt>
auto RetryOnConflict(const Attempt& attempt) -> decltype(attempt()) {
  for (int attempts = 0; attempts < kMaxWriteAttempts; ++attempts) {
    auto result = attempt();
    if constexpr (std::is_same_v<decltype(result), absl::Status>) {
      if (!IsConflict(result)) return result;
    } else if (!IsConflict(result.status())) {
      return result;
    }
  }
  return TooManyConflicts();
}

// Thread-safe. A read sees every transaction acknowledged before it began, and none that is not yet
// durable. Cursors are opaque, printable text; empty is the start. One that is malformed, from
// another store, or past what a restore or a failover kept is refused as INVALID_CURSOR. What does
// not decode is reported as DAMAGED.
class Store {
 public:
  using Done = std::function<void(absl::Status)>;
  using Listener = std::function<void(const std::vector<std::string>& match_ids)>;

  // Finishes the transactions that are queued.
  virtual ~Store() = default;

  // Returns at once. `done` must not block; it runs on any thread, perhaps this one, with:
  //   OK               the transaction is on disk;
  //   STALE_STATE      a condition or `expected_events` failed, or the id is taken;
  //   MATCH_PRUNED     the match was removed: here, as above, nothing is stored;
  //   DAMAGED          the match's last block does not decode: nothing is stored;
  //   INVALID_REQUEST  the blocks do not follow on from `expected_events`: nothing is stored;
  //   INTERNAL         the write would break an invariant of the log: nothing is stored;
  //   OVERLOADED       the queue is full: nothing is stored;
  //   OUTCOME_UNKNOWN  the disk failed: it may or may not be stored.
  void Commit(Transaction transaction, Done done) {
    Enqueue(std::move(transaction), std::move(done));
    Flush();
  }

  // The two halves of Commit, for a caller whose many transactions should share a sync. One that is
  // queued may wait until somebody flushes.
  virtual void Enqueue(Transaction transaction, Done done) = 0;
  virtual void Flush() = 0;

  // Commits and waits. Not for a thread that other commits depend on.
  absl::Status CommitAndWait(Transaction transaction);

  // Fails with UNKNOWN_MATCH if there never was one, and with MATCH_PRUNED if it was removed.
  // ReadBlocks does the same. Listings skip a removed match; the feed keeps its entries.
  virtual absl::StatusOr<StoredMatch> GetMatch(std::string_view id) const = 0;

  // Fails as DAMAGED if GetMatch would not find a match that was listed.
  virtual absl::Status CheckId(const StoredMatch& /*listed*/) const { return absl::OkStatus(); }

  // Up to `limit` matches, oldest first; fewer if their headers are large, and none only at the
  // end. A match whose last block is damaged or missing is still returned here and by GetMatch,
  // counted up to that block's first event, so that whoever reads its events finds the damage.
  virtual absl::StatusOr<std::vector<StoredMatch>> ListMatches(std::string_view cursor,
                                                               size_t limit) const = 0;

  // The same, newest first. It takes the same cursors, and continues with the matches before them.
  virtual absl::StatusOr<std::vector<StoredMatch>> ListNewestMatches(std::string_view cursor,
                                                                     size_t limit) const = 0;

  // The matches with these numbers, in this order, skipping numbers that no match has. It stops
  // early at 4 MiB. Once a match can be read, so can all with lower numbers.
  virtual absl::StatusOr<std::vector<StoredMatch>> GetMatches(
      std::span<const uint64_t> numbers) const = 0;

  // The ids of up to `limit` removed matches, in an order of the store's own; none only at the end.
  // `after` is the last id of the page before, or empty.
  virtual absl::StatusOr<std::vector<std::string>> ListRemoved(std::string_view after,
                                                               size_t limit) const = 0;

  // Up to `limit` consecutive blocks from index `first`, each as full as it is so far. It stops
  // early at 4 MiB, at the match's end, and before a block that is missing or damaged; if that is
  // the first one asked for, and not past the end, it fails as DAMAGED.
  virtual absl::StatusOr<std::vector<Block>> ReadBlocks(std::string_view id, uint32_t first,
                                                        uint32_t limit) const = 0;

  // Up to `limit` entries in the order of their commits; none only at the end.
  virtual absl::StatusOr<std::vector<FeedEntry>> ReadFeed(std::string_view cursor,
                                                          size_t limit) const = 0;

  // The same, but it may skip entries that only add events, with no summary or notice, though
  // never the feed's last. It is for readers that care only when matches start and end.
  virtual absl::StatusOr<std::vector<FeedEntry>> SkimFeed(std::string_view cursor,
                                                          size_t limit) const {
    return ReadFeed(cursor, limit);
  }

  // The cursor after the feed's last entry. Empty if it has none.
  virtual absl::StatusOr<std::string> FeedEnd() const = 0;

  virtual absl::StatusOr<std::optional<std::string>> Get(Table table,
                                                         std::string_view key) const = 0;

  // Up to `limit` rows with keys in [begin, end), in byte order. An empty `end` is the table's end.
  virtual absl::StatusOr<std::vector<Row>> Scan(Table table, std::string_view begin,
                                                std::string_view end, size_t limit) const = 0;

  // Visits every row in that range, reading a page at a time, until `visit` fails. It may write.
  absl::Status ForEachRow(Table table, std::string_view begin, std::string_view end,
                          absl::FunctionRef<absl::Status(Row&&)> visit) const;

  // Fails if a write to a match would, for a cause that a write of rows alone does not meet.
  virtual absl::Status CheckMatchesAreWritable() { return absl::OkStatus(); }

  // Rewrites the store's files, so that they hold nothing that was deleted or overwritten before
  // the call. It blocks for as long as that takes, while reads and writes go on.
  virtual absl::Status Compact() = 0;

  // Adds to `folder`, which exists, a copy of all that was acknowledged before the call, while
  // reads and writes go on. A database with tools of its own for that refuses, and names them.
  virtual absl::Status Backup(const std::string& folder) = 0;

  // `listener` is told which matches were written, once the writes can be read. It must not block.
  // It replaces the one before, which is not running and is never called again once this returns.
  // An empty list means that the store was rewound, so that any match may have changed.
  virtual void SetListener(Listener listener) = 0;
};

}  // namespace scoresheet
