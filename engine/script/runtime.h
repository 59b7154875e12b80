// The line between the rules API, which is written once, and the engines that run scripts. A state
// crosses it as JSON and lives as JSON between calls, so a match that goes straight on and one
// restored from a snapshot cannot differ, and a refusal has nothing to undo.

#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <variant>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/script/value.h"

namespace scoresheet::script {

struct Call;

// The functions that a script may define, in the order of kHooks.
enum class Hook {
  kInit,
  kApply,
  kView,
  kViewAction,
  kLegalActions,
  kValidate,
  kOnTimer,
  kOnLeave,
  kDescribe,
  kCatalogue,
  kBot,
};

struct HookInfo {
  const char* name;
  uint32_t api_version = 1;    // The first that has it.
  bool takes_ctx = false;      // After its other arguments.
  bool changes_state = false;  // Which is its first argument.
};

inline constexpr auto kHooks = std::to_array<HookInfo>({
    {.name = "init", .takes_ctx = true},
    {.name = "apply", .takes_ctx = true, .changes_state = true},
    {.name = "view", .takes_ctx = true},
    {.name = "view_action"},
    {.name = "legal_actions", .takes_ctx = true},
    {.name = "validate"},
    {.name = "on_timer", .api_version = 2, .takes_ctx = true, .changes_state = true},
    {.name = "on_leave", .api_version = 2, .takes_ctx = true, .changes_state = true},
    {.name = "describe", .api_version = 2},
    {.name = "catalogue", .api_version = 2},
    {.name = "bot", .api_version = 2, .takes_ctx = true},
});

constexpr const HookInfo& InfoOf(Hook hook) { return kHooks[static_cast<size_t>(hook)]; }

// What a script says of itself, not yet checked.
struct Declarations {
  uint32_t api_version = 1;  // Its sandbox's.
  std::string name;
  std::string summary;
  int64_t min_seats = 2;
  int64_t max_seats = 2;
  std::string profile = "{}";
  bool public_setup = false;
  Form action_form = Form::kAction;
  std::bitset<kHooks.size()> hooks;

  // Its language's.
  size_t first_index = 1;
  bool camel_case = false;

  bool Defines(Hook hook) const { return hooks[static_cast<size_t>(hook)]; }
};

using Argument = std::variant<std::nullptr_t, int64_t, std::string_view, JsonText>;

// One script, loaded into the engine that runs it. Thread-safe. Nothing may pass from one call to
// the next, and a call's budget must not depend on the machine.
class Runtime {
 public:
  // Is given what the hook returned, or the new state if it changes one. A failure is a fault.
  using Reader = absl::FunctionRef<absl::Status(const Value&)>;

  virtual ~Runtime() = default;

  virtual const Declarations& declarations() const = 0;

  // Calls a hook that the script defines. Its `ctx` is `call`, through the functions of api.h.
  virtual absl::Status Run(Hook hook, std::initializer_list<Argument> arguments, Call& call,
                           Reader read) const = 0;

  // A state that was written in Form::kState, as an auditor sees it.
  virtual std::string ShowState(std::string_view state) const = 0;

  // Whether two values are one and the same in the script's language.
  virtual bool Alike(const nlohmann::json& a, const nlohmann::json& b) const = 0;

  // For the checks: a slower copy, whose calls fail if they keep anything outside the state.
  virtual absl::StatusOr<std::unique_ptr<Runtime>> Watched() const = 0;

  // For the checks: the mistakes that show without playing.
  virtual absl::Status Lint() const = 0;
};

}  // namespace scoresheet::script
