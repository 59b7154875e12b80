#include "services/telemetry/figures.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>

namespace scoresheet {
namespace {

void Accumulate(int64_t& sum, int64_t more, Sign sign) { sum += sign == Sign::kAdd ? more : -more; }

void Accumulate(WinCounts& sum, const WinCounts& more, Sign sign) { sum.Merge(more, sign); }

void Accumulate(Decimal& sum, const Decimal& more, Sign sign) {
  sum += sign == Sign::kAdd ? more : -more;
}

template <typename Key, typename Count>
void Accumulate(std::vector<Keyed<Key, Count>>& list, const Keyed<Key, Count>& more, Sign sign) {
  auto entry = std::lower_bound(list.begin(), list.end(), more,
                                [](const auto& a, const auto& b) { return a.key < b.key; });
  if (entry == list.end() || entry->key != more.key) entry = list.insert(entry, {.key = more.key});
  Accumulate(entry->count, more.count, sign);
  if (entry->count == Count{}) list.erase(entry);
}

// For a value of a size that leaves room for it.
int64_t InBillionths(const Decimal& value) {
  return static_cast<int64_t>(value.floor()) * Decimal::kScale + value.billionths();
}

void CountTrigger(const Decimal& value, SourceFigures& source) {
  ++source.triggers;
  source.total_value += value;
  const Decimal rounded = RoundedForBuckets(value);
  if (rounded.is_whole()) {
    Accumulate(source.values, {ValueRange::Around(rounded.ToInt64()).min, 1}, Sign::kAdd);
  } else {
    Accumulate(source.fractions, {InBillionths(rounded), 1}, Sign::kAdd);
  }
}

}  // namespace

Decimal RoundedForBuckets(const Decimal& value) {
  if (value.is_whole()) return value;
  if (value.floor() < -100 || value.floor() >= 100) return Decimal(value.ToInt64());
  const int64_t billionths = InBillionths(value);
  int64_t step = 1;
  while (std::abs(billionths) >= 1000 * step) step *= 10;
  const int64_t size = (std::abs(billionths) + step / 2) / step * step;
  return Decimal(0, billionths < 0 ? -size : size);
}

ValueRange ValueRange::Around(int64_t value) {
  constexpr int kBitsKept = 7;
  if (value == std::numeric_limits<int64_t>::min()) return {value, value};
  const int64_t size = value < 0 ? -value : value;
  const int bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(size)));
  const int64_t dropped = (int64_t{1} << std::max(0, bits - kBitsKept)) - 1;
  const ValueRange sizes{size & ~dropped, size | dropped};
  return value < 0 ? ValueRange{-sizes.max, -sizes.min} : sizes;
}

void SourceFigures::Merge(const SourceFigures& other, Sign sign) {
  Accumulate(matches, other.matches, sign);
  Accumulate(triggers, other.triggers, sign);
  Accumulate(total_value, other.total_value, sign);
  Accumulate(held, other.held, sign);
  Accumulate(started, other.started, sign);
  for (const auto& bucket : other.values) Accumulate(values, bucket, sign);
  for (const auto& bucket : other.fractions) Accumulate(fractions, bucket, sign);
  for (const auto& stage : other.stages) Accumulate(stages, stage, sign);
  measured_held.Merge(other.measured_held, sign);
  measured_started.Merge(other.measured_started, sign);
  measured_offers.Merge(other.measured_offers, sign);
}

void MatchTotals::Merge(const MatchTotals& other, Sign sign) {
  Accumulate(matches, other.matches, sign);
  Accumulate(reported, other.reported, sign);
  Accumulate(seats, other.seats, sign);
  Accumulate(open, other.open, sign);
  Accumulate(unplayed, other.unplayed, sign);
  Accumulate(unmeasured, other.unmeasured, sign);
  Accumulate(legacy, other.legacy, sign);
  Accumulate(paired, other.paired, sign);
  measured.Merge(other.measured, sign);
}

void Figures::Merge(const Figures& other, Sign sign) {
  totals.Merge(other.totals, sign);
  for (const auto& [key, more] : other.sources) {
    const auto entry = sources.try_emplace(key).first;
    entry->second.Merge(more, sign);
    if (entry->second == SourceFigures{}) sources.erase(entry);
  }
  for (const auto& [key, more] : other.pairs) {
    const auto entry = pairs.try_emplace(key).first;
    entry->second.Merge(more, sign);
    if (entry->second == MomentTable{}) pairs.erase(entry);
  }
}

MatchFigures::MatchFigures(const CountingOptions& counting)
    : counting_(counting), extractor_(counting, [this](const Fact& fact) { Count(fact); }) {}

void MatchFigures::Add(std::span<const Effect> effects, std::optional<Seat> actor) {
  if (std::any_of(effects.begin(), effects.end(), std::mem_fn(&Effect::reported))) {
    figures_.totals.reported = 1;
  }
  extractor_.Add(effects, /*turn=*/0, actor);
}

Figures MatchFigures::Finish(std::span<const Seat> winners) {
  extractor_.Finish(winners);
  if (counting_.legacy) return std::move(figures_);
  CountCovariance();
  if (!counting_.metric.empty()) CountMetric();
  if (counting_.pairs) CountPairs();
  return std::move(figures_);
}

