#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "engine/script/runtime.h"

namespace scoresheet::script {

// What the runtimes share whose scripts read and write JSON themselves.
class JsonRuntime : public Runtime {
 public:
  const Declarations& declarations() const final { return declared_; }
  std::string ShowState(std::string_view state) const final;
  bool Alike(const nlohmann::json& a, const nlohmann::json& b) const final;

 protected:
  // All of them but the hooks.
  absl::Status ReadDeclarations(const Value& declarations);

  static absl::Status ReadResult(Hook hook, std::string_view json, Reader read);

  Declarations declared_{.api_version = 2, .action_form = Form::kPlain, .first_index = 0};
};

void AppendJson(const Argument& argument, std::string& json);

// Makes a script's mistake a fault that says where it was. `hook` and `place` may be empty. A
// refusal by the rules, or a failure of the machine, stays as it is.
absl::Status FailedIn(std::string_view hook, std::string_view place, absl::Status status);

}  // namespace scoresheet::script
