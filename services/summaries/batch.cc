#include "services/summaries/batch.h"

#include <map>
#include <set>

#include "engine/core/status.h"
#include "services/base/executor.h"

namespace scoresheet::summaries {
namespace {

// A batch ends at whichever of these comes first, which bounds its time and its transaction.
constexpr size_t kEntriesPerBatch = 4096;
constexpr size_t kEventsPerBatch = 50'000;
constexpr size_t kRowsPerBatch = 20'000;
constexpr size_t kEntriesPerWave = 128;  // Folded side by side.

// What to do about one match.
struct Change {
  enum class Kind { kNone, kAdd, kRemove, kUnreadable, kForget };

  Kind kind = Kind::kNone;
  std::string game;
  Slice slice;
  Figures figures;
  uint32_t events = 0;
};

absl::StatusOr<Change> ChangeFor(const Archive& archive, const Keys& keys, const std::string& id) {
  const absl::StatusOr<MatchRecord> match = archive.Find(id);
  if (IsPruned(match.status())) return match.status();
  if (absl::IsNotFound(match.status()) || (match.ok() && !match->finished())) return Change{};
  ASSIGN_OR_RETURN(const Row mark, ReadRow(archive.store(), keys.Mark(id)));
  if (mark.value == kUnreadableMark) return Change{};
  RETURN_IF_ERROR(match.status());
  if (BelongsInSummaries(*match) == mark.value.has_value()) return Change{};

  Change change{.kind = mark.value ? Change::Kind::kRemove : Change::Kind::kAdd,
                .game = match->header.game(),
                .events = match->events};
  ASSIGN_OR_RETURN(change.slice, SliceOf(archive, *match));
  ASSIGN_OR_RETURN(change.figures, FiguresOf(archive, *match));
  return change;
}

class BatchMaker {
 public:
  BatchMaker(const Archive& archive, const Checkpoint& before, const Effort& effort)
      : archive_(archive), keys_(before), effort_(effort), batch_{.after = before} {}

  absl::StatusOr<Batch> Make(int64_t now_ms) && {
    ASSIGN_OR_RETURN(const std::vector<FeedEntry> entries, ReadAhead());
    std::span<const FeedEntry> left = entries;
    while (!left.empty() && events_ < kEventsPerBatch && rows_ < kRowsPerBatch) {
      const std::span<const FeedEntry> wave = left.first(std::min(left.size(), kEntriesPerWave));
      RETURN_IF_ERROR(AddWave(wave));
      batch_.after.cursor = wave.back().cursor;
      left = left.subspan(wave.size());
    }
    batch_.reached_end = left.empty() && entries.size() < kEntriesPerBatch;
    if (batch_.reached_end) batch_.after.complete_at_ms = now_ms;
    if (!changes_.empty()) ++batch_.after.revision;
    for (const auto& [place, figures] : changes_) {
      RETURN_IF_ERROR(WriteSlice(place.first, place.second, figures));
    }
    return std::move(batch_);
  }

 private:
  // Fewer than `kEntriesPerBatch` only at the feed's end.
  absl::StatusOr<std::vector<FeedEntry>> ReadAhead() {
    std::vector<FeedEntry> entries;
    while (entries.size() < kEntriesPerBatch) {
      std::string& cursor = entries.empty() ? batch_.after.cursor : entries.back().cursor;
      auto more = archive_.store().SkimFeed(cursor, kEntriesPerBatch - entries.size());
      if (entries.empty() && !cursor.empty() &&
          ReasonOf(more.status()) == v1::REASON_INVALID_CURSOR) {
        cursor.clear();  // The store was restored or migrated.
        continue;
      }
      RETURN_IF_ERROR(more.status());
      if (more->empty()) break;
      std::move(more->begin(), more->end(), std::back_inserter(entries));
    }
    return entries;
  }

  absl::Status AddWave(std::span<const FeedEntry> wave) {
    // One look is enough for a batch, because it comes after all of the batch's entries were read.
    std::vector<const std::string*> ids;
    for (const FeedEntry& entry : wave) {
      if (seen_.insert(entry.match).second) ids.push_back(&entry.match);
    }
    std::vector<absl::StatusOr<Change>> changes(ids.size(), absl::CancelledError("given up"));
    const auto look = [&](size_t i) {
      if (!effort_.give_up()) changes[i] = ChangeFor(archive_, keys_, *ids[i]);
    };
    if (effort_.all_cores) {
      ParallelFor(ids.size(), look);
    } else {
      for (size_t i = 0; i < ids.size(); ++i) look(i);
    }

    for (size_t i = 0; i < ids.size(); ++i) {
      // A pruned match stays in the figures, and only its mark goes.
      if (IsPruned(changes[i].status())) changes[i] = Change{Change::Kind::kForget};
      // One bad match must not hold up all the others for ever.
      if (IsUnreadable(changes[i].status())) changes[i] = Change{Change::Kind::kUnreadable};
      RETURN_IF_ERROR(changes[i].status());
      Apply(*ids[i], *changes[i]);
    }
    return absl::OkStatus();
  }

  void Apply(const std::string& id, const Change& change) {
    if (change.kind == Change::Kind::kNone) return;
    Row& mark = batch_.writes.emplace_back(Row{Table::kSummaries, keys_.Mark(id)});
    if (change.kind == Change::Kind::kForget) return;
    if (change.kind == Change::Kind::kUnreadable) {
      mark.value = kUnreadableMark;
      ++batch_.after.unreadable;
      return;
    }
    const bool add = change.kind == Change::Kind::kAdd;
    if (add) mark.value = kCountedMark;
    batch_.after.matches += add ? 1 : -1;
    events_ += change.events;

    Figures& figures = changes_[{change.game, change.slice}];
    rows_ -= figures.sources.size();
    figures.Merge(change.figures, add ? Sign::kAdd : Sign::kRemove);
    rows_ += figures.sources.size();
  }

  absl::Status WriteSlice(const std::string& game, const Slice& slice, const Figures& change) {
    RETURN_IF_ERROR(AddToRow(keys_.Totals(game) + Encode(slice), change.totals));
    for (const auto& [key, counts] : change.sources) {
      const auto& [kind, source, stacks] = key;
      const std::string prefix = keys_.Sources(game, kind, stacks != kAnyStacks);
      RETURN_IF_ERROR(AddToRow(prefix + Encode(slice, source, stacks), counts));
    }
    return absl::OkStatus();
  }

  template <typename Value>
  absl::Status AddToRow(std::string key, const Value& change) {
    ASSIGN_OR_RETURN(Row row, ReadRow(archive_.store(), std::move(key)));
    ASSIGN_OR_RETURN(Value sum, DecodeRow<Value>(row));
    sum.Merge(change);
    row.value = sum == Value{} ? std::nullopt : std::optional(Encode(sum));
    batch_.writes.push_back(std::move(row));
    return absl::OkStatus();
  }

  const Archive& archive_;
  const Keys keys_;
  const Effort& effort_;
  Batch batch_;
  std::set<std::string> seen_;
  std::map<std::pair<std::string, Slice>, Figures> changes_;  // By game and slice.
  size_t events_ = 0;
  size_t rows_ = 0;
};

}  // namespace

absl::StatusOr<Batch> NextBatch(const Archive& archive, const Checkpoint& before, int64_t now_ms,
                                const Effort& effort) {
  return BatchMaker(archive, before, effort).Make(now_ms);
}

}  // namespace scoresheet::summaries
