// Rulesets that are scripts. docs/reference/rules.md has their API, and links to each sandbox.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/ruleset.h"
#include "scoresheet/v1/ruleset.pb.h"

namespace scoresheet {

// A sandbox's number names a runtime, and all that a script can observe in it: the rules API, the
// library, the order of keys and the budgets. A match pins it, as it pins the script. These are the
// newest of each language; 1 is Lua's too.
inline constexpr uint32_t kLuaSandbox = 2;
inline constexpr uint32_t kWasmSandbox = 3;
inline constexpr uint32_t kJavaScriptSandbox = 4;

// The sandbox that a new script gets. Unspecified is Lua.
absl::StatusOr<uint32_t> NewestSandbox(v1::Language language);
v1::Language LanguageOf(uint32_t sandbox);  // Unspecified if this build lacks the sandbox.

// "HASH" in sandbox 1, "HASH-2" in sandbox 2, and so on.
struct ScriptVersion {
  std::string hash;  // The SHA-256 of the source, in hex.
  uint32_t sandbox = kLuaSandbox;

  static ScriptVersion Of(std::string_view source, uint32_t sandbox);

  // Empty unless `ToString` could have given it.
  static std::optional<ScriptVersion> Parse(std::string_view version);
  std::string ToString() const;
};

// A call that printed, or was a fault. What a script prints may tell its secrets, so it is never
// part of an error, which a player may read.
struct ScriptReport {
  std::string_view hook;     // Empty while it loads.
  std::string_view printed;  // Printable lines, each ended.
  absl::Status fault;
};

// It may be called on several threads at once.
using ScriptObserver = std::function<void(const ScriptReport&)>;

// The ruleset's messages are v1::Document. A byte order mark and CRLF line ends are accepted. An
// error names the line. For a script that has been loaded before, `pass` is kReplay.
absl::StatusOr<std::shared_ptr<const Ruleset>> LoadScript(std::string source,
                                                          uint32_t sandbox = kLuaSandbox,
                                                          Pass pass = Pass::kAdmission,
                                                          ScriptObserver observer = nullptr);

// Of a script, or of any other game that is added to a store.
absl::Status CheckGameName(std::string_view name);

// Whether the rules are a script that cannot tell the two apart, as Lua cannot {} and [].
bool AlikeToScript(const Ruleset& ruleset, const nlohmann::json& a, const nlohmann::json& b);

}  // namespace scoresheet
