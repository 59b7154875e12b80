#include "services/summaries/answer.h"

#include "engine/core/status.h"
#include "services/base/paging.h"
#include "services/telemetry/present_figures.h"

namespace scoresheet {
namespace {

// Visits the rows under `prefix` for the scope's days, each with the rest of its key.
absl::Status ScanDays(const Store& store, const std::string& prefix, const v1::StatsScope& scope,
                      const std::function<absl::Status(std::string_view, const Row&)>& visit) {
  constexpr size_t kRowsAtOnce = 1024;
  std::string begin = prefix + Encode(scope.first_day());
  const std::string end = prefix + Encode(scope.last_day()) + '\xff';
  while (true) {
    ASSIGN_OR_RETURN(const auto rows, store.Scan(Table::kSummaries, begin, end, kRowsAtOnce));
    if (rows.empty()) return absl::OkStatus();
    for (const Row& row : rows) {
      RETURN_IF_ERROR(visit(std::string_view(row.key).substr(prefix.size()), row));
    }
    begin = rows.back().key + '\0';
  }
}

}  // namespace

absl::StatusOr<StatsAnswer> StatsAnswer::For(const Archive& archive,
                                             const v1::QueryStatsRequest& request) {
  ASSIGN_OR_RETURN(Selection selection,
                   Selection::Read(archive, request.filter(), request.scope()));
  StatsAnswer answer(std::move(selection));
  for (const int dimension : request.by()) {
    if (dimension == v1::DIMENSION_UNSPECIFIED || !v1::Dimension_IsValid(dimension)) {
      return Invalid("by: {} is not a dimension", dimension);
    }
    answer.by_.insert(dimension);
  }
  return answer;
}

bool StatsAnswer::by_stacks() const {
  return by_.contains(v1::DIMENSION_STACKS) || selection_.scope().stacks() != kAnyStacks;
}

Figures& StatsAnswer::GroupOf(const Slice& slice) {
  Slice group;
  if (by_.contains(v1::DIMENSION_DAY)) group.day = slice.day;
  if (by_.contains(v1::DIMENSION_ORIGIN)) group.origin = slice.origin;
  if (by_.contains(v1::DIMENSION_VERSION)) group.version = slice.version;
  if (by_.contains(v1::DIMENSION_PROFILE)) group.profile_id = slice.profile_id;
  return groups_[group];
}

v1::StatsGroup StatsAnswer::Present(const Slice& group) const {
  v1::StatsGroup shown;
  if (by_.contains(v1::DIMENSION_DAY)) shown.set_day(group.day);
  if (by_.contains(v1::DIMENSION_ORIGIN)) shown.set_origin(group.origin);
  if (by_.contains(v1::DIMENSION_VERSION)) shown.set_version(group.version);
  if (by_.contains(v1::DIMENSION_PROFILE)) shown.set_profile_id(group.profile_id);
  return shown;
}

absl::Status StatsAnswer::ReadFrom(const Store& store, const summaries::Checkpoint& checkpoint) {
  groups_.clear();
  const summaries::Keys keys(checkpoint);
  const auto add_totals = [this](std::string_view key, const Row& row) -> absl::Status {
    Slice slice;
    if (!Decode(key, slice)) return summaries::DamagedSummaries();
    if (!selection_.Takes(slice)) return absl::OkStatus();
    ASSIGN_OR_RETURN(const auto totals, summaries::DecodeRow<MatchTotals>(row));
    GroupOf(slice).totals.Merge(totals);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(
      ScanDays(store, keys.Totals(selection_.filter().game()), selection_.scope(), add_totals));
  RETURN_IF_ERROR(ReadSources(store, keys, ""));
  return ReadSources(store, keys, selection_.scope().kind());
}

absl::Status StatsAnswer::ReadSources(const Store& store, const summaries::Keys& keys,
                                      const std::string& kind) {
  const auto add = [&](std::string_view key, const Row& row) -> absl::Status {
    Slice slice;
    std::string source;
    uint32_t stacks = 0;
    if (!Decode(key, slice, source, stacks)) return summaries::DamagedSummaries();
    if (!selection_.Takes(slice) || !selection_.Takes(source, stacks)) return absl::OkStatus();
    ASSIGN_OR_RETURN(const auto counts, summaries::DecodeRow<SourceFigures>(row));
    GroupOf(slice).sources[{kind, source, stacks}].Merge(counts);
    return absl::OkStatus();
  };
  const std::string prefix = keys.Sources(selection_.filter().game(), kind, by_stacks());
  return ScanDays(store, prefix, selection_.scope(), add);
}

void StatsAnswer::Add(const Slice& slice, const Figures& figures) {
  Figures& group = GroupOf(slice);
  group.totals.Merge(figures.totals);
  for (const auto& [key, counts] : figures.sources) {
    const auto& [kind, source, stacks] = key;
    if ((kind.empty() || kind == selection_.scope().kind()) && selection_.Takes(source, stacks)) {
      group.sources[key].Merge(counts);
    }
  }
}

std::vector<v1::QueryStatsResponse> StatsAnswer::Pages() const {
  std::vector<v1::QueryStatsResponse> pages(1);
  size_t bytes = 0;
  const auto page_for = [&](const Message& item) -> v1::QueryStatsResponse& {
    if (bytes >= kPageBytes) {
      pages.emplace_back();
      bytes = 0;
    }
    bytes += item.ByteSizeLong();
    return pages.back();
  };
  for (const auto& [group, figures] : groups_) {
    v1::GroupStats totals = PresentTotals(figures.totals);
    *totals.mutable_group() = Present(group);
    *page_for(totals).add_groups() = totals;
    for (v1::SourceStats& source :
         PresentSources(figures, selection_.scope().kind(), by_stacks())) {
      *source.mutable_group() = totals.group();
      page_for(source).add_sources()->Swap(&source);
    }
  }
  pages.back().set_done(true);
  return pages;
}

}  // namespace scoresheet
