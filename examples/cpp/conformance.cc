#include "engine/core/conformance.h"

#include <iostream>

#include "pig.h"

int main() {
  const auto status = scoresheet::CheckConformance(*pig::Rules(), {.swaps = {R"({"goal":30})"}});
  std::cout << status << '\n';
  return status.ok() ? 0 : 1;
}
