// Finds a script's mistakes before players do. Each function takes a ruleset from LoadScript.

#pragma once

#include <chrono>
#include <optional>

#include "absl/status/status.h"
#include "engine/core/conformance.h"
#include "engine/core/ruleset.h"

namespace scoresheet {

// Runs the conformance suite with each number of seats that the script allows, unless `options`
// name one. State kept outside `state` fails it, and is named.
//
// With a `time_limit` it is a quick check: more seats than the fewest get only a match at random,
// and it is DEADLINE_EXCEEDED if it runs out of time and has found no fault.
absl::Status CheckScript(const Ruleset& ruleset, const ConformanceOptions& options = {},
                         std::optional<std::chrono::seconds> time_limit = std::nullopt);

// Whether CheckScript can play the script.
bool ListsLegalActions(const Ruleset& ruleset);

// Plays a script briefly, as far as it can, and reads it. It fails only for what silently gives
// wrong results: state kept outside `state`, a misspelt hook, and strings that are not UTF-8.
absl::Status CheckSilentFaults(const Ruleset& ruleset);

}  // namespace scoresheet
