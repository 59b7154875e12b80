#include "services/telemetry/summaries/answer.h"

#include <algorithm>

#include "engine/core/status.h"
#include "services/base/paging.h"
#include "services/telemetry/present_figures.h"

namespace scoresheet {
namespace {

// Visits the rows under `prefix` that the selection takes, each with its partition and its value.
// The rest of its key is first decoded into `rest`.
template <typename Value>
absl::Status ScanPartitions(const Store& store, const std::string& prefix,
                            const Selection& selection,
                            const std::function<void(const Partition&, const Value&)>& visit,
                            auto&... rest) {
  const std::string begin = prefix + Encode(selection.scope().first_day());
  const std::string end = prefix + Encode(selection.scope().last_day()) + '\xff';
  return store.ForEachRow(Table::kSummaries, begin, end, [&](const Row& row) -> absl::Status {
    Partition partition;
    if (!Decode(std::string_view(row.key).substr(prefix.size()), partition, rest...)) {
      return summaries::DamagedSummaries();
    }
    if (!selection.Includes(partition)) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Value value, summaries::DecodeRow<Value>(row));
    visit(partition, value);
    return absl::OkStatus();
  });
}

// Those of version, profile and bots in which the partitions differ. Figures that blend them
// mislead.
std::vector<v1::Dimension> MixedDimensions(const std::set<Partition>& partitions) {
  std::vector<v1::Dimension> mixed;
  const auto check = [&](v1::Dimension dimension, const auto& value_of) {
    const auto other = std::ranges::adjacent_find(partitions, std::not_equal_to(), value_of);
    if (other != partitions.end()) mixed.push_back(dimension);
  };
  check(v1::DIMENSION_VERSION, &Partition::version);
  check(v1::DIMENSION_PROFILE, &Partition::profile_id);
  check(v1::DIMENSION_BOTS, &Partition::bots);
  return mixed;
}

}  // namespace

absl::StatusOr<StatsAnswer> StatsAnswer::For(const MatchRepository& repository,
                                             const v1::QueryStatsRequest& request) {
  ASSIGN_OR_RETURN(Selection selection,
                   Selection::Read(repository, request.filter(), request.scope()));
  if (request.all_kinds() && !request.scope().kind().empty()) {
    return Invalid("all_kinds: it excludes scope.kind");
  }
  StatsAnswer answer(std::move(selection));
  for (const int dimension : request.by()) {
    if (dimension == v1::DIMENSION_UNSPECIFIED || !v1::Dimension_IsValid(dimension)) {
      return Invalid("by: {} is not a dimension", dimension);
    }
    answer.asked_.insert(dimension);
  }
  answer.by_ = answer.asked_;
  if (request.split()) {
    answer.by_.insert({v1::DIMENSION_VERSION, v1::DIMENSION_PROFILE, v1::DIMENSION_BOTS});
  }
  answer.all_kinds_ = request.all_kinds();
  return answer;
}

bool StatsAnswer::by_stacks() const {
  return by_.contains(v1::DIMENSION_STACKS) || selection_.scope().stacks() != kAnyStacks;
}

StatsAnswer::Group& StatsAnswer::GroupOf(const Partition& partition) {
  Partition key;
  if (by_.contains(v1::DIMENSION_DAY)) key.day = partition.day;
  if (by_.contains(v1::DIMENSION_ORIGIN) ||
      (by_.contains(v1::DIMENSION_BOTS) && partition.bots())) {
    key.origin = partition.origin;
  }
  if (by_.contains(v1::DIMENSION_VERSION)) key.version = partition.version;
  if (by_.contains(v1::DIMENSION_PROFILE)) key.profile_id = partition.profile_id;
  return groups_[key];
}

void StatsAnswer::AddTotals(const Partition& partition, MatchTotals totals) {
  if (selection_.filter().finished()) totals.open = 0;
  Group& group = GroupOf(partition);
  group.figures.totals.Merge(totals);
  if (totals.matches > 0)
    group.partitions.insert({"", partition.origin, partition.version, partition.profile_id});
}

absl::Status StatsAnswer::ReadFrom(const Store& store, const summaries::Checkpoint& checkpoint) {
  groups_.clear();
  RETURN_IF_ERROR(ReadSums(store, summaries::Keys::OfPruned()));
  for (auto& [key, group] : groups_) group.pruned = group.figures.totals.matches;
  return ReadSums(store, summaries::Keys(checkpoint));
}

