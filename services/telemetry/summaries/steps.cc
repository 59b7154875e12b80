#include "services/telemetry/summaries/steps.h"

#include "engine/core/status.h"
#include "services/base/secrets.h"
#include "services/telemetry/summaries/deferred.h"
#include "services/telemetry/summaries/held.h"
#include "services/telemetry/summaries/pruned.h"
#include "services/telemetry/summaries/upgrade.h"

namespace scoresheet::summaries {
namespace {

absl::StatusOr<bool> FollowFeed(const MatchRepository& repository, int64_t now_ms,
                                const ExecutionPolicy& policy) {
  ASSIGN_OR_RETURN(const Row current, ReadRow(repository.store(), kCurrentKey));
  ASSIGN_OR_RETURN(const auto before, DecodeCheckpoint(current));
  ASSIGN_OR_RETURN(Batch batch, NextBatch(repository, before, now_ms, policy));
  if (batch.writes.empty() && batch.after.cursor == before.cursor) return batch.reached_end;

  batch.writes.push_back({Table::kSummaries, kCurrentKey, Encode(batch.after)});
  RETURN_IF_ERROR(repository.store().CommitAndWait(
      {.conditions = {current}, .writes = std::move(batch.writes)}));
  return batch.reached_end;
}

}  // namespace

absl::StatusOr<bool> ContinueCatchUp(const MatchRepository& repository, int64_t now_ms,
                                     const ExecutionPolicy& policy) {
  ASSIGN_OR_RETURN(const bool followed, FollowFeed(repository, now_ms, policy));
  if (!followed) return false;
  ASSIGN_OR_RETURN(const bool inherited, InheritPrunedSums(repository, policy));
  if (!inherited) return false;
  return SettlePruned(repository.store());
}

absl::Status BeginRebuild(Store& store) {
  RETURN_IF_ERROR(DropDamagedPrunedSums(store));
  ASSIGN_OR_RETURN(const Row rebuild, ReadRow(store, kRebuildKey));
  if (rebuild.value && DecodeCheckpoint(rebuild).ok()) return absl::OkStatus();

  // Random and not sequential, because the checkpoint in use may be what is damaged.
  Checkpoint fresh{.has_old_generations = true};
  for (bool used = true; used;) {
    fresh.generation = SecureRandomBytes(kGenerationBytes);
    const std::string prefix = Keys(fresh).prefix();
    ASSIGN_OR_RETURN(const auto rows, store.Scan(Table::kSummaries, prefix, prefix + '\xff', 1));
    used = !rows.empty() || fresh.generation == Checkpoint().generation;
  }
  return store.CommitAndWait(
      {.conditions = {rebuild}, .writes = {{Table::kSummaries, kRebuildKey, Encode(fresh)}}});
}

absl::StatusOr<bool> ContinueRebuild(const MatchRepository& repository, int64_t now_ms,
                                     const ExecutionPolicy& policy) {
  ASSIGN_OR_RETURN(const Row rebuild, ReadRow(repository.store(), kRebuildKey));
  if (!rebuild.value) return true;
  ASSIGN_OR_RETURN(auto before, DecodeCheckpoint(rebuild));
  before.inherited.reset();  // A rebuild that release 0.1.0 began starts again.
  // Read before the feed is, so that the new generation is never behind the one that it replaces.
  ASSIGN_OR_RETURN(const Row current, ReadRow(repository.store(), kCurrentKey));
  if (DecodeCheckpoint(current).value_or(Checkpoint()).inherited) {
    // Switching generations now would lose the inherited sums.
    RETURN_IF_ERROR(InheritPrunedSums(repository, policy).status());
    return false;
  }
  ASSIGN_OR_RETURN(Batch batch, NextBatch(repository, before, now_ms, policy));

  Transaction transaction{.conditions = {rebuild}, .writes = std::move(batch.writes)};
  if (batch.reached_end) {
    transaction.conditions.push_back(current);
    transaction.writes.push_back({Table::kSummaries, kRebuildKey, std::nullopt});
  }
  transaction.writes.push_back(
      {Table::kSummaries, batch.reached_end ? kCurrentKey : kRebuildKey, Encode(batch.after)});
  RETURN_IF_ERROR(repository.store().CommitAndWait(std::move(transaction)));
  return batch.reached_end;
}

absl::StatusOr<bool> DeleteOldGenerations(Store& store) {
  constexpr size_t kRowsPerBatch = 16'384;
  ASSIGN_OR_RETURN(const Row current, ReadRow(store, kCurrentKey));
  ASSIGN_OR_RETURN(const Row rebuild, ReadRow(store, kRebuildKey));
  ASSIGN_OR_RETURN(auto checkpoint, DecodeCheckpoint(current));
  if (!checkpoint.has_old_generations || checkpoint.inherited) return true;
  if (rebuild.value) return true;  // A rebuild ends with a sweep.

  const std::string kept = Keys(checkpoint).prefix();
  ASSIGN_OR_RETURN(auto rows,
                   store.Scan(Table::kSummaries, kGenerationsBegin, kept, kRowsPerBatch));
  if (rows.empty()) {
    ASSIGN_OR_RETURN(rows,
                     store.Scan(Table::kSummaries, kept + '\xff', kGenerationsEnd, kRowsPerBatch));
  }
  for (Row& row : rows) row.value.reset();
  checkpoint.has_old_generations = !rows.empty();
  if (rows.empty()) rows.push_back({Table::kSummaries, kCurrentKey, Encode(checkpoint)});
  RETURN_IF_ERROR(
      store.CommitAndWait({.conditions = {current, rebuild}, .writes = std::move(rows)}));
  return !checkpoint.has_old_generations;
}

absl::StatusOr<bool> IsCaughtUp(const MatchRepository& repository, const Checkpoint& checkpoint) {
  if (checkpoint.inherited) return false;
  const auto ahead = repository.store().ReadFeed(checkpoint.cursor, 1);
  if (ReasonOf(ahead.status()) == v1::REASON_INVALID_CURSOR) return false;
  RETURN_IF_ERROR(ahead.status());
  if (!ahead->empty()) return false;
  ASSIGN_OR_RETURN(const auto deferred, FindDeferred(repository, checkpoint, 1));
  if (!deferred.empty()) return false;
  for (const std::string& prefix : {Keys(checkpoint).Held(), std::string(kHeldPruned)}) {
    ASSIGN_OR_RETURN(const auto released, FindReleased(repository.store(), prefix, 1));
    if (!released.empty()) return false;
  }
  return true;
}

}  // namespace scoresheet::summaries
