#include "services/telemetry/summaries/answer.h"

#include <algorithm>
#include <vector>

#include "engine/core/status.h"
#include "services/base/paging.h"
#include "services/telemetry/present_figures.h"

namespace scoresheet {
namespace {

constexpr size_t kAnswerBytes = 48 * limits::kMiB;
constexpr size_t kUnpackedBytes = 4 * limits::kMiB;
constexpr size_t kBytesPerNode = 96;
constexpr size_t kBytesPerPair = 768;  // With the message that presents it.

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
  ASSIGN_OR_RETURN(Grouping grouping, Grouping::Read(request));
  for (const v1::ComparedSide& side : request.compare()) {
    RETURN_IF_ERROR(repository.registry().Find(request.filter().game(), side.version()).status());
  }
  StatsAnswer answer(std::move(selection), std::move(grouping));
  answer.all_kinds_ = request.all_kinds();
  answer.all_kinds_if_no_relics_ =
      request.all_kinds_if_no_relics() && request.scope().kind().empty();
  answer.pairs_ = request.pairs();
  if (answer.pairs_ && (answer.by_stacks() || !request.scope().kind().empty())) {
    return Invalid("pairs: they are of sources that were held, whatever the stacks and the kind");
  }
  return answer;
}

bool StatsAnswer::by_stacks() const {
  return grouping_.by(v1::DIMENSION_STACKS) || selection_.scope().stacks() != kAnyStacks;
}

StatsAnswer::Group& StatsAnswer::GroupOf(const Partition& partition, const Segment& segment) {
  const auto [group, is_new] = groups_.try_emplace(grouping_.KeyOf(partition, segment));
  if (is_new) {
    bytes_ += sizeof(*group) + 2 * (sizeof(Sums) + kBytesPerNode) + partition.version.size();
    for (const std::string& value : segment) bytes_ += sizeof(std::string) + value.size();
  }
  return group->second;
}

StatsAnswer::Sums& StatsAnswer::SumsOf(const Partition& partition, const Segment& segment) {
  return GroupOf(partition, segment).sides[grouping_.SideOf(partition).value_or(Side::kAfter)];
}

absl::Status StatsAnswer::AddTotals(Sums& sums, const Partition& partition, MatchTotals totals) {
  if (selection_.filter().finished()) totals.open = 0;
  sums.totals.Merge(totals);
  const Partition counted{"", partition.origin, partition.version, partition.profile_id};
  if (totals.matches > 0 && sums.partitions.insert(counted).second) {
    bytes_ += sizeof(counted) + kBytesPerNode + counted.version.size();
  }
  return CheckSize();
}

absl::Status StatsAnswer::AddKind(Group& group, const std::string& kind) {
  has_relics_ |= kind == effect_kind::kRelic || kind == effect_kind::kGained;
  if (group.kinds.insert(kind).second) bytes_ += kBytesPerNode + kind.size();
  return CheckSize();
}

absl::Status StatsAnswer::AddSource(Sums& sums, const Figures::Key& key,
                                    const SourceFigures& figures) {
  const auto& [kind, source, stacks] = key;
  if (!selection_.Includes(source, stacks) || by_stacks() == (stacks == kAnyStacks)) {
    return absl::OkStatus();
  }
  has_relics_ |= kind.empty();
  unpacked_bytes_ += sums.sources.Add(key, figures);
  if (unpacked_bytes_ > kUnpackedBytes) Pack();
  return CheckSize();
}

absl::Status StatsAnswer::AddPair(Sums& sums, const SourcePair& pair, const MomentTable& part) {
  const bool wanted = pair.second.empty() || selection_.Includes(pair.first, kAnyStacks) ||
                      selection_.Includes(pair.second, kAnyStacks);
  if (!wanted) return absl::OkStatus();
  const auto [entry, is_new] = sums.pairs.try_emplace(pair);
  if (is_new) bytes_ += kBytesPerPair + pair.first.size() + pair.second.size();
  bytes_ -= entry->second.bytes();
  entry->second.Merge(part);
  bytes_ += entry->second.bytes();
  return CheckSize();
}

void StatsAnswer::Pack() {
  for (auto& [key, group] : groups_) {
    for (auto& [side, sums] : group.sides) bytes_ += sums.sources.Pack();
  }
  unpacked_bytes_ = 0;
}

absl::Status StatsAnswer::CheckSize() const {
  if (bytes_ <= kAnswerBytes) return absl::OkStatus();
  return Refuse(v1::REASON_LIMIT_EXCEEDED,
                "the figures of one answer may take at most {} bytes: ask for one kind or source, "
                "fewer days, or fewer groups",
                kAnswerBytes);
}

// Visits the rows under `prefix` that the query takes, each with its partition and its value. The
// rest of its key is first decoded into `rest`.
template <typename Value>
absl::Status StatsAnswer::ScanPartitions(const Store& store, const std::string& prefix,
                                         const auto& visit, auto&... rest) const {
  const std::string begin = prefix + Encode(selection_.scope().first_day());
  const std::string end = prefix + Encode(selection_.scope().last_day()) + '\xff';
  return store.ForEachRow(Table::kSummaries, begin, end, [&](const Row& row) -> absl::Status {
    Partition partition;
    if (!Decode(std::string_view(row.key).substr(prefix.size()), partition, rest...)) {
      return summaries::DamagedSummaries();
    }
    if (!selection_.Includes(partition) || !grouping_.SideOf(partition)) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Value value, summaries::DecodeRow<Value>(row));
    return visit(partition, value);
  });
}

