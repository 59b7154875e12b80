#include "services/telemetry/present_figures.h"

#include "services/telemetry/intervals.h"

namespace scoresheet {
namespace {

v1::Rate WinRate(const WinCount& count) { return RateOf(count.wins, count.seats); }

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
  shown.set_total_value(source.total_value.Clamped());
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
  WinCount picked;
  WinCount passed;
  std::vector<Stratum> strata;
  for (const auto& [stage, offers] : source.stages) {
    picked = {picked.seats + offers.picked.seats, picked.wins + offers.picked.wins};
    passed = {passed.seats + offers.passed.seats, passed.wins + offers.passed.wins};
    v1::StageStats& row = *shown.add_stages();
    row.set_stage(stage);
    *row.mutable_picked() = WinRate(offers.picked);
    *row.mutable_passed() = WinRate(offers.passed);
    strata.push_back({row.picked(), row.passed()});
  }
  *shown.mutable_pick_rate() = RateOf(picked.seats, picked.seats + passed.seats);
  *shown.mutable_picked() = WinRate(picked);
  *shown.mutable_passed() = WinRate(passed);
  if (const auto advantage = DifferenceOf(strata)) *shown.mutable_pick_advantage() = *advantage;
}

void PresentHoldings(const SourceFigures& source, const WinCount& all, v1::SourceStats& shown) {
  shown.set_matches_held(source.matches);
  *shown.mutable_held() = WinRate(source.held);
  PresentOffers(source, shown);

  const WinCount others{all.seats - source.started.seats, all.wins - source.started.wins};
  const Stratum start{WinRate(source.started), WinRate(others)};
  *shown.mutable_started_with() = start.with;
  *shown.mutable_started_without() = start.without;
  if (const auto advantage = DifferenceOf({&start, 1})) {
    *shown.mutable_start_advantage() = *advantage;
  }
}

}  // namespace

v1::GroupStats PresentTotals(const MatchTotals& totals) {
  v1::GroupStats shown;
  shown.set_matches(totals.matches);
  shown.set_matches_reported(totals.reported);
  *shown.mutable_wins() = WinRate(totals.seats);
  for (const auto& [kind, matches] : totals.kinds) {
    if (matches > 0) shown.add_kinds(kind);
  }
  return shown;
}

std::vector<v1::SourceStats> PresentSources(const Figures& figures, std::string_view kind,
                                            bool by_stacks) {
  std::set<std::pair<std::string_view, uint32_t>> listed;
  for (const auto& [key, counts] : figures.sources) {
    const auto& [its_kind, source, stacks] = key;
    const bool wanted = its_kind == kind || (its_kind.empty() && kind == effect_kind::kRelic);
    if (wanted && by_stacks == (stacks != kAnyStacks)) listed.emplace(source, stacks);
  }

  const SourceFigures none;
  std::vector<v1::SourceStats> sources;
  for (const std::pair<std::string_view, uint32_t>& entry : listed) {
    const auto find = [&](std::string_view of_kind) -> const SourceFigures& {
      const auto found = figures.sources.find(Figures::KeyView(of_kind, entry.first, entry.second));
      return found == figures.sources.end() ? none : found->second;
    };
    v1::SourceStats& shown = sources.emplace_back();
    shown.set_source(std::string(entry.first));
    shown.set_kind(std::string(kind));
    if (by_stacks) shown.set_stacks(entry.second);
    shown.set_reported(figures.totals.reported > 0);
    PresentTriggers(find(kind), shown);
    PresentHoldings(find(""), figures.totals.seats, shown);
  }
  return sources;
}

}  // namespace scoresheet
