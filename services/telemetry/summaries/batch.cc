#include "services/telemetry/summaries/batch.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

#include "engine/core/status.h"
#include "services/base/executor.h"
#include "services/telemetry/summaries/changes.h"
#include "services/telemetry/summaries/deferred.h"
#include "services/telemetry/summaries/held.h"
#include "services/telemetry/summaries/pruned.h"

namespace scoresheet::summaries {
namespace {

// A batch ends at the first of these and `kRowsPerStep`, which bounds its time and its transaction.
constexpr size_t kEntriesPerBatch = 4096;
constexpr size_t kEventsPerBatch = 50'000;
constexpr size_t kEntriesPerChunk = 128;  // Folded in parallel.

// What to do about one match: nothing, if the marks are the same.
struct Change {
  std::optional<std::string> old_mark;
  std::optional<std::string> mark;
  Contribution ended;  // For whichever of them is `kCountedMark`.
  uint32_t events = 0;
  std::optional<DeferredMatch> deferred;
  std::optional<Row> held;
};

absl::Status ChangeStored(const MatchRepository& repository, const Keys& keys, MatchRecord match,
                          Change& change) {
  // What was counted before its seed came into play again is known already.
  if (change.old_mark == kCountedMark) match.seed_shared_with.clear();
  const bool belongs = BelongsInSummaries(match);
  if (belongs && CountsAsOpen(match)) {
    if (match.finished()) change.held = {Table::kSummaries, HeldKey(keys.Held(), match), ""};
    if (change.old_mark) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Partition partition, CountedPartitionOf(repository, match));
    change.mark = kOpenMark + Encode(match.header.game(), partition);
    return absl::OkStatus();
  }
  if (belongs != (change.old_mark == kCountedMark)) {
    ASSIGN_OR_RETURN(change.ended, ContributionOf(repository, match));
    change.events = match.events;
  }
  change.mark = belongs ? std::optional<std::string>(kCountedMark) : std::nullopt;
  return absl::OkStatus();
}

absl::Status ChangePruned(const Store& store, const std::string& id, Change& change) {
  ASSIGN_OR_RETURN(std::optional<PrunedMatch> pruned, ReadPrunedMatch(store, id));
  if (!pruned && !change.old_mark) {
    ASSIGN_OR_RETURN(change.mark, store.Get(Table::kSummaries, HeldMarkKey(id)));
  }
  if (!pruned) return absl::OkStatus();
  change.ended = std::move(pruned->contribution);
  change.mark = pruned->belongs ? std::optional<std::string>(kCountedMark) : std::nullopt;
  return absl::OkStatus();
}

using MatchesById = std::map<std::string, StoredMatch>;

// The feed creates matches in the order of a listing, which reads them at a fraction of the cost.
// Any that this misses are looked up.
MatchesById ListCreated(const Store& store, std::span<const FeedEntry> entries) {
  MatchesById listed;
  const size_t created = std::ranges::count(entries, true, &FeedEntry::created);
  if (created < 2) return listed;
  const auto first = store.GetMatch(std::ranges::find(entries, true, &FeedEntry::created)->match);
  if (!first.ok()) return listed;
  auto rest = store.ListMatches(first->cursor, created - 1);
  if (!rest.ok()) return listed;
  for (StoredMatch& match : *rest) listed.emplace(std::string(match.id), std::move(match));
  return listed;
}

absl::StatusOr<Change> ChangeFor(const MatchRepository& repository, const Keys& keys,
                                 const FeedEntry& entry, const MatchesById& listed) {
  const auto stored = listed.find(entry.match);
  const absl::StatusOr<MatchRecord> match =
      stored != listed.end() ? repository.Read(stored->second) : repository.Find(entry.match);
  if (absl::IsNotFound(match.status()) && !IsPruned(match.status())) return Change{};
  const bool in_play = match.ok() && !match->finished() && BelongsInSummaries(*match);
  if (in_play && !entry.created) return Change{};

  ASSIGN_OR_RETURN(const Row mark, ReadRow(repository.store(), keys.Mark(entry.match)));
  Change change{.old_mark = mark.value, .mark = mark.value};
  if (mark.value == kUnreadableMark) return change;
  const absl::Status status =
      match.ok() ? ChangeStored(repository, keys, *match, change) : match.status();
  if (IsPruned(status)) {
    RETURN_IF_ERROR(ChangePruned(repository.store(), entry.match, change));
  } else if (ReasonOf(status) == v1::REASON_UNKNOWN_GAME) {
    change.deferred = {match->header.game(), match->header.version(), match->id};
  } else if (IsUnreadable(status)) {
    change.mark = kUnreadableMark;  // One bad match must not block all the others.
  } else {
    RETURN_IF_ERROR(status);
  }
  return change;
}

class BatchBuilder {
 public:
  BatchBuilder(const MatchRepository& repository, const Checkpoint& before,
               const ExecutionPolicy& policy)
      : repository_(repository), keys_(before), policy_(policy), batch_{.after = before} {}