absl::Status StatsAnswer::ReadFrom(const Store& store, const summaries::Checkpoint& checkpoint) {
  groups_.clear();
  has_relics_ = false;
  bytes_ = unpacked_bytes_ = 0;
  RETURN_IF_ERROR(ReadSums(store, summaries::Keys::OfPruned()));
  for (auto& [key, group] : groups_) {
    for (auto& [side, sums] : group.sides) sums.pruned = sums.totals.matches;
  }
  return ReadSums(store, summaries::Keys(checkpoint));
}

absl::Status StatsAnswer::ReadSums(const Store& store, const summaries::Keys& keys) {
  const std::string& game = selection_.filter().game();
  const auto add_totals = [this](const Partition& partition, const MatchTotals& totals) {
    return AddTotals(SumsOf(partition), partition, totals);
  };
  RETURN_IF_ERROR(ScanPartitions<MatchTotals>(store, keys.Totals(game), add_totals));
  if (pairs_) {
    SourcePair pair;
    const auto add_pair = [&](const Partition& partition, const MomentTable& part) {
      return AddPair(SumsOf(partition), pair, part);
    };
    return ScanPartitions<MomentTable>(store, keys.Pairs(game), add_pair, pair.first, pair.second);
  }

  std::set<std::string> others;
  std::string kind;
  const auto add_kind = [&](const Partition& partition, const summaries::KindCount& /*count*/) {
    if (all_kinds() && !kind.empty() && kind != selection_.scope().kind()) others.insert(kind);
    return AddKind(GroupOf(partition), kind);
  };
  RETURN_IF_ERROR(ScanPartitions<summaries::KindCount>(store, keys.Kinds(game), add_kind, kind));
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
    return AddSource(SumsOf(partition), {kind, source, stacks}, counts);
  };
  const std::string prefix = keys.Sources(selection_.filter().game(), kind, by_stacks());
  return ScanPartitions<SourceFigures>(store, prefix, add, source, stacks);
}

absl::Status StatsAnswer::Add(const Partition& partition, const Segment& segment,
                              const Figures& figures) {
  Sums& sums = SumsOf(partition, segment);
  RETURN_IF_ERROR(AddTotals(sums, partition, figures.totals));
  for (const auto& [pair, part] : figures.pairs) RETURN_IF_ERROR(AddPair(sums, pair, part));
  if (pairs_) return absl::OkStatus();
  Group& group = GroupOf(partition, segment);
  for (const auto& [key, counts] : figures.sources) {
    const std::string& kind = std::get<0>(key);
    if (counts.triggers > 0) RETURN_IF_ERROR(AddKind(group, kind));
    if (all_kinds() || kind.empty() || kind == selection_.scope().kind()) {
      RETURN_IF_ERROR(AddSource(sums, key, counts));
    }
  }
  return absl::OkStatus();
}

bool StatsAnswer::blends() const {
  const auto mixed = [this](v1::Dimension dimension) {
    return !grouping_.compares() || dimension == v1::DIMENSION_BOTS;
  };
  return std::ranges::any_of(groups_, [&](const auto& entry) {
    std::set<Partition> all;
    for (const auto& [side, sums] : entry.second.sides) {
      all.insert(sums.partitions.begin(), sums.partitions.end());
    }
    return std::ranges::any_of(MixedDimensions(all), mixed);
  });
}

void StatsAnswer::Finish() {
  Pack();
  std::set<Partition> partitions;
  for (const auto& [key, group] : groups_) {
    for (const auto& [side, sums] : group.sides) {
      partitions.insert(sums.partitions.begin(), sums.partitions.end());
      all_.Merge(sums.totals);
    }
  }
  shown_ = grouping_.asked();
  for (const v1::Dimension dimension : MixedDimensions(partitions)) {
    if (grouping_.by(dimension)) shown_.insert(dimension);
  }
  std::erase_if(groups_, [](const auto& entry) {
    return std::ranges::all_of(entry.second.sides,
                               [](const auto& side) { return side.second.partitions.empty(); });
  });

  // Each further group is more chances of a false finding, so all are adjusted together.
  std::vector<v1::PairStats*> pairs;
  for (auto& [key, group] : groups_) {
    PresentPairs(group);
    for (v1::PairStats& pair : group.pairs) {
      pairs.push_back(&pair);
      if (pair.has_before()) pairs.push_back(pair.mutable_before());
    }
  }
  MarkFindings(pairs);
}

