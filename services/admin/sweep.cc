#include "services/admin/sweep.h"

#include "engine/core/bytes.h"
#include "engine/core/status.h"
#include "services/log/attempt_rings.h"
#include "services/matches/index/indexer.h"
#include "services/matches/tombstones.h"

namespace scoresheet {
namespace {

constexpr char kNoteMark = '!';  // No id has it.
static_assert(kNoteMark < kFirstTombstoneKey[0]);

// Gathers deletions into few transactions, which keep their order.
class Broom {
 public:
  explicit Broom(Store& store) : store_(store) {}

  absl::Status Delete(const Row& row) {
    constexpr size_t kRowsPerCommit = 8192;
    rows_.push_back({row.table, row.key});
    return rows_.size() < kRowsPerCommit ? absl::OkStatus() : Flush();
  }

  absl::Status DeleteUnder(Table table, const std::string& prefix) {
    return store_.ForEachRow(table, prefix, prefix + '\xff',
                             [this](const Row& row) { return Delete(row); });
  }

  absl::Status Flush() { return store_.CommitAndWait({.writes = std::exchange(rows_, {})}); }

 private:
  Store& store_;
  std::vector<Row> rows_;
};

absl::Status SweepMatch(Broom& broom, const std::string& id) {
  RETURN_IF_ERROR(broom.DeleteUnder(Table::kSnapshots, id + '/'));
  RETURN_IF_ERROR(broom.DeleteUnder(Table::kReports, id + '/'));
  for (const std::string& prefix : AttemptPrefixes(id)) {
    RETURN_IF_ERROR(broom.DeleteUnder(Table::kAttempts, prefix));
  }
  return absl::OkStatus();
}

}  // namespace

Row SweepNote(const StoredMatch& match) {
  return {Table::kTombstones, kNoteMark + match.id, Encode(match.number)};
}

absl::Status SweepPruned(const MatchRepository& repository) {
  constexpr size_t kNotesAtOnce = 1024;
  Store& store = repository.store();
  while (true) {
    ASSIGN_OR_RETURN(const std::vector<Row> notes,
                     store.Scan(Table::kTombstones, "", kFirstTombstoneKey, kNotesAtOnce));
    if (notes.empty()) return absl::OkStatus();
    std::vector<uint64_t> numbers;
    for (const Row& note : notes) {
      if (uint64_t number = 0; Decode(*note.value, number)) numbers.push_back(number);
    }
    RETURN_IF_ERROR(UnindexRemoved(repository, numbers));

    Broom broom(store);
    for (const Row& note : notes) {
      RETURN_IF_ERROR(SweepMatch(broom, note.key.substr(1)));
      RETURN_IF_ERROR(broom.Delete(note));
    }
    RETURN_IF_ERROR(broom.Flush());
  }
}

}  // namespace scoresheet
