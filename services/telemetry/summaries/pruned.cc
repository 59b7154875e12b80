#include "services/telemetry/summaries/pruned.h"

#include <spdlog/spdlog.h>

#include "engine/core/status.h"
#include "services/matches/open_seeds.h"
#include "services/telemetry/summaries/held.h"

namespace scoresheet::summaries {
namespace {

constexpr char kPrunedCountKey[] = "pn";
constexpr char kUnsettledBegin[] = "q";  // The match's id follows.
constexpr char kUnsettledEnd[] = "q\xff";

std::string EncodePrunedMatch(const PrunedMatch& match) {
  const auto& [game, partition, figures] = match.contribution;
  ByteWriter out;
  out(match.belongs, game, partition, figures.totals, uint64_t{figures.pairs.size()});
  for (const auto& [pair, part] : figures.pairs) out(pair.first, pair.second, part);
  for (const auto& [key, counts] : figures.sources) {
    out(std::get<0>(key), std::get<1>(key), std::get<2>(key), counts);
  }
  return out.Take();
}

absl::StatusOr<PrunedMatch> DecodePrunedMatch(std::string_view bytes) {
  PrunedMatch match;
  auto& [game, partition, figures] = match.contribution;
  ByteReader in(bytes);
  uint64_t pairs = 0;
  in(match.belongs, game, partition, figures.totals, pairs);
  for (; pairs > 0 && in.ok(); --pairs) {
    SourcePair pair;
    in(pair.first, pair.second);
    in(figures.pairs[pair]);
  }
  while (!in.empty()) {
    Figures::Key key;
    std::apply(in, key);
    in(figures.sources[key]);
  }
  if (!in.done()) return DamagedSummaries();
  return match;
}

bool PrunedRowDecodes(const Row& row) {
  if (row.key.starts_with(kUnsettledBegin)) return DecodePrunedMatch(*row.value).ok();
  if (row.key == kPrunedCountKey) return DecodeRow<int64_t>(row).ok();
  if (row.key[1] == Keys::kTotals) return DecodeRow<MatchTotals>(row).ok();
  if (row.key[1] == Keys::kKinds) return DecodeRow<KindCount>(row).ok();
  if (row.key[1] == Keys::kPairs) return DecodeRow<MomentTable>(row).ok();
  return DecodeRow<SourceFigures>(row).ok();
}

absl::Status ReleasePruned(Store& store) {
  constexpr size_t kMatchesPerBatch = 16;  // A match's figures can take megabytes.
  while (true) {
    ASSIGN_OR_RETURN(const auto released, FindReleased(store, kHeldPruned, kMatchesPerBatch));
    if (released.empty()) return absl::OkStatus();
    Transaction transaction;
    for (const auto& [id, row] : released) {
      transaction.conditions.push_back(row);
      transaction.writes.push_back({row.table, row.key});
      transaction.writes.push_back({row.table, HeldMarkKey(id)});
      transaction.writes.push_back({row.table, kUnsettledBegin + id, row.value});
    }
    RETURN_IF_ERROR(store.CommitAndWait(std::move(transaction)));
  }
}

}  // namespace

absl::StatusOr<std::vector<Row>> PrunedMatchRows(const MatchRepository& repository,
                                                 const MatchRecord& match) {
  absl::StatusOr<Contribution> contribution = ContributionOf(repository, match);
  PrunedMatch pruned;
  if (!IsUnreadable(contribution.status())) {
    RETURN_IF_ERROR(contribution.status());
    pruned = {BelongsInSummaries(match), *std::move(contribution)};
  }
  ASSIGN_OR_RETURN(const std::string open,
                   FindOpenMatchWithSeed(repository.store(), SeedKey(match)));
  if (!pruned.belongs || open.empty()) {
    return std::vector{
        Row{Table::kSummaries, kUnsettledBegin + match.id, EncodePrunedMatch(pruned)}};
  }
  const std::string mark = kOpenMark + Encode(match.header.game(), pruned.contribution.partition);
  return std::vector{Row{Table::kSummaries, HeldKey(kHeldPruned, match), EncodePrunedMatch(pruned)},
                     Row{Table::kSummaries, HeldMarkKey(match.id), mark}};
}

absl::StatusOr<std::optional<PrunedMatch>> ReadPrunedMatch(const Store& store,
                                                           std::string_view id) {
  ASSIGN_OR_RETURN(const Row row, ReadRow(store, kUnsettledBegin + std::string(id)));
  if (!row.value) return std::nullopt;
  ASSIGN_OR_RETURN(PrunedMatch match, DecodePrunedMatch(*row.value));
  return std::optional(std::move(match));
}

absl::StatusOr<bool> SettlePruned(Store& store) {
  constexpr size_t kMatchesPerBatch = 256;
  RETURN_IF_ERROR(ReleasePruned(store));
  ASSIGN_OR_RETURN(const Row current, ReadRow(store, kCurrentKey));
  ASSIGN_OR_RETURN(const Row rebuild, ReadRow(store, kRebuildKey));
  if (rebuild.value) return true;
  ASSIGN_OR_RETURN(const auto rows,
                   store.Scan(Table::kSummaries, kUnsettledBegin, kUnsettledEnd, kMatchesPerBatch));
  if (rows.empty()) return true;

  ASSIGN_OR_RETURN(Checkpoint checkpoint, DecodeCheckpoint(current));
  Transaction transaction{.conditions = {current, rebuild}};
  Changes generation;
  Changes sums;
  for (const Row& row : rows) {
    if (generation.rows() + sums.rows() >= kRowsPerStep) break;
    ASSIGN_OR_RETURN(const PrunedMatch match, DecodePrunedMatch(*row.value));
    ASSIGN_OR_RETURN(const Row mark, ReadRow(store, Keys(checkpoint).Mark(row.key.substr(1))));
    RETURN_IF_ERROR(generation.AddMarked(mark.value, match.contribution, Sign::kRemove));
    if (match.belongs) sums.Add(match.contribution, Sign::kAdd);
    transaction.writes.push_back({Table::kSummaries, mark.key});
    transaction.writes.push_back({Table::kSummaries, row.key});
  }
  RETURN_IF_ERROR(generation.Write(store, checkpoint, transaction.writes));
  RETURN_IF_ERROR(WritePrunedSums(store, sums, transaction.writes));
  ++checkpoint.revision;
  transaction.writes.push_back({Table::kSummaries, kCurrentKey, Encode(checkpoint)});
  RETURN_IF_ERROR(store.CommitAndWait(std::move(transaction)));
  return false;
}

absl::Status WritePrunedSums(const Store& store, const Changes& changes, std::vector<Row>& writes) {
  ASSIGN_OR_RETURN(const int64_t before, CountPruned(store));
  writes.push_back({Table::kSummaries, kPrunedCountKey, Encode(before + changes.matches())});
  return changes.Write(store, Keys::OfPruned(), writes);
}

absl::StatusOr<int64_t> CountPruned(const Store& store) {
  ASSIGN_OR_RETURN(const Row row, ReadRow(store, kPrunedCountKey));
  return DecodeRow<int64_t>(row);
}

absl::Status DropDamagedPrunedSums(Store& store) {
  return store.ForEachRow(
      Table::kSummaries, Keys::OfPruned().prefix(), kUnsettledEnd, [&store](const Row& row) {
        if (PrunedRowDecodes(row)) return absl::OkStatus();
        spdlog::error("dropping a damaged row of the sums of pruned matches");
        return store.CommitAndWait({.conditions = {row}, .writes = {{row.table, row.key}}});
      });
}

}  // namespace scoresheet::summaries
