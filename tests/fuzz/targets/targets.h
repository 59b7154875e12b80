#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"

namespace scoresheet::fuzz {

struct Target {
  std::string name;
  // Returns the product's verdict on the input. It aborts if the product breaks a promise.
  std::function<absl::Status(std::string_view)> run;
  // Good inputs to start from.
  std::function<std::vector<std::string>()> seeds;
};

std::vector<Target> Targets();

std::vector<Target> ParserTargets();
std::vector<Target> ReducerTargets();
Target AbiTarget();

void Require(bool kept, std::string_view promise);

}  // namespace scoresheet::fuzz
