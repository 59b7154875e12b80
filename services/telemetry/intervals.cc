#include "services/telemetry/intervals.h"

#include <cmath>

namespace scoresheet {

v1::Rate RateOf(uint64_t count, uint64_t sample) {
  constexpr double kZ = 1.959963984540054;
  v1::Rate rate;
  rate.set_count(count);
  rate.set_sample(sample);
  rate.set_high(1);
  if (sample == 0) return rate;

  const auto n = static_cast<double>(sample);
  const double p = static_cast<double>(count) / n;
  const double centre = (n * p + kZ * kZ / 2) / (n + kZ * kZ);
  const double reach = kZ * std::sqrt(n * p * (1 - p) + kZ * kZ / 4) / (n + kZ * kZ);
  rate.set_rate(p);
  if (count > 0) rate.set_low(centre - reach);
  if (count < sample) rate.set_high(centre + reach);
  return rate;
}

std::optional<v1::RateDifference> DifferenceOf(std::span<const Stratum> strata) {
  double weights = 0;
  double sum = 0;
  double below = 0;  // Squared, as variances are.
  double above = 0;
  for (const auto& [with, without] : strata) {
    if (with.sample() == 0 || without.sample() == 0) continue;
    const double weight = 1 / (1.0 / with.sample() + 1.0 / without.sample());
    const auto spread = [weight](double a, double b) { return weight * weight * (a * a + b * b); };
    weights += weight;
    sum += weight * (with.rate() - without.rate());
    below += spread(with.rate() - with.low(), without.high() - without.rate());
    above += spread(with.high() - with.rate(), without.rate() - without.low());
  }
  if (weights == 0) return std::nullopt;

  v1::RateDifference result;
  result.set_difference(sum / weights);
  result.set_low((sum - std::sqrt(below)) / weights);
  result.set_high((sum + std::sqrt(above)) / weights);
  return result;
}

}  // namespace scoresheet