void MatchFigures::CountCovariance() {
  WinCounts& seats = figures_.totals.seats;
  seats.CountPairs(seats);
  for (auto& [key, source] : figures_.sources) {
    if (!std::get<0>(key).empty()) continue;
    source.held.CountPairs(source.held);

    source.started.Merge(seats);
    source.started.CountPairs(source.started);
    source.started.Merge(seats, Sign::kRemove);

    WinCounts offers;
    for (const auto& stage : source.stages) offers.Merge(stage.count);
    for (auto& stage : source.stages) stage.count.CountPairs(offers);
  }
}

void MatchFigures::CountMetric() {
  figures_.totals.measured.Add(SeatsWith(0, 0, /*by_stage=*/false), kNeither);
  for (const auto& [name, holders] : holders_) {
    SourceFigures& source = figures_.sources[{"", name.first, name.second}];
    source.measured_held.Add(SeatsWith(holders.held, 0, /*by_stage=*/false), kFirst);
    source.measured_started.Add(SeatsWith(holders.started, 0, /*by_stage=*/false), kFirst);
    source.measured_offers.Add(holders.offers, kNeither);
    source.measured_offers.Add(holders.offers, kFirst);
  }
}

// A seat that lasts collects more, so seats are compared by the stage that they reached.
void MatchFigures::CountPairs() {
  std::vector<std::pair<std::string, SeatSet>> held;
  for (const auto& [name, holders] : holders_) {
    if (name.second != kAnyStacks || name.first.empty() || holders.held == 0) continue;
    held.emplace_back(name.first, holders.held);
  }
  if (held.size() > kPairedSources) return;
  figures_.totals.paired = 1;
  figures_.pairs[{}].Add(SeatsWith(0, 0, /*by_stage=*/true), kNeither);
  for (auto first = held.begin(); first != held.end(); ++first) {
    figures_.pairs[{first->first, ""}].Add(SeatsWith(first->second, 0, /*by_stage=*/true), kFirst);
    for (auto second = first + 1; second != held.end(); ++second) {
      figures_.pairs[{first->first, second->first}].Add(
          SeatsWith(first->second, second->second, /*by_stage=*/true), kBoth);
    }
  }
}

std::vector<Observation> MatchFigures::SeatsWith(SeatSet first, SeatSet second,
                                                 bool by_stage) const {
  std::vector<Observation> seats;
  seats.reserve(seats_.size());
  for (const auto& [seat, observed] : seats_) {
    Observation& one = seats.emplace_back(observed);
    if (!by_stage) one.stratum.stage = 0;
    if ((first & SeatBit(seat)) != 0) one.arm |= kFirst;
    if ((second & SeatBit(seat)) != 0) one.arm |= kSecond;
  }
  return seats;
}

void MatchFigures::Observe(const Fact& fact, Seat seat) {
  Observation observed{
      .stratum = {static_cast<uint16_t>(fact.stage), static_cast<uint16_t>(counting_.seats)},
      .value = counting_.metric.empty() ? Decimal(fact.won ? 1 : 0) : counting_.metric[seat]};
  if (fact.figure == v1::FIGURE_SEATS) {
    seats_[seat] = observed;
    return;
  }
  if (counting_.metric.empty() && fact.figure != v1::FIGURE_HELD) return;
  Holders& holders = holders_[{std::string(fact.source), fact.stacks}];
  if (fact.figure == v1::FIGURE_HELD) {
    holders.held |= SeatBit(seat);
  } else if (fact.figure == v1::FIGURE_STARTED_WITH) {
    holders.started |= SeatBit(seat);
  } else {
    observed.arm = fact.figure == v1::FIGURE_PICKED ? kFirst : kNeither;
    holders.offers.push_back(observed);
  }
}

void MatchFigures::Count(const Fact& fact) {
  if (fact.seat) Observe(fact, *fact.seat);
  const auto one = [&fact](bool with) {
    WinCounts counts;
    counts.cells[WinCounts::Cell(with, fact.won)] = 1;
    return counts;
  };
  if (fact.figure == v1::FIGURE_SEATS) return figures_.totals.seats.Merge(one(false));
  if (fact.figure == v1::FIGURE_MATCHES) return Accumulate(figures_.totals.matches, 1, Sign::kAdd);

  const Figures::KeyView key(fact.kind, fact.source, fact.stacks);
  auto entry = figures_.sources.find(key);
  if (entry == figures_.sources.end())
    entry = figures_.sources.try_emplace(Figures::Key(key)).first;
  SourceFigures& source = entry->second;
  switch (fact.figure) {
    case v1::FIGURE_TRIGGERS:
      return CountTrigger(fact.value, source);
    case v1::FIGURE_HELD:
      return source.held.Merge(one(true));
    case v1::FIGURE_STARTED_WITH:
      source.started.Merge(one(true));
      return source.started.Merge(one(false), Sign::kRemove);
    case v1::FIGURE_PICKED:
      return Accumulate(source.stages, {fact.stage, one(true)}, Sign::kAdd);
    case v1::FIGURE_PASSED:
      return Accumulate(source.stages, {fact.stage, one(false)}, Sign::kAdd);
    default:  // MATCHES_TRIGGERED or MATCHES_HELD.
      ++source.matches;
  }
}

}  // namespace scoresheet
