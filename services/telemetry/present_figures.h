// Turns counts into what a designer reads: percentiles, rates and fair comparisons.

#pragma once

#include <string_view>
#include <vector>

#include "scoresheet/v1/stats.pb.h"
#include "services/telemetry/figures.h"

namespace scoresheet {

v1::GroupStats PresentTotals(const MatchTotals& totals);

// By source, each source with a trigger of `kind`; and for `relic_effect` also each that was only
// offered or held. With `by_stacks` there is an entry for each number of stacks instead.
std::vector<v1::SourceStats> PresentSources(const Figures& figures,
                                            std::string_view kind = effect_kind::kRelic,
                                            bool by_stacks = false);

}  // namespace scoresheet
