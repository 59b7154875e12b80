#include "tests/fuzz/targets/targets.h"

#include <cstdlib>

#include "engine/core/status.h"

namespace scoresheet::fuzz {

std::vector<Target> Targets() {
  std::vector<Target> targets = ParserTargets();
  for (Target& target : ReducerTargets()) targets.push_back(std::move(target));
  targets.push_back(AbiTarget());
  for (Target& target : targets) {
    target.run = [run = std::move(target.run)](std::string_view input) {
      absl::Status verdict = run(input);
      Require(verdict.ok() || !verdict.message().empty(), "a refusal names its cause");
      Require(IsUtf8(ToError(verdict).message()), "a refusal can be sent to a client");
      return verdict;
    };
  }
  return targets;
}

void Require(bool kept, std::string_view promise) {
  if (kept) return;
  fmt::print(stderr, "Broken promise: {}\n", promise);
  std::abort();
}

}  // namespace scoresheet::fuzz
