#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/script/wasm/host.h"

namespace scoresheet::script::js {

// The file name that a script has in a stack.
inline constexpr std::string_view kScriptName = "script";

// The address of a JavaScript value. A call's are never freed, since its memory is put back.
using Handle = uint32_t;

// What loading leaves in the engine's memory, and so in every instance that starts from it.
struct Handles {
  uint32_t scratch = 0;  // Room for one word.
  uint32_t header = 0;
  Handle undefined = 0;
  Handle prelude = 0;
  Handle run = 0;
  Handle stack = 0;
};

// The prelude's `header`.
struct Header {
  double hook = 0;
  double checks = 0;  // 0 for a replay, 1 for a new call, and 2 under `rules check`.
  double seats = 0;
  double turn = 0;
  double now = 0;
  double sender = 0;
  double seat = -1;
  double has_default_profile = 0;
};

// QuickJS, as the quickjs-wasi package builds it, with the prelude in it. Only text crosses: each
// of the prelude's functions returns JSON, or `!` and JSON about what was thrown.
class QuickJs : public wasm::Host {
 public:
  QuickJs(wasm::Instance& instance, Call& call, const Handles& handles = {})
      : Host(instance, call), handles_(handles) {}
  virtual ~QuickJs() = default;

  static wasm::Interface interface();

  // Starts the engine, and evaluates the module. Returns what the prelude's `load` does.
  absl::StatusOr<std::string> Load(std::string_view source);

  // Last of all before the snapshot.
  absl::Status PrepareForCalls(std::string_view default_profile);

  // Returns what the prelude's `run` does. `arguments` is a list.
  absl::StatusOr<std::string> Run(const Header& header, std::string_view arguments);

  const Handles& handles() const { return handles_; }

  // Where the script was, if the host has stopped it.
  const std::string& stack() const { return stack_; }

  // The engine's imports.
  absl::StatusOr<uint32_t> OnCall(uint32_t name, uint32_t name_size, Handle self, uint32_t count,
                                  uint32_t arguments);
  absl::StatusOr<uint32_t> OnInterrupt();

 private:
  // The prelude's `host(name, text)`. A failure ends the call.
  virtual absl::StatusOr<std::string> Answer(std::string_view name, std::string_view text) = 0;

  absl::StatusOr<uint32_t> Copy(std::string_view text);
  absl::StatusOr<Handle> NewString(std::string_view text);
  absl::StatusOr<std::string> ToText(Handle value);
  absl::StatusOr<Handle> Field(Handle object, std::string_view name);
  absl::StatusOr<Handle> Apply(Handle function, Handle argument);
  absl::StatusOr<std::pair<bool, Handle>> Evaluate(std::string_view source, std::string_view name);
  absl::Status InstallPrelude();
  absl::Status Stop(absl::Status cause);

  Handles handles_;
  std::string stack_;
  bool stopping_ = false;
};

}  // namespace scoresheet::script::js
