// How summaries lie in Table::kSummaries. docs/telemetry.md lists the keys.
//
// A generation is one whole set of summaries. A rebuild fills a new one beside the one in use, and
// one write of a checkpoint changes over.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "services/store/store.h"
#include "services/summaries/slice.h"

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

// Every change to a generation is one transaction, conditional on its checkpoint.
struct Checkpoint {
  std::string generation = std::string(kGenerationBytes, '\0');
  std::string cursor;  // Of the feed.
  Time complete_at_ms;
  uint64_t revision = 0;  // Rises when figures change.
  int64_t matches = 0;
  int64_t unreadable = 0;
  bool has_leftovers = false;  // Rows of an older generation may remain.

  static void Fields(auto& self, auto& visit) {
    visit(self.generation, self.cursor, self.complete_at_ms, self.revision, self.matches,
          self.unreadable, self.has_leftovers);
  }
};

absl::StatusOr<Row> ReadRow(const Store& store, std::string key);

// The failure for a row that does not decode.
absl::Status DamagedSummaries();

// An absent row gives the empty value.
template <typename Value>
absl::StatusOr<Value> DecodeRow(const Row& row) {
  Value value;
  if (row.value && !Decode(*row.value, value)) return DamagedSummaries();
  return value;
}

// The keys of one generation. Each is longer than `prefix()`, and below `prefix() + "\xff"`.
class Keys {
 public:
  explicit Keys(const Checkpoint& checkpoint)
      : prefix_(kGenerationsBegin + checkpoint.generation) {}

  const std::string& prefix() const { return prefix_; }

  std::string Mark(std::string_view match) const { return prefix_ + "m" + std::string(match); }

  // A Slice follows, and the value is MatchTotals.
  std::string Totals(std::string_view game) const { return prefix_ + "t" + Encode(game); }

  // A Slice, the source and the stacks follow, and the value is SourceFigures.
  std::string Sources(std::string_view game, std::string_view kind, bool by_stacks) const {
    return prefix_ + "s" + Encode(game, kind, by_stacks);
  }

 private:
  std::string prefix_;
};

}  // namespace scoresheet::summaries
