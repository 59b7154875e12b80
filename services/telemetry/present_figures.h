// Turns counts into what a designer reads: percentiles, rates and fair comparisons.

#pragma once

#include <span>

#include "scoresheet/v1/stats.pb.h"
#include "services/telemetry/figures.h"

namespace scoresheet {

// In all of these, counts of a score or a rank give means in place of win rates.
v1::GroupStats PresentTotals(const MatchTotals& totals);

// `triggers` are those of the key's kind, and `holdings` the source's figures with no kind.
v1::SourceStats PresentSource(const Figures::KeyView& key, const SourceFigures& triggers,
                              const SourceFigures& holdings, const MatchTotals& totals);

// Its `p_value` is set if it can be tested. `MarkFindings` then adjusts those of a whole answer.
v1::PairStats PresentPair(const SourcePair& pair, const PairParts& parts, v1::Metric metric);
void MarkFindings(std::span<v1::PairStats* const> pairs);

// Each makes `after` a comparison: it sets its `before` and its `differences`.
void Compare(v1::GroupStats before, v1::GroupStats& after);
void Compare(v1::SourceStats before, v1::SourceStats& after);
void Compare(v1::PairStats before, v1::PairStats& after);

}  // namespace scoresheet
