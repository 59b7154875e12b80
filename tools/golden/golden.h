// A golden is a frozen, readable playthrough that pins what one version of a ruleset does.
// docs/internals/goldens.md describes the files.

#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/registry.h"

namespace scoresheet::golden {

// What a golden that passed has pinned.
struct Coverage {
  const Ruleset* ruleset = nullptr;
  uint32_t events = 0;
  bool swapped = false;
};

// The rules that the goldens in a folder pin: the built-in games, a log-only game called `named`,
// and the folder's probe.lua, probe.wasm and probe.js, in each sandbox of their language.
absl::StatusOr<Registry> RulesFor(const std::filesystem::path& folder);

// Plays a plan, and returns its golden.
absl::StatusOr<std::string> Write(const Registry& registry, std::string_view plan);

// Plays a golden's own events again, and fails at the first line that comes out differently.
// Bots take no part and comments are not compared, so both are free to improve.
absl::StatusOr<Coverage> Check(const Registry& registry, std::string_view golden);

}  // namespace scoresheet::golden
