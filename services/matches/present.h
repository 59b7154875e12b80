// Turns what is stored into what a viewer may see. Every reply about a match is built here.

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "engine/core/fold.h"
#include "scoresheet/v1/replay_service.pb.h"
#include "services/matches/repository.h"
#include "services/matches/viewers.h"

namespace scoresheet {

struct ViewOptions {
  Viewer viewer;
  v1::PayloadForm form;
};

// A match's header and progress, without the setup and profile, which PresentTerms adds.
v1::Match PresentMatch(const MatchRecord& match, const Identities& identities,
                       const v1::Viewer& viewer);
absl::Status PresentTerms(const Terms& terms, ViewOptions options, v1::Match& match);

// What to do with an action when the script that should show it fails. A stream of many matches
// hides it, or one faulty script would stop the stream there for good.
enum class OnScriptFault { kFail, kHide };

// What can be said of an event without folding.
absl::StatusOr<v1::Event> PresentEvent(const Ruleset& ruleset, const Event& event,
                                       ViewOptions options,
                                       OnScriptFault on_fault = OnScriptFault::kFail);

// One line about an event, given the state before it.
std::string DescribeEvent(const Fold& before, const Event& event, Viewer viewer);

// Its two halves: an auditor's line, which needs the state, and the line for a viewer who may not
// have that one, which does not. The second is empty for a viewer who may.
std::string DescribeInFull(const Fold& before, const Event& event);
std::optional<std::string> DescribeIfHidden(const Ruleset& ruleset, const Event& event,
                                            Viewer viewer);

// To follow who won: ", ranks 2 1 3, scores 4 7.5 0", by seat. Empty if there are neither.
std::string DescribePlaces(absl::Span<const uint32_t> ranks, absl::Span<const double> scores);

v1::Effect PresentEffect(const Ruleset& ruleset, const Effect& effect);
void PresentEffects(const Ruleset& ruleset, std::span<const Effect> effects, Viewer viewer,
                    google::protobuf::RepeatedPtrField<v1::Effect>& shown);

absl::StatusOr<std::string> DrawState(const Fold& fold, Viewer viewer);
absl::StatusOr<v1::GetStateResponse> PresentState(const Fold& fold, ViewOptions options);

// Adds the legal actions of each seat whose secrets the viewer knows.
// It starts after the first `skip`, and stops when the reply is full.
absl::Status PresentLegalActions(const Fold& fold, ViewOptions options, uint32_t skip,
                                 v1::GetStateResponse& state);

google::protobuf::Timestamp ToTimestamp(int64_t ms);

}  // namespace scoresheet
