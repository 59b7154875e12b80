#include "services/telemetry/present_figures.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "engine/core/message.h"
#include "services/telemetry/contrasts.h"
#include "services/telemetry/intervals.h"

namespace scoresheet {
namespace {

struct Bucket {
  Decimal nearest_zero;
  int64_t triggers = 0;
};

// In order of value.
std::vector<Bucket> BucketsOf(const SourceFigures& source) {
  std::vector<Bucket> buckets;
  buckets.reserve(source.values.size() + source.fractions.size());
  for (const auto& [least, count] : source.values) {
    buckets.push_back({Decimal(ValueRange::Around(least).nearest_zero()), count});
  }
  for (const auto& [billionths, count] : source.fractions) {
    buckets.push_back({Decimal(0, billionths), count});
  }
  std::ranges::inplace_merge(buckets, buckets.begin() + std::ssize(source.values), {},
                             &Bucket::nearest_zero);
  return buckets;
}

void PresentTriggers(const SourceFigures& source, v1::SourceStats& shown) {
  const std::vector<Bucket> buckets = BucketsOf(source);
  // By nearest rank: the first bucket that brings the count to this share of all.
  const auto percentile = [&](int64_t percent) {
    int64_t so_far = 0;
    for (const Bucket& bucket : buckets) {
      so_far += bucket.triggers;
      if (so_far * 100 >= source.triggers * percent) return bucket.nearest_zero;
    }
    return Decimal();
  };
  shown.set_triggers(source.triggers);
  shown.set_matches_triggered(source.matches);
  shown.set_total_value(PresentExactly(source.total_value, "total_value", shown));
  shown.set_p50(PresentExactly(percentile(50), "p50", shown));
  shown.set_p90(PresentExactly(percentile(90), "p90", shown));
  shown.set_p99(PresentExactly(percentile(99), "p99", shown));
  for (const auto& [value, triggers] : buckets) {
    const ValueRange range = ValueRange::Around(value.ToInt64());
    v1::ValueBucket& bucket = *shown.add_buckets();
    bucket.set_min_value(range.min);
    bucket.set_max_value(range.max);
    bucket.set_triggers(triggers);
    if (!value.is_whole()) bucket.set_fractional_value(value.ToDouble());
  }
}

void PresentOffers(const SourceFigures& source, v1::SourceStats& shown) {
  WinCounts all;
  std::vector<WinCounts> strata;
  for (const auto& [stage, offers] : source.stages) {
    all.Merge(offers);
    strata.push_back(offers);
    const WinCounts alone{.cells = offers.cells};  // Its pairs reach into other stages.
    v1::StageStats& row = *shown.add_stages();
    row.set_stage(stage);
    *row.mutable_picked() = WinRate(alone, true);
    *row.mutable_passed() = WinRate(alone, false);
  }
  *shown.mutable_pick_rate() = RateWithSource(all);
  *shown.mutable_picked() = WinRate(all, true);
  *shown.mutable_passed() = WinRate(all, false);
  if (const auto advantage = DifferenceOf(strata)) *shown.mutable_pick_advantage() = *advantage;
}

void PresentHoldings(const SourceFigures& source, WinCounts seats, v1::SourceStats& shown) {
  shown.set_matches_held(source.matches);
  *shown.mutable_held() = WinRate(source.held, true);
  PresentOffers(source, shown);

  seats.Merge(source.started);
  *shown.mutable_started_with() = WinRate(seats, true);
  *shown.mutable_started_without() = WinRate(seats, false);
  if (const auto advantage = DifferenceOf({&seats, 1})) {
    *shown.mutable_start_advantage() = *advantage;
  }
}

bool IsMeasured(const MatchTotals& totals) { return totals.measured != MomentTable(); }

v1::Rate Mean(const Strata& strata, Arm arm) { return MeanOf(strata, arm, v1::METRIC_SCORE); }

Strata Joined(MomentTable all_seats, const MomentTable& part) {
  all_seats.Merge(part);
  return all_seats.ByArm();
}

// Replaces the win rates and their differences.
void PresentMeans(const SourceFigures& source, const MatchTotals& totals, v1::SourceStats& shown) {
  *shown.mutable_held() = Mean(source.measured_held.ByArm(), kFirst);

  const Strata offers = source.measured_offers.ByArm();
  *shown.mutable_picked() = Mean(offers, kFirst);
  *shown.mutable_passed() = Mean(offers, kNeither);
  shown.clear_pick_advantage();
  if (const auto advantage = ContrastOf(offers, kAdvantage)) {
    *shown.mutable_pick_advantage() = advantage->estimate;
  }
  for (v1::StageStats& row : *shown.mutable_stages()) {
    Strata alone;  // Without the pairs, which reach into other stages.
    for (auto at = offers.lower_bound({static_cast<uint16_t>(row.stage())});
         at != offers.end() && at->first.stage == row.stage(); ++at) {
      alone[at->first].own = at->second.own;
    }
    *row.mutable_picked() = Mean(alone, kFirst);
    *row.mutable_passed() = Mean(alone, kNeither);
  }

  const Strata starts = Joined(totals.measured, source.measured_started);
  *shown.mutable_started_with() = Mean(starts, kFirst);
  *shown.mutable_started_without() = Mean(starts, kNeither);
  shown.clear_start_advantage();
  if (const auto advantage = ContrastOf(starts, kAdvantage)) {
    *shown.mutable_start_advantage() = advantage->estimate;
  }
}

// Over every field that is a rate or a difference, so that a new one is compared too.
template <typename Stats>
void CompareFields(Stats before, Stats& after) {
  const auto& fields = *after.GetReflection();
  for (int i = 0; i < Stats::descriptor()->field_count(); ++i) {
    const auto* field = Stats::descriptor()->field(i);
    if (field->is_repeated() || field->message_type() == nullptr) continue;
    if (!fields.HasField(before, field) || !fields.HasField(after, field)) continue;
    const Message& from = fields.GetMessage(before, field);
    const Message& to = fields.GetMessage(after, field);
    std::optional<v1::RateDifference> change;
    if (field->message_type() == v1::Rate::descriptor()) {
      change = ChangeBetween(As<v1::Rate>(from), As<v1::Rate>(to));
    } else if (field->message_type() == v1::RateDifference::descriptor()) {
      change = ChangeBetween(As<v1::RateDifference>(from), As<v1::RateDifference>(to));
    }
    if (change) (*after.mutable_differences())[field->name()] = *change;
  }
  before.clear_group();
  *after.mutable_before() = std::move(before);
}

}  // namespace

v1::GroupStats PresentTotals(const MatchTotals& totals) {
  v1::GroupStats shown;
  shown.set_matches(totals.matches);
  shown.set_matches_reported(totals.reported);
  shown.set_matches_open(totals.open);
  shown.set_matches_unplayed(totals.unplayed);
  shown.set_matches_legacy(totals.legacy);
  shown.set_matches_unmeasured(totals.unmeasured);
  *shown.mutable_wins() =
      IsMeasured(totals) ? Mean(totals.measured.ByArm(), kNeither) : WinRate(totals.seats, false);
  return shown;
}

v1::SourceStats PresentSource(const Figures::KeyView& key, const SourceFigures& triggers,
                              const SourceFigures& holdings, const MatchTotals& totals) {
  const auto& [kind, source, stacks] = key;
  v1::SourceStats shown;
  shown.set_source(std::string(source));
  shown.set_kind(std::string(kind));
  if (stacks != kAnyStacks) shown.set_stacks(stacks);
  shown.set_reported(totals.reported > 0);
  PresentTriggers(triggers, shown);
  *shown.mutable_trigger_rate() =
      RateWithSource({.cells = {totals.matches - triggers.matches, 0, triggers.matches, 0}});
  PresentHoldings(holdings, totals.seats, shown);
  if (IsMeasured(totals)) PresentMeans(holdings, totals, shown);
  return shown;
}

v1::PairStats PresentPair(const SourcePair& pair, const PairParts& parts, v1::Metric metric) {
  const auto part = [&parts](const SourcePair& key) {
    const auto found = parts.find(key);
    return found == parts.end() ? MomentTable() : found->second;
  };
  MomentTable table = part({});
  table.Merge(part({pair.first, ""}));
  table.Merge(part({pair.second, ""}).AsSecond());
  const Strata strata = Joined(std::move(table), part(pair));

  v1::PairStats shown;
  shown.add_sources(pair.first);
  shown.add_sources(pair.second);
  *shown.mutable_together() = MeanOf(strata, kBoth, metric);
  *shown.mutable_first_alone() = MeanOf(strata, kFirst, metric);
  *shown.mutable_second_alone() = MeanOf(strata, kSecond, metric);
  *shown.mutable_neither() = MeanOf(strata, kNeither, metric);
  const std::optional<Contrast> synergy = ContrastOf(strata, kSynergy);
  if (!synergy) return shown;
  *shown.mutable_synergy() = synergy->estimate;
  if (synergy->p_value) shown.set_p_value(*synergy->p_value);
  return shown;
}

void MarkFindings(std::span<v1::PairStats* const> pairs) {
  constexpr double kFalseDiscoveryRate = 0.05;
  std::vector<v1::PairStats*> tested;
  std::vector<double> p_values;
  for (v1::PairStats* pair : pairs) {
    if (!pair->has_p_value()) continue;
    tested.push_back(pair);
    p_values.push_back(pair->p_value());
  }
  const std::vector<double> q_values = QValues(p_values);
  for (size_t i = 0; i < tested.size(); ++i) {
    tested[i]->set_q_value(q_values[i]);
    tested[i]->set_significant(q_values[i] <= kFalseDiscoveryRate);
  }
}

void Compare(v1::GroupStats before, v1::GroupStats& after) {
  CompareFields(std::move(before), after);
}
void Compare(v1::SourceStats before, v1::SourceStats& after) {
  CompareFields(std::move(before), after);
}
void Compare(v1::PairStats before, v1::PairStats& after) {
  CompareFields(std::move(before), after);
}

}  // namespace scoresheet
