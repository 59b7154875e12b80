#include "services/telemetry/summaries/answer.h"

#include <algorithm>

#include "engine/core/status.h"
#include "services/base/paging.h"
#include "services/telemetry/present_figures.h"

namespace scoresheet {
namespace {

constexpr size_t kAnswerBytes = 48 * limits::kMiB;
constexpr size_t kUnpackedBytes = 4 * limits::kMiB;
constexpr size_t kBytesPerNode = 96;

// Visits the rows under `prefix` that the selection takes, each with its partition and its value.
// The rest of its key is first decoded into `rest`.
template <typename Value>
absl::Status ScanPartitions(
    const Store& store, const std::string& prefix, const Selection& selection,
    const std::function<absl::Status(const Partition&, const Value&)>& visit, auto&... rest) {
  const std::string begin = prefix + Encode(selection.scope().first_day());
  const std::string end = prefix + Encode(selection.scope().last_day()) + '\xff';
  return store.ForEachRow(Table::kSummaries, begin, end, [&](const Row& row) -> absl::Status {
    Partition partition;
    if (!Decode(std::string_view(row.key).substr(prefix.size()), partition, rest...)) {
      return summaries::DamagedSummaries();
    }
    if (!selection.Includes(partition)) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Value value, summaries::DecodeRow<Value>(row));
    return visit(partition, value);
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
  answer.all_kinds_if_no_relics_ =
      request.all_kinds_if_no_relics() && request.scope().kind().empty();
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
  const auto [group, is_new] = groups_.try_emplace(key);
  if (is_new) bytes_ += sizeof(*group) + kBytesPerNode + key.version.size();
  return group->second;
}

absl::Status StatsAnswer::AddTotals(const Partition& partition, MatchTotals totals) {
  if (selection_.filter().finished()) totals.open = 0;
  Group& group = GroupOf(partition);
  group.totals.Merge(totals);
  const Partition counted{"", partition.origin, partition.version, partition.profile_id};
  if (totals.matches > 0 && group.partitions.insert(counted).second) {
    bytes_ += sizeof(counted) + kBytesPerNode + counted.version.size();
  }
  return CheckSize();
}

absl::Status StatsAnswer::AddKind(Group& group, const std::string& kind) {
  has_relics_ |= kind == effect_kind::kRelic || kind == effect_kind::kGained;
  if (group.kinds.insert(kind).second) bytes_ += kBytesPerNode + kind.size();
  return CheckSize();
}

absl::Status StatsAnswer::AddSource(Group& group, const Figures::Key& key,
                                    const SourceFigures& figures) {
  const auto& [kind, source, stacks] = key;
  if (!selection_.Includes(source, stacks) || by_stacks() == (stacks == kAnyStacks)) {
    return absl::OkStatus();
  }
  has_relics_ |= kind.empty();
  unpacked_bytes_ += group.sources.Add(key, figures);
  if (unpacked_bytes_ > kUnpackedBytes) Pack();
  return CheckSize();
}

void StatsAnswer::Pack() {
  for (auto& [key, group] : groups_) bytes_ += group.sources.Pack();
  unpacked_bytes_ = 0;
}

absl::Status StatsAnswer::CheckSize() const {
  if (bytes_ <= kAnswerBytes) return absl::OkStatus();
  return Refuse(v1::REASON_LIMIT_EXCEEDED,
                "the figures of one answer may take at most {} bytes: ask for one kind or source, "
                "fewer days, or fewer groups",
                kAnswerBytes);
}

absl::Status StatsAnswer::ReadFrom(const Store& store, const summaries::Checkpoint& checkpoint) {
  groups_.clear();
  has_relics_ = false;
  bytes_ = unpacked_bytes_ = 0;
  RETURN_IF_ERROR(ReadSums(store, summaries::Keys::OfPruned()));
  for (auto& [key, group] : groups_) group.pruned = group.totals.matches;
  return ReadSums(store, summaries::Keys(checkpoint));
}

absl::Status StatsAnswer::ReadSums(const Store& store, const summaries::Keys& keys) {
  const std::string& game = selection_.filter().game();
  RETURN_IF_ERROR(ScanPartitions<MatchTotals>(store, keys.Totals(game), selection_,
                                              std::bind_front(&StatsAnswer::AddTotals, this)));

  std::set<std::string> others;
  std::string kind;
  const auto add_kind = [&](const Partition& partition, const summaries::KindCount& /*count*/) {
    if (all_kinds() && !kind.empty() && kind != selection_.scope().kind()) others.insert(kind);
    return AddKind(GroupOf(partition), kind);
  };
  RETURN_IF_ERROR(
      ScanPartitions<summaries::KindCount>(store, keys.Kinds(game), selection_, add_kind, kind));
  RETURN_IF_ERROR(ReadSources(store, keys, ""));
  RETURN_IF_ERROR(ReadSources(store, keys, selection_.scope().kind()));
  if (!all_kinds()) return absl::OkStatus();
  for (const std::string& other : others) RETURN_IF_ERROR(ReadSources(store, keys, other));
  return absl::OkStatus();
}

absl::Status StatsAnswer::ReadSources(const Store& store, const summaries::Keys& keys,
                                      const std::string& kind) {
  std::string source;
  uint32_t stacks = 0;
  const auto add = [&](const Partition& partition, const SourceFigures& counts) {
    return AddSource(GroupOf(partition), {kind, source, stacks}, counts);
  };
  const std::string prefix = keys.Sources(selection_.filter().game(), kind, by_stacks());
  return ScanPartitions<SourceFigures>(store, prefix, selection_, add, source, stacks);
}

absl::Status StatsAnswer::Add(const Partition& partition, const Figures& figures) {
  RETURN_IF_ERROR(AddTotals(partition, figures.totals));
  Group& group = GroupOf(partition);
  for (const auto& [key, counts] : figures.sources) {
    const std::string& kind = std::get<0>(key);
    if (counts.triggers > 0) RETURN_IF_ERROR(AddKind(group, kind));
    if (all_kinds() || kind.empty() || kind == selection_.scope().kind()) {
      RETURN_IF_ERROR(AddSource(group, key, counts));
    }
  }
  return absl::OkStatus();
}

bool StatsAnswer::blends() const {
  return std::ranges::any_of(
      groups_, [](const auto& entry) { return !MixedDimensions(entry.second.partitions).empty(); });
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
  v1::GroupStats totals = PresentTotals(group.totals);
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

std::optional<v1::SourceStats> StatsAnswer::TakeSource(Group& group) {
  for (; !group.kinds.empty(); group.kinds.erase(group.kinds.begin())) {
    auto source = group.sources.PresentNext(*group.kinds.begin(), group.totals, last_source_);
    if (source) return source;
  }
  return std::nullopt;
}

v1::QueryStatsResponse StatsAnswer::TakePage(const Registry& games) {
  if (!shown_) {
    Pack();
    shown_ = ShownDimensions();
    for (const auto& [key, group] : groups_) all_.Merge(group.totals);
    std::erase_if(groups_, [](const auto& entry) { return entry.second.partitions.empty(); });
  }
  v1::QueryStatsResponse page;
  for (size_t bytes = 0; !groups_.empty() && !PageIsFull(bytes);) {
    auto& [key, group] = *groups_.begin();
    if (!group_name_) {
      const v1::GroupStats& totals = *page.add_groups() = Present(key, group, *shown_, games);
      bytes += totals.ByteSizeLong();
      group_name_ = totals.group();
      if (!all_kinds()) group.kinds = {selection_.scope().kind()};
    }
    if (std::optional<v1::SourceStats> source = TakeSource(group)) {
      *source->mutable_group() = *group_name_;
      bytes += (*page.add_sources() = *std::move(source)).ByteSizeLong();
    } else {
      groups_.erase(groups_.begin());
      group_name_.reset();
    }
  }
  if (!groups_.empty()) return page;
  page.set_matches_open(all_.open);
  page.set_matches_unplayed(all_.unplayed);
  page.set_done(true);
  return page;
}

}  // namespace scoresheet
