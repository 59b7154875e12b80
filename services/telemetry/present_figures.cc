#include "services/telemetry/present_figures.h"

#include <vector>

#include "services/telemetry/exact_total.h"
#include "services/telemetry/intervals.h"

namespace scoresheet {
namespace {

// By nearest rank: the first bucket that brings the count to this share of all.
int64_t Percentile(const SourceFigures& source, int64_t percent) {
  int64_t so_far = 0;
  for (const auto& [least, count] : source.values) {
    so_far += count;
    if (so_far * 100 >= source.triggers * percent) return ValueRange::Around(least).nearest_zero();
  }
  return 0;
}

void PresentTriggers(const SourceFigures& source, v1::SourceStats& shown) {
  shown.set_triggers(source.triggers);
  shown.set_matches_triggered(source.matches);
  shown.set_total_value(SaturateTotal(source.total_value.value(), "total_value", shown));
  shown.set_p50(Percentile(source, 50));
  shown.set_p90(Percentile(source, 90));
  shown.set_p99(Percentile(source, 99));
  for (const auto& [least, count] : source.values) {
    v1::ValueBucket& bucket = *shown.add_buckets();
    bucket.set_min_value(least);
    bucket.set_max_value(ValueRange::Around(least).max);
    bucket.set_triggers(count);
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
