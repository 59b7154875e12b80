#include "services/telemetry/figures.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "absl/numeric/int128.h"

namespace scoresheet {
namespace {

void Accumulate(int64_t& sum, int64_t more, Sign sign) { sum += sign == Sign::kAdd ? more : -more; }

void Accumulate(WinCount& sum, const WinCount& more, Sign sign) {
  Accumulate(sum.seats, more.seats, sign);
  Accumulate(sum.wins, more.wins, sign);
}

void Accumulate(OfferCount& sum, const OfferCount& more, Sign sign) {
  Accumulate(sum.picked, more.picked, sign);
  Accumulate(sum.passed, more.passed, sign);
}

absl::int128 Whole(const WideSum& sum) { return absl::MakeInt128(sum.high, sum.low); }

void Accumulate(WideSum& sum, absl::int128 more, Sign sign) {
  const absl::int128 whole = Whole(sum) + (sign == Sign::kAdd ? more : -more);
  sum = {absl::Int128High64(whole), absl::Int128Low64(whole)};
}

template <typename Key, typename Count>
void Accumulate(std::vector<Keyed<Key, Count>>& list, const Keyed<Key, Count>& more, Sign sign) {
  auto entry = std::lower_bound(list.begin(), list.end(), more,
                                [](const auto& a, const auto& b) { return a.key < b.key; });
  if (entry == list.end() || entry->key != more.key) entry = list.insert(entry, {.key = more.key});
  Accumulate(entry->count, more.count, sign);
  if (entry->count == Count{}) list.erase(entry);
}

}  // namespace

int64_t WideSum::Clamped() const {
  using Limits = std::numeric_limits<int64_t>;
  return static_cast<int64_t>(std::clamp<absl::int128>(Whole(*this), Limits::min(), Limits::max()));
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
  Accumulate(total_value, Whole(other.total_value), sign);
  Accumulate(held, other.held, sign);
  Accumulate(started, other.started, sign);
  for (const auto& bucket : other.values) Accumulate(values, bucket, sign);
  for (const auto& stage : other.stages) Accumulate(stages, stage, sign);
}

void MatchTotals::Merge(const MatchTotals& other, Sign sign) {
  constexpr size_t kKindsKept = 100;
  Accumulate(matches, other.matches, sign);
  Accumulate(reported, other.reported, sign);
  Accumulate(seats, other.seats, sign);
  for (const auto& kind : other.kinds) Accumulate(kinds, kind, sign);
  if (kinds.size() > kKindsKept) kinds.resize(kKindsKept);
}

void Figures::Merge(const Figures& other, Sign sign) {
  totals.Merge(other.totals, sign);
  for (const auto& [key, more] : other.sources) {
    const auto entry = sources.try_emplace(key).first;
    entry->second.Merge(more, sign);
    if (entry->second == SourceFigures{}) sources.erase(entry);
  }
}

MatchFigures::MatchFigures(uint32_t seats)
    : finder_(seats, [this](const Fact& fact) { Count(fact); }) {}

void MatchFigures::Add(std::span<const Effect> effects) {
  if (std::any_of(effects.begin(), effects.end(), std::mem_fn(&Effect::reported))) {
    figures_.totals.reported = 1;
  }
  finder_.Add(effects, /*turn=*/0);
}

Figures MatchFigures::Finish(std::span<const Seat> winners) {
  finder_.Finish(winners);
  auto& kinds = figures_.totals.kinds;
  for (const auto& [key, source] : figures_.sources) {
    const std::string& kind = std::get<0>(key);
    if (source.triggers > 0 && (kinds.empty() || kinds.back().key != kind)) {
      kinds.push_back({kind, 1});
    }
  }
  return std::move(figures_);
}

void MatchFigures::Count(const Fact& fact) {
  const WinCount seat{1, fact.won ? 1 : 0};
  if (fact.figure == v1::FIGURE_SEATS) return Accumulate(figures_.totals.seats, seat, Sign::kAdd);
  if (fact.figure == v1::FIGURE_MATCHES) return Accumulate(figures_.totals.matches, 1, Sign::kAdd);

  const Figures::KeyView key(fact.kind, fact.source, fact.stacks);
  auto entry = figures_.sources.find(key);
  if (entry == figures_.sources.end())
    entry = figures_.sources.try_emplace(Figures::Key(key)).first;
  SourceFigures& source = entry->second;
  switch (fact.figure) {
    case v1::FIGURE_TRIGGERS:
      ++source.triggers;
      Accumulate(source.total_value, fact.value, Sign::kAdd);
      return Accumulate(source.values, {ValueRange::Around(fact.value).min, 1}, Sign::kAdd);
    case v1::FIGURE_HELD:
      return Accumulate(source.held, seat, Sign::kAdd);
    case v1::FIGURE_STARTED_WITH:
      return Accumulate(source.started, seat, Sign::kAdd);
    case v1::FIGURE_PICKED:
      return Accumulate(source.stages, {fact.stage, {.picked = seat}}, Sign::kAdd);
    case v1::FIGURE_PASSED:
      return Accumulate(source.stages, {fact.stage, {.passed = seat}}, Sign::kAdd);
    default:  // MATCHES_TRIGGERED or MATCHES_HELD.
      ++source.matches;
  }
}

}  // namespace scoresheet
