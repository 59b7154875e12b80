#include "services/telemetry/summaries/answer.h"

#include <algorithm>

#include "engine/core/status.h"
#include "services/base/paging.h"
#include "services/telemetry/present_figures.h"

namespace scoresheet {
namespace {

// Visits the rows under `prefix` that the selection takes, each with its slice and its value. The
// rest of its key is first decoded into `rest`.
template <typename Value>
absl::Status ScanSlices(const Store& store, const std::string& prefix, const Selection& selection,
                        const std::function<void(const Slice&, const Value&)>& visit,
                        auto&... rest) {
  const std::string begin = prefix + Encode(selection.scope().first_day());
  const std::string end = prefix + Encode(selection.scope().last_day()) + '\xff';
  return store.ForEachRow(Table::kSummaries, begin, end, [&](const Row& row) -> absl::Status {
    Slice slice;
    if (!Decode(std::string_view(row.key).substr(prefix.size()), slice, rest...)) {
      return summaries::DamagedSummaries();
    }
    if (!selection.Takes(slice)) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Value value, summaries::DecodeRow<Value>(row));
    visit(slice, value);
    return absl::OkStatus();
  });
}

// Those of version, profile and bots in which the slices differ. Figures that blend them mislead.
std::vector<v1::Dimension> MixedDimensions(const std::set<Slice>& slices) {
  std::vector<v1::Dimension> mixed;
  const auto check = [&](v1::Dimension dimension, const auto& value_of) {
    const auto other = std::ranges::adjacent_find(slices, std::not_equal_to(), value_of);
    if (other != slices.end()) mixed.push_back(dimension);
  };
  check(v1::DIMENSION_VERSION, &Slice::version);
  check(v1::DIMENSION_PROFILE, &Slice::profile_id);
  check(v1::DIMENSION_BOTS, &Slice::bots);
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

StatsAnswer::Group& StatsAnswer::GroupOf(const Slice& slice) {
  Slice key;
  if (by_.contains(v1::DIMENSION_DAY)) key.day = slice.day;
  if (by_.contains(v1::DIMENSION_ORIGIN) || (by_.contains(v1::DIMENSION_BOTS) && slice.bots())) {
    key.origin = slice.origin;
  }
  if (by_.contains(v1::DIMENSION_VERSION)) key.version = slice.version;
  if (by_.contains(v1::DIMENSION_PROFILE)) key.profile_id = slice.profile_id;
  return groups_[key];
}

void StatsAnswer::AddTotals(const Slice& slice, MatchTotals totals) {
  if (selection_.filter().finished()) totals.open = 0;
  Group& group = GroupOf(slice);
  group.figures.totals.Merge(totals);
  if (totals.matches > 0) group.slices.insert({"", slice.origin, slice.version, slice.profile_id});
}

absl::Status StatsAnswer::ReadFrom(const Store& store, const summaries::Checkpoint& checkpoint) {
  groups_.clear();
  RETURN_IF_ERROR(ReadSums(store, summaries::Keys::OfPruned()));
  for (auto& [key, group] : groups_) group.pruned = group.figures.totals.matches;
  return ReadSums(store, summaries::Keys(checkpoint));
}

absl::Status StatsAnswer::ReadSums(const Store& store, const summaries::Keys& keys) {
  const std::string& game = selection_.filter().game();
  RETURN_IF_ERROR(ScanSlices<MatchTotals>(store, keys.Totals(game), selection_,
                                          std::bind_front(&StatsAnswer::AddTotals, this)));

  std::set<std::string> wanted = {"", selection_.scope().kind()};
  std::string kind;
  const auto add_kind = [&](const Slice& slice, const summaries::KindCount& /*count*/) {
    GroupOf(slice).kinds.insert(kind);
    if (all_kinds_) wanted.insert(kind);
  };
  RETURN_IF_ERROR(
      ScanSlices<summaries::KindCount>(store, keys.Kinds(game), selection_, add_kind, kind));
  for (const std::string& each : wanted) RETURN_IF_ERROR(ReadSources(store, keys, each));
  return absl::OkStatus();
}

absl::Status StatsAnswer::ReadSources(const Store& store, const summaries::Keys& keys,
                                      const std::string& kind) {
  std::string source;
  uint32_t stacks = 0;
  const auto add = [&](const Slice& slice, const SourceFigures& counts) {
    if (!selection_.Takes(source, stacks)) return;
    GroupOf(slice).figures.sources[{kind, source, stacks}].Merge(counts);
  };
  const std::string prefix = keys.Sources(selection_.filter().game(), kind, by_stacks());
  return ScanSlices<SourceFigures>(store, prefix, selection_, add, source, stacks);
}

void StatsAnswer::Add(const Slice& slice, const Figures& figures) {
  AddTotals(slice, figures.totals);
  Group& group = GroupOf(slice);
  for (const auto& [key, counts] : figures.sources) {
    const auto& [kind, source, stacks] = key;
    if (counts.triggers > 0) group.kinds.insert(kind);
    const bool wanted = all_kinds_ || kind.empty() || kind == selection_.scope().kind();
    if (wanted && selection_.Takes(source, stacks)) group.figures.sources[key].Merge(counts);
  }
}

StatsAnswer::Dimensions StatsAnswer::ShownDimensions() const {
  std::set<Slice> slices;
  for (const auto& [key, group] : groups_) slices.insert(group.slices.begin(), group.slices.end());
  Dimensions shown = asked_;
  for (const v1::Dimension dimension : MixedDimensions(slices)) {
    if (by_.contains(dimension)) shown.insert(dimension);
  }
  return shown;
}

v1::GroupStats StatsAnswer::Present(const Slice& key, const Group& group, const Dimensions& shown,
                                    const Registry& games) const {
  constexpr int kKindsListed = 2000;
  v1::GroupStats totals = PresentTotals(group.figures.totals);
  v1::StatsGroup& name = *totals.mutable_group();
  if (shown.contains(v1::DIMENSION_DAY)) name.set_day(key.day);
  if (shown.contains(v1::DIMENSION_ORIGIN)) name.set_origin(key.origin);
  if (shown.contains(v1::DIMENSION_VERSION)) name.set_version(key.version);
  if (shown.contains(v1::DIMENSION_PROFILE)) name.set_profile_id(key.profile_id);
  if (shown.contains(v1::DIMENSION_BOTS)) name.set_bots(key.bots());

  totals.set_matches_pruned(group.pruned);
  for (const v1::Dimension mixed : MixedDimensions(group.slices)) totals.add_blended(mixed);
  totals.set_default_profile(std::ranges::all_of(group.slices, [&](const Slice& slice) {
    const auto rules = games.Find(selection_.filter().game(), slice.version);
    return rules.ok() &&
           slice.profile_id == ProfileId(CanonicalBytes(*(*rules)->info().default_profile));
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
    if (group.slices.empty()) continue;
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
