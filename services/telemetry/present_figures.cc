#include "services/telemetry/present_figures.h"

#include <algorithm>
#include <vector>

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

}  // namespace

v1::GroupStats PresentTotals(const MatchTotals& totals) {
  v1::GroupStats shown;
  shown.set_matches(totals.matches);
  shown.set_matches_reported(totals.reported);
  shown.set_matches_open(totals.open);
  shown.set_matches_unplayed(totals.unplayed);
  shown.set_matches_legacy(totals.legacy);
  *shown.mutable_wins() = WinRate(totals.seats, false);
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
  PresentHoldings(holdings, totals.seats, shown);
  return shown;
}

}  // namespace scoresheet
