#include "services/telemetry/summaries/upgrade.h"

#include "engine/core/status.h"
#include "services/telemetry/summaries/pruned.h"

namespace scoresheet::summaries {
namespace {

// The values of release 0.1.0's rows.

struct OldWins {
  int64_t seats = 0;
  int64_t wins = 0;

  static void Fields(auto& self, auto& visit) { visit(self.seats, self.wins); }
};

struct OldOffers {
  OldWins picked;
  OldWins passed;

  static void Fields(auto& self, auto& visit) { visit(self.picked, self.passed); }
};

WinCounts WinCountsOf(const OldWins& with, const OldWins& without) {
  return {.cells = {without.seats - without.wins, without.wins, with.seats - with.wins, with.wins}};
}

bool DecodeOldTotals(std::string_view bytes, MatchTotals& totals) {
  OldWins seats;
  std::vector<Keyed<std::string, int64_t>> kinds;
  const bool whole = Decode(bytes, totals.matches, totals.reported, seats, kinds);
  totals.seats = WinCountsOf({}, seats);
  totals.legacy = totals.matches;
  return whole;
}

bool DecodeOldSource(std::string_view bytes, SourceFigures& source) {
  int64_t total_high = 0;
  uint64_t total_low = 0;
  OldWins held;
  OldWins started;
  std::vector<Keyed<int64_t, OldOffers>> stages;
  const bool whole = Decode(bytes, source.matches, source.triggers, total_high, total_low,
                            source.values, held, started, stages);
  source.total_value = Decimal(absl::MakeInt128(total_high, total_low));
  source.held = WinCountsOf(held, {});
  source.started = WinCountsOf(started, {-started.seats, -started.wins});
  for (const auto& [stage, offers] : stages) {
    source.stages.push_back({stage, WinCountsOf(offers.picked, offers.passed)});
  }
  return whole;
}

// `key` is what follows the generation. Empty if the row is damaged, and its sums lost.
std::optional<Contribution> DecodeOldRow(std::string_view key, std::string_view value) {
  Contribution contribution;
  bool whole = false;
  if (key.front() == Keys::kTotals) {
    whole = Decode(key.substr(1), contribution.game, contribution.partition) &&
            DecodeOldTotals(value, contribution.figures.totals);
  } else {
    Figures::Key source;
    auto& [kind, name, stacks] = source;
    bool by_stacks = false;
    whole = Decode(key.substr(1), contribution.game, kind, by_stacks, contribution.partition, name,
                   stacks) &&
            DecodeOldSource(value, contribution.figures.sources[source]);
  }
  return whole ? std::optional(std::move(contribution)) : std::nullopt;
}

absl::StatusOr<Contribution> OldContributionOf(const MatchRepository& repository,
                                               std::string_view id) {
  ASSIGN_OR_RETURN(const MatchRecord match, repository.Find(id));
  const CountingOptions counting{.seats = match.header.seats(), .legacy = true};
  Contribution contribution{.game = match.header.game()};
  ASSIGN_OR_RETURN(contribution.partition, PartitionOf(repository, match));
  ASSIGN_OR_RETURN(contribution.figures, FiguresOf(repository, match, counting));
  contribution.figures.totals.legacy = contribution.figures.totals.matches;
  return contribution;
}

// Both return the rows that they have dealt with.

absl::StatusOr<std::vector<Row>> AddOldSums(const Store& store, const Keys& old, Changes& sums) {
  constexpr size_t kRowsPerBatch = 4096;
  ASSIGN_OR_RETURN(auto rows, store.Scan(Table::kSummaries, old.prefix() + Keys::kSources,
                                         old.prefix() + '\xff', kRowsPerBatch));
  for (const Row& row : rows) {
    const std::optional<Contribution> contribution =
        DecodeOldRow(row.key.substr(old.prefix().size()), *row.value);
    if (contribution) sums.Add(*contribution, Sign::kAdd);
  }
  return rows;
}

absl::StatusOr<std::vector<Row>> SubtractStoredMatches(const MatchRepository& repository,
                                                       const Keys& old,
                                                       const ExecutionPolicy& policy,
                                                       Changes& sums) {
  constexpr size_t kMatchesPerBatch = 256;
  const std::string first = old.Mark("");
  ASSIGN_OR_RETURN(auto marks, repository.store().Scan(Table::kSummaries, first, first + '\xff',
                                                       kMatchesPerBatch));
  std::vector<absl::StatusOr<Contribution>> contributions(marks.size(),
                                                          absl::CancelledError("cancelled"));
  policy.ForEach(marks.size(), [&](size_t i) {
    if (marks[i].value != kCountedMark) return;
    contributions[i] = OldContributionOf(repository, marks[i].key.substr(first.size()));
  });
  for (size_t i = 0; i < marks.size(); ++i) {
    const absl::Status& status = contributions[i].status();
    // Left in, it would count twice once a server that has its rules came to it.
    if (ReasonOf(status) == v1::REASON_UNKNOWN_GAME)
      return Within("cannot upgrade the summaries", status);
    // The sums are also all that is left of a match that no longer folds.
    if (marks[i].value != kCountedMark || IsPruned(status) || IsUnreadable(status)) continue;
    RETURN_IF_ERROR(status);
    sums.Add(*contributions[i], Sign::kRemove);
  }
  return marks;
}

}  // namespace

std::optional<Checkpoint> UpgradeCheckpoint(std::string_view bytes) {
  Checkpoint old;
  if (!Decode(bytes, old.generation, old.cursor, old.complete_at_ms, old.revision, old.matches,
              old.unreadable, old.has_old_generations)) {
    return std::nullopt;
  }
  // Every server must choose the same new generation, with no write.
  Checkpoint fresh{
      .generation = old.generation, .has_old_generations = true, .inherited = old.generation};
  for (char& byte : fresh.generation) byte = static_cast<char>(~byte);
  return fresh;
}

absl::StatusOr<bool> InheritPrunedSums(const MatchRepository& repository,
                                       const ExecutionPolicy& policy) {
  Store& store = repository.store();
  ASSIGN_OR_RETURN(const Row current, ReadRow(store, kCurrentKey));
  ASSIGN_OR_RETURN(Checkpoint checkpoint, DecodeCheckpoint(current));
  if (!checkpoint.inherited) return true;

  const Keys old(Checkpoint{.generation = *checkpoint.inherited});
  Changes sums;
  std::vector<Row> writes;
  ASSIGN_OR_RETURN(const auto tombstones, store.Scan(Table::kTombstones, "", "", 1));
  if (!tombstones.empty()) {
    ASSIGN_OR_RETURN(writes, AddOldSums(store, old, sums));
    if (writes.empty()) {
      ASSIGN_OR_RETURN(writes, SubtractStoredMatches(repository, old, policy, sums));
    }
  }
  for (Row& row : writes) row.value.reset();
  if (writes.empty()) {
    checkpoint.inherited.reset();
  } else {
    RETURN_IF_ERROR(WritePrunedSums(store, sums, writes));
  }
  ++checkpoint.revision;
  writes.push_back({Table::kSummaries, kCurrentKey, Encode(checkpoint)});
  RETURN_IF_ERROR(store.CommitAndWait({.conditions = {current}, .writes = std::move(writes)}));
  return !checkpoint.inherited;
}

}  // namespace scoresheet::summaries
