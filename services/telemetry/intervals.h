// Rates and their 95% confidence intervals. The methods stay honest for small samples and for rates
// near 0 or 1, where the textbook's normal approximation does not.

#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "scoresheet/v1/stats.pb.h"

namespace scoresheet {

// With Wilson's score interval.
v1::Rate RateOf(uint64_t count, uint64_t sample);

// Two independent samples that are alike but for the thing compared.
struct Stratum {
  v1::Rate with;
  v1::Rate without;
};

// `with` less `without`, taken within each stratum and averaged with Mantel-Haenszel weights. The
// interval is built from the rates' own, which for one stratum is Newcombe's hybrid score interval.
// Empty if no stratum has both samples.
std::optional<v1::RateDifference> DifferenceOf(std::span<const Stratum> strata);

}  // namespace scoresheet