void StatsAnswer::PresentPairs(Group& group) const {
  std::set<SourcePair> names;
  for (const auto& [side, sums] : group.sides) {
    for (const auto& [pair, part] : sums.pairs) {
      if (!pair.second.empty()) names.insert(pair);
    }
  }
  const v1::Metric metric = selection_.scope().metric();
  for (const SourcePair& name : names) {
    v1::PairStats pair = PresentPair(name, group.sides[Side::kAfter].pairs, metric);
    if (grouping_.compares()) {
      Compare(PresentPair(name, group.sides[Side::kBefore].pairs, metric), pair);
    }
    if (pair.together().sample() + pair.before().together().sample() > 0) {
      group.pairs.push_back(std::move(pair));
    }
  }
  const auto p_value = [](const v1::PairStats& pair) {
    return pair.has_p_value() ? pair.p_value() : 2;
  };
  group.pairs.sort([&](const v1::PairStats& a, const v1::PairStats& b) {
    return std::min(p_value(a), p_value(a.before())) < std::min(p_value(b), p_value(b.before()));
  });
}

v1::GroupStats StatsAnswer::Present(const Sums& sums, const Registry& games) const {
  v1::GroupStats totals = PresentTotals(sums.totals);
  totals.set_matches_pruned(sums.pruned);
  if (pairs_) totals.set_matches_unpaired(sums.totals.matches - sums.totals.paired);
  for (const v1::Dimension mixed : MixedDimensions(sums.partitions)) totals.add_blended(mixed);
  const auto is_default = [&](const Partition& partition) {
    const auto rules = games.Find(selection_.filter().game(), partition.version);
    return rules.ok() &&
           partition.profile_id == ProfileId(CanonicalBytes(*(*rules)->info().default_profile));
  };
  totals.set_default_profile(!sums.partitions.empty() &&
                             std::ranges::all_of(sums.partitions, is_default));
  return totals;
}

v1::GroupStats StatsAnswer::Present(Group& group, const Registry& games) const {
  constexpr int kKindsListed = 2000;
  v1::GroupStats totals = Present(group.sides[Side::kAfter], games);
  if (grouping_.compares()) Compare(Present(group.sides[Side::kBefore], games), totals);
  for (const std::string& kind : group.kinds) {
    if (totals.kinds_size() < kKindsListed) totals.add_kinds(kind);
  }
  return totals;
}

std::optional<v1::SourceStats> StatsAnswer::TakeSource(Group& group) {
  for (; !group.kinds.empty(); group.kinds.erase(group.kinds.begin())) {
    const std::string& kind = *group.kinds.begin();
    std::optional<SourceSums::Name> next;
    for (const auto& [side, sums] : group.sides) {
      const auto own = sums.sources.Next(kind, last_source_);
      if (own && (!next || *own < *next)) next = own;
    }
    last_source_ = next;
    if (!next) continue;
    const auto present = [&, &name = *next](Side side) {
      return group.sides[side].sources.Present(kind, name, group.sides[side].totals);
    };
    v1::SourceStats source = present(Side::kAfter);
    if (grouping_.compares()) Compare(present(Side::kBefore), source);
    return source;
  }
  return std::nullopt;
}

v1::QueryStatsResponse StatsAnswer::TakePage(const Registry& games) {
  if (!std::exchange(finished_, true)) Finish();
  v1::QueryStatsResponse page;
  for (size_t bytes = 0; !groups_.empty() && !PageIsFull(bytes);) {
    auto& [key, group] = *groups_.begin();
    const auto add = [&, &name = key](auto item, auto& list) {
      *item.mutable_group() = grouping_.NameOf(name, shown_);
      bytes += item.ByteSizeLong();
      list.Add(std::move(item));
    };
    if (!std::exchange(group_begun_, true)) {
      add(Present(group, games), *page.mutable_groups());
      if (!all_kinds()) group.kinds = {selection_.scope().kind()};
    }
    if (!group.pairs.empty()) {
      add(std::move(group.pairs.front()), *page.mutable_pairs());
      group.pairs.pop_front();
    } else if (std::optional<v1::SourceStats> source = TakeSource(group)) {
      add(*std::move(source), *page.mutable_sources());
    } else {
      groups_.erase(groups_.begin());
      group_begun_ = false;
    }
  }
  if (!groups_.empty()) return page;
  page.set_matches_open(all_.open);
  page.set_matches_unplayed(all_.unplayed);
  page.set_matches_unmeasured(all_.unmeasured);
  page.set_done(true);
  return page;
}

}  // namespace scoresheet
