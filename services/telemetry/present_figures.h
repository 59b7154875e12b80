// Turns counts into what a designer reads: percentiles, rates and fair comparisons.

#pragma once

#include "scoresheet/v1/stats.pb.h"
#include "services/telemetry/figures.h"

namespace scoresheet {

v1::GroupStats PresentTotals(const MatchTotals& totals);

// `triggers` are those of the key's kind, and `holdings` the source's figures with no kind.
v1::SourceStats PresentSource(const Figures::KeyView& key, const SourceFigures& triggers,
                              const SourceFigures& holdings, const MatchTotals& totals);

}  // namespace scoresheet
