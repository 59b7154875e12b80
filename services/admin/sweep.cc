#include "services/admin/sweep.h"

#include "engine/core/bytes.h"
#include "engine/core/status.h"
#include "services/log/attempt_rings.h"
#include "services/matches/index/indexer.h"
#include "services/matches/tombstones.h"

namespace scoresheet {
namespace {

constexpr char kPendingPrefix = '!';  // No id has it.
static_assert(kPendingPrefix < kFirstTombstoneKey[0]);

// Gathers deletions into few transactions, which keep their order.
class BatchDeleter {
 public:
  explicit BatchDeleter(Store& store) : store_(store) {}

  absl::Status Delete(const Row& row) {
    constexpr size_t kRowsPerCommit = 8192;
    rows_.push_back({row.table, row.key});
    return rows_.size() < kRowsPerCommit ? absl::OkStatus() : Flush();
  }

  absl::Status DeletePrefix(Table table, const std::string& prefix) {
    return store_.ForEachRow(table, prefix, prefix + '\xff',
                             [this](const Row& row) { return Delete(row); });
  }

  absl::Status Flush() { return store_.CommitAndWait({.writes = std::exchange(rows_, {})}); }

 private:
  Store& store_;
  std::vector<Row> rows_;
};

absl::Status SweepMatch(BatchDeleter& deleter, const std::string& id) {
  RETURN_IF_ERROR(deleter.DeletePrefix(Table::kSnapshots, id + '/'));
  RETURN_IF_ERROR(deleter.DeletePrefix(Table::kReports, id + '/'));
  for (const std::string& prefix : AttemptPrefixes(id)) {
    RETURN_IF_ERROR(deleter.DeletePrefix(Table::kAttempts, prefix));
  }
  return absl::OkStatus();
}

}  // namespace

Row PendingSweepRow(const StoredMatch& match) {
  return {Table::kTombstones, kPendingPrefix + match.id, Encode(match.number)};
}

absl::Status SweepPruned(const MatchRepository& repository) {
  constexpr size_t kMatchesPerBatch = 1024;
  Store& store = repository.store();
  while (true) {
    ASSIGN_OR_RETURN(const std::vector<Row> pending,
                     store.Scan(Table::kTombstones, "", kFirstTombstoneKey, kMatchesPerBatch));
    if (pending.empty()) return absl::OkStatus();
    std::vector<uint64_t> numbers;
    for (const Row& row : pending) {
      if (uint64_t number = 0; Decode(*row.value, number)) numbers.push_back(number);
    }
    RETURN_IF_ERROR(UnindexRemoved(repository, numbers));

    BatchDeleter deleter(store);
    for (const Row& row : pending) {
      RETURN_IF_ERROR(SweepMatch(deleter, row.key.substr(1)));
      RETURN_IF_ERROR(deleter.Delete(row));
    }
    RETURN_IF_ERROR(deleter.Flush());
  }
}

}  // namespace scoresheet
