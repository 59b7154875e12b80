#include "services/telemetry/moments.h"

#include <algorithm>
#include <bit>

namespace scoresheet {
namespace {

bool Has(Arm arm, Arm sources) { return (arm & sources) == sources; }

// By inclusion and exclusion, how those with at least `sources` count towards just `arm`.
int SignIn(Arm arm, Arm sources) {
  if (!Has(sources, arm)) return 0;
  return std::popcount(static_cast<unsigned>(sources ^ arm)) % 2 == 0 ? 1 : -1;
}

Decimal Times(const Decimal& value, int64_t times) {
  return Decimal(value.floor() * times, value.billionths() * times);
}

}  // namespace

void Moments::Merge(const Moments& other, Sign sign) {
  const int factor = static_cast<int>(sign);
  count += factor * other.count;
  sum += sign == Sign::kAdd ? other.sum : -other.sum;
  other_sum += sign == Sign::kAdd ? other.other_sum : -other.other_sum;
  products += factor * other.products;
}

void MomentTable::Add(std::span<const Observation> match, Arm sources) {
  std::array<Moments, kArms> having;
  for (const Observation& one : match) {
    for (Arm some = 0; some <= sources; ++some) {
      if (Has(one.arm, some)) having[some].Merge({.count = 1, .sum = one.value});
    }
  }
  for (const auto& [stratum, arm, value] : match) {
    const double number = value.ToDouble();
    if (Has(arm, sources)) Merge({stratum, sources, kItself}, {1, value, value, number * number});
    for (Arm other = 0; match.size() > 1 && other <= sources; ++other) {
      Moments rest = having[other];
      if (Has(arm, other)) rest.Merge({.count = 1, .sum = value}, Sign::kRemove);
      for (Arm own = 0; rest.count > 0 && own <= sources; ++own) {
        if (!Has(arm, own) || (own | other) != sources) continue;
        Merge({stratum, own, other},
              {rest.count, Times(value, rest.count), rest.sum, number * rest.sum.ToDouble()});
      }
    }
  }
}

void MomentTable::Merge(const Key& key, const Moments& moments, Sign sign) {
  auto entry = std::ranges::lower_bound(entries_, key, {}, &Entry::key);
  if (entry == entries_.end() || entry->key != key) entry = entries_.insert(entry, {.key = key});
  entry->moments.Merge(moments, sign);
  if (entry->moments == Moments{}) entries_.erase(entry);
}

void MomentTable::Merge(const MomentTable& other, Sign sign) {
  for (const auto& [key, moments] : other.entries_) Merge(key, moments, sign);
}

MomentTable MomentTable::AsSecond() const {
  MomentTable moved = *this;
  for (Entry& entry : moved.entries_) {
    if (entry.key.own == kFirst) entry.key.own = kSecond;
    if (entry.key.other == kFirst) entry.key.other = kSecond;
  }
  return moved;
}

Strata MomentTable::ByArm() const {
  Strata strata;
  for (const auto& [key, moments] : entries_) {
    ArmMoments& arms = strata[key.stratum];
    for (Arm own = 0; own < kArms; ++own) {
      const int sign = SignIn(own, key.own);
      if (sign != 0 && key.other == kItself) arms.own[own].Merge(moments, static_cast<Sign>(sign));
      for (Arm other = 0; key.other != kItself && other < kArms; ++other) {
        const int both = sign * SignIn(other, key.other);
        if (both != 0) arms.cross[own][other].Merge(moments, static_cast<Sign>(both));
      }
    }
  }
  return strata;
}

}  // namespace scoresheet