absl::Status StatsAnswer::ReadSums(const Store& store, const summaries::Keys& keys) {
  const std::string& game = selection_.filter().game();
  RETURN_IF_ERROR(ScanPartitions<MatchTotals>(store, keys.Totals(game), selection_,
                                              std::bind_front(&StatsAnswer::AddTotals, this)));

  std::set<std::string> wanted = {"", selection_.scope().kind()};
  std::string kind;
  const auto add_kind = [&](const Partition& partition, const summaries::KindCount& /*count*/) {
    GroupOf(partition).kinds.insert(kind);
    if (all_kinds_) wanted.insert(kind);
  };
  RETURN_IF_ERROR(
      ScanPartitions<summaries::KindCount>(store, keys.Kinds(game), selection_, add_kind, kind));
  for (const std::string& each : wanted) RETURN_IF_ERROR(ReadSources(store, keys, each));
  return absl::OkStatus();
}

absl::Status StatsAnswer::ReadSources(const Store& store, const summaries::Keys& keys,
                                      const std::string& kind) {
  std::string source;
  uint32_t stacks = 0;
  const auto add = [&](const Partition& partition, const SourceFigures& counts) {
    if (!selection_.Includes(source, stacks)) return;
    GroupOf(partition).figures.sources[{kind, source, stacks}].Merge(counts);
  };
  const std::string prefix = keys.Sources(selection_.filter().game(), kind, by_stacks());
  return ScanPartitions<SourceFigures>(store, prefix, selection_, add, source, stacks);
}

void StatsAnswer::Add(const Partition& partition, const Figures& figures) {
  AddTotals(partition, figures.totals);
  Group& group = GroupOf(partition);
  for (const auto& [key, counts] : figures.sources) {
    const auto& [kind, source, stacks] = key;
    if (counts.triggers > 0) group.kinds.insert(kind);
    const bool wanted = all_kinds_ || kind.empty() || kind == selection_.scope().kind();
    if (wanted && selection_.Includes(source, stacks)) group.figures.sources[key].Merge(counts);
  }
}

StatsAnswer::Dimensions StatsAnswer::ShownDimensions() const {
  std::set<Partition> partitions;
  for (const auto& [key, group] : groups_)
    partitions.insert(group.partitions.begin(), group.partitions.end());
  Dimensions shown = asked_;
  for (const v1::Dimension dimension : MixedDimensions(partitions)) {
    if (by_.contains(dimension)) shown.insert(dimension);
  }
  return shown;
}

v1::GroupStats StatsAnswer::Present(const Partition& key, const Group& group,
                                    const Dimensions& shown, const Registry& games) const {
  constexpr int kKindsListed = 2000;
  v1::GroupStats totals = PresentTotals(group.figures.totals);
  v1::StatsGroup& name = *totals.mutable_group();
  if (shown.contains(v1::DIMENSION_DAY)) name.set_day(key.day);
  if (shown.contains(v1::DIMENSION_ORIGIN)) name.set_origin(key.origin);
  if (shown.contains(v1::DIMENSION_VERSION)) name.set_version(key.version);
  if (shown.contains(v1::DIMENSION_PROFILE)) name.set_profile_id(key.profile_id);
  if (shown.contains(v1::DIMENSION_BOTS)) name.set_bots(key.bots());

  totals.set_matches_pruned(group.pruned);
  for (const v1::Dimension mixed : MixedDimensions(group.partitions)) totals.add_blended(mixed);
  totals.set_default_profile(std::ranges::all_of(group.partitions, [&](const Partition& partition) {
    const auto rules = games.Find(selection_.filter().game(), partition.version);
    return rules.ok() &&
           partition.profile_id == ProfileId(CanonicalBytes(*(*rules)->info().default_profile));
  }));
  for (const std::string& kind : group.kinds) {
    if (totals.kinds_size() < kKindsListed) totals.add_kinds(kind);
  }
  return totals;
}

std::vector<v1::QueryStatsResponse> StatsAnswer::Pages(const Registry& games) const {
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
  const Dimensions shown = ShownDimensions();
  const std::set<std::string> one_kind = {selection_.scope().kind()};
  MatchTotals all;
  for (const auto& [key, group] : groups_) {
    all.Merge(group.figures.totals);
    if (group.partitions.empty()) continue;
    const v1::GroupStats totals = Present(key, group, shown, games);
    *page_for(totals).add_groups() = totals;
    for (const std::string& kind : all_kinds_ ? group.kinds : one_kind) {
      for (v1::SourceStats& source : PresentSources(group.figures, kind, by_stacks())) {
        *source.mutable_group() = totals.group();
        page_for(source).add_sources()->Swap(&source);
      }
    }
  }
  pages.back().set_matches_open(all.open);
  pages.back().set_matches_unplayed(all.unplayed);
  pages.back().set_done(true);
  return pages;
}

}  // namespace scoresheet
