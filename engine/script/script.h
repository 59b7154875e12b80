// Rulesets written in Lua 5.4. docs/reference/lua.md has the API, the sandbox and its budgets.

#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "engine/core/conformance.h"
#include "engine/core/ruleset.h"

namespace scoresheet {

// Names all that a script can observe: the library, the order of keys and the budgets. A match pins
// it, as it pins the script.
inline constexpr uint32_t kSandboxVersion = 1;

// The ruleset's version is the SHA-256 of `source`, in hex, and its messages are v1::Document.
// A byte order mark and CRLF line ends are accepted. An error names the line. For a script that has
// been loaded before, `pass` is kReplay.
absl::StatusOr<std::shared_ptr<const Ruleset>> LoadScript(std::string source,
                                                          uint32_t sandbox = kSandboxVersion,
                                                          Pass pass = Pass::kAdmission);

// Runs the conformance suite on a ruleset from LoadScript. State kept outside `state` fails it, and
// is named. It stops after `time_limit`, and is then DEADLINE_EXCEEDED if it found no fault.
absl::Status CheckScript(const Ruleset& ruleset, const ConformanceOptions& options = {},
                         std::chrono::seconds time_limit = std::chrono::years(1));

// Whether CheckScript can play the script.
bool ListsLegalActions(const Ruleset& ruleset);

// Plays a script briefly, as far as it can, and reads its bytecode. It fails only for what silently
// gives wrong results: state kept outside `state`, and strings that are not UTF-8.
absl::Status CheckSilentFaults(const Ruleset& ruleset);

}  // namespace scoresheet
