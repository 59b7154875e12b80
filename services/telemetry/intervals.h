// Rates and their 95% confidence intervals. Each is a score interval: the values that a test would
// not reject. Those hold for small samples and for rates near 0 or 1, where the normal
// approximation does not. The variance is multiplied by a design effect, at least 1, for the seats
// or offers that come from the same match.

#pragma once

#include <optional>
#include <span>

#include "scoresheet/v1/stats.pb.h"
#include "services/telemetry/win_counts.h"

namespace scoresheet {

inline constexpr double kZ95 = 1.959963984540054;

// With Wilson's interval: the share that won, of those with the source or of those without it; and
// the share that has the source.
v1::Rate WinRate(const WinCounts& counts, bool with);
v1::Rate RateWithSource(const WinCounts& counts);

// The win rate with the source less that without, taken within each stratum and averaged with
// Mantel-Haenszel weights. The interval is Miettinen and Nurminen's stratified one (Statistics in
// Medicine 4, 1985). Empty if no stratum has both samples.
std::optional<v1::RateDifference> DifferenceOf(std::span<const WinCounts> strata);

}  // namespace scoresheet
