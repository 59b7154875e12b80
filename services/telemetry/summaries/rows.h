// The layout of Table::kSummaries. docs/internals/summaries.md lists the keys.
//
// A generation is one whole set of summaries of the stored matches. A rebuild fills a new one
// beside the one in use, and one write of a checkpoint switches to it.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "services/store/store.h"
#include "services/telemetry/summaries/partition.h"

namespace scoresheet::summaries {

// The checkpoints of the generation in use, and of the one being built.
inline constexpr char kCurrentKey[] = "c";
inline constexpr char kRebuildKey[] = "r";

// The rows of all generations lie between these.
inline constexpr char kGenerationsBegin[] = "g";
inline constexpr char kGenerationsEnd[] = "h";
inline constexpr size_t kGenerationBytes = 4;

// The values of a match's mark. A match without one is not in the figures.
inline constexpr char kCountedMark[] = "c";
inline constexpr char kUnreadableMark[] = "u";
inline constexpr char kOpenMark[] = "o";  // Its game and its partition follow.

// A step takes no more matches once it changes this many rows, which bounds its transaction.
inline constexpr size_t kRowsPerStep = 20'000;

// Every change to a generation is one transaction, conditional on its checkpoint.
struct Checkpoint {
  std::string generation = std::string(kGenerationBytes, '\0');
  std::string cursor;  // Of the feed.
  Time complete_at_ms;
  uint64_t revision = 0;  // Rises when figures change.
  int64_t matches = 0;
  int64_t unreadable = 0;
  bool has_old_generations = false;      // Rows of an older generation may remain.
  std::optional<std::string> inherited;  // A generation of release 0.1.0: see upgrade.h.

  static void Fields(auto& self, auto& visit) {
    visit(self.generation, self.cursor, self.complete_at_ms, self.revision, self.matches,
          self.unreadable, self.has_old_generations, self.inherited);
  }
};

// How many effects of one kind a partition has.
struct KindCount {
  int64_t effects = 0;

  void Merge(const KindCount& other) { effects += other.effects; }

  bool operator==(const KindCount&) const = default;
  static void Fields(auto& self, auto& visit) { visit(self.effects); }
};

absl::StatusOr<Row> ReadRow(const Store& store, std::string key);

// The failure for a row that does not decode.
absl::Status DamagedSummaries();

// An absent row gives the empty value.
template <typename Value>
absl::StatusOr<Value> DecodeRow(const Row& row) {
  Value value{};
  if (row.value && !Decode(*row.value, value)) return DamagedSummaries();
  return value;
}

// An absent row gives the first generation's.
absl::StatusOr<Checkpoint> DecodeCheckpoint(const Row& row);
absl::StatusOr<Checkpoint> ReadCurrentCheckpoint(const Store& store);

// The keys of one generation, or of the sums of pruned matches. Each is longer than `prefix()`, and
// below `prefix() + "\xff"`.
class Keys {
 public:
  // The letter that follows the prefix.
  static constexpr char kPairs = 'b';
  static constexpr char kKinds = 'k';
  static constexpr char kSources = 's';
  static constexpr char kTotals = 't';

  explicit Keys(const Checkpoint& checkpoint) : Keys(kGenerationsBegin + checkpoint.generation) {}
  static Keys OfPruned() { return Keys(std::string("p")); }

  const std::string& prefix() const { return prefix_; }

  std::string Mark(std::string_view match) const { return prefix_ + "m" + std::string(match); }

  // A game, its version and a match's id follow, and the value is DeferredMatch.
  std::string Deferred() const { return prefix_ + "d"; }

  // See held.h. The value is empty.
  std::string Held() const { return prefix_ + "h"; }

  // A Partition follows, and the value is MatchTotals.
  std::string Totals(std::string_view game) const { return prefix_ + kTotals + Encode(game); }

  // A Partition and the kind follow, and the value is KindCount.
  std::string Kinds(std::string_view game) const { return prefix_ + kKinds + Encode(game); }

  // A Partition, the source and the stacks follow, and the value is SourceFigures.
  std::string Sources(std::string_view game, std::string_view kind, bool by_stacks) const {
    return prefix_ + kSources + Encode(game, kind, by_stacks);
  }

  // A Partition and the two names of a SourcePair follow, and the value is MomentTable.
  std::string Pairs(std::string_view game) const { return prefix_ + kPairs + Encode(game); }

 private:
  explicit Keys(std::string prefix) : prefix_(std::move(prefix)) {}

  std::string prefix_;
};

}  // namespace scoresheet::summaries
