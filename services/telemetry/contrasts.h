// Means, and weighted sums of means, with 95% intervals. docs/reference/statistics.md gives the
// method and its measured error rates.

#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "scoresheet/v1/stats.pb.h"
#include "services/telemetry/moments.h"

namespace scoresheet {

// What each arm's mean is multiplied by.
using Coefficients = std::array<double, kArms>;
inline constexpr Coefficients kAdvantage = {-1, 1, 0, 0};
inline constexpr Coefficients kSynergy = {1, -1, -1, 1};

struct Contrast {
  v1::RateDifference estimate;
  std::optional<double> p_value;  // Two-sided, against 0. Unset if an arm is too small to test.
};

// Taken within each stratum that has all the arms, and averaged. Empty if none has.
std::optional<Contrast> ContrastOf(const Strata& strata, const Coefficients& coefficients);

// One arm's mean over all strata. For wins it is a share, with Wilson's interval.
v1::Rate MeanOf(const Strata& strata, Arm arm, v1::Metric metric);

// The second less the first, for independent samples, by Newcombe's square-and-add method. Empty
// unless both have a sample.
std::optional<v1::RateDifference> ChangeBetween(const v1::Rate& before, const v1::Rate& after);
v1::RateDifference ChangeBetween(const v1::RateDifference& before, const v1::RateDifference& after);

// Benjamini and Hochberg's: for each test, the least false discovery rate at which it is a finding.
std::vector<double> QValues(std::span<const double> p_values);

}  // namespace scoresheet