  absl::StatusOr<Batch> Build(int64_t now_ms) && {
    ASSIGN_OR_RETURN(const std::vector<FeedEntry> entries, ReadAhead());
    ASSIGN_OR_RETURN(const auto deferred,
                     FindDeferred(repository_, batch_.after, kEntriesPerChunk));
    ASSIGN_OR_RETURN(const auto released,
                     FindReleased(repository_.store(), keys_.Held(), kEntriesPerChunk));
    RETURN_IF_ERROR(AddWaiting(deferred, released));
    std::span<const FeedEntry> left = entries;
    while (!left.empty() && events_ < kEventsPerBatch && changes_.rows() < kRowsPerStep) {
      const std::span<const FeedEntry> chunk = left.first(std::min(left.size(), kEntriesPerChunk));
      ASSIGN_OR_RETURN(const size_t added, AddChunk(chunk));
      batch_.after.cursor = chunk[added - 1].cursor;
      left = left.subspan(added);
      if (TimeSliceIsUp()) break;
    }
    batch_.reached_end = left.empty() && entries.size() < kEntriesPerBatch &&
                         deferred.size() < kEntriesPerChunk && released.size() < kEntriesPerChunk;
    if (batch_.reached_end) batch_.after.complete_at_ms = now_ms;
    RETURN_IF_ERROR(changes_.Write(repository_.store(), batch_.after, batch_.writes));
    return std::move(batch_);
  }

 private:
  // Fewer than `kEntriesPerBatch` only at the feed's end.
  absl::StatusOr<std::vector<FeedEntry>> ReadAhead() {
    std::vector<FeedEntry> entries;
    while (entries.size() < kEntriesPerBatch) {
      std::string& cursor = entries.empty() ? batch_.after.cursor : entries.back().cursor;
      auto more = repository_.store().SkimFeed(cursor, kEntriesPerBatch - entries.size());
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

  absl::Status AddWaiting(std::span<const DeferredMatch> deferred,
                          std::span<const ReleasedMatch> released) {
    std::vector<FeedEntry> chunk;
    for (const DeferredMatch& match : deferred) {
      chunk.push_back({.match = match.id, .created = true});
      batch_.writes.push_back({Table::kSummaries, match.ToRow(keys_).key});
      --batch_.after.unreadable;
    }
    for (const ReleasedMatch& match : released) {
      chunk.push_back({.match = match.id, .created = true});
      batch_.writes.push_back({Table::kSummaries, match.row.key});
    }
    for (std::span<const FeedEntry> left = chunk; !left.empty();) {
      ASSIGN_OR_RETURN(const size_t added, AddChunk(left));
      left = left.subspan(added);
    }
    return absl::OkStatus();
  }

  absl::Status Defer(const DeferredMatch& match) {
    Row row = match.ToRow(keys_);
    ASSIGN_OR_RETURN(const Row stored, ReadRow(repository_.store(), row.key));
    if (stored.value) return absl::OkStatus();
    batch_.writes.push_back(std::move(row));
    ++batch_.after.unreadable;
    return absl::OkStatus();
  }

  // Returns how many of the entries there was time and memory for.
  absl::StatusOr<size_t> AddChunk(std::span<const FeedEntry> chunk) {
    // Each match is read once a batch, which is enough because that happens after all of the
    // batch's entries were read.
    std::vector<size_t> unseen;
    for (size_t i = 0; i < chunk.size(); ++i) {
      if (seen_.insert(chunk[i].match).second) unseen.push_back(i);
    }
    std::vector<std::optional<absl::StatusOr<Change>>> changes(unseen.size());
    const MatchesById listed = ListCreated(repository_.store(), chunk);
    std::atomic<size_t> rows = changes_.rows();
    policy_.ForEach(unseen.size(), [&](size_t i) {
      if (i > 0 && rows >= kRowsPerStep) return;
      const auto& change =
          changes[i].emplace(ChangeFor(repository_, keys_, chunk[unseen[i]], listed));
      if (change.ok()) rows += change->ended.figures.rows();
    });
    if (policy_.cancelled()) return absl::CancelledError("cancelled");
    size_t done = 0;
    for (; done < unseen.size() && changes[done]; ++done) {
      RETURN_IF_ERROR(changes[done]->status());
      RETURN_IF_ERROR(Apply(chunk[unseen[done]].match, **changes[done]));
    }
    for (size_t i = done; i < unseen.size(); ++i) seen_.erase(chunk[unseen[i]].match);
    return done < unseen.size() ? unseen[done] : chunk.size();
  }

  absl::Status Apply(const std::string& id, const Change& change) {
    if (change.deferred) return Defer(*change.deferred);
    if (change.held) batch_.writes.push_back(*change.held);
    if (change.mark == change.old_mark) return absl::OkStatus();
    batch_.writes.push_back({Table::kSummaries, keys_.Mark(id), change.mark});
    events_ += change.events;
    RETURN_IF_ERROR(changes_.AddMarked(change.old_mark, change.ended, Sign::kRemove));
    return changes_.AddMarked(change.mark, change.ended, Sign::kAdd);
  }

  const MatchRepository& repository_;
  const Keys keys_;
  const ExecutionPolicy& policy_;
  Batch batch_;
  std::set<std::string> seen_;
  Changes changes_;
  size_t events_ = 0;
};

}  // namespace

size_t ExecutionPolicy::ForEach(size_t count, const std::function<void(size_t)>& body) const {
  const auto unless_cancelled = [&](size_t i) {
    if (!cancelled()) body(i);
  };
  if (all_cores) return ParallelForTimeSlice(count, unless_cancelled);
  for (size_t i = 0; i < count; ++i) unless_cancelled(i);
  return count;
}

absl::StatusOr<Batch> NextBatch(const MatchRepository& repository, const Checkpoint& before,
                                int64_t now_ms, const ExecutionPolicy& policy) {
  return BatchBuilder(repository, before, policy).Build(now_ms);
}

}  // namespace scoresheet::summaries
