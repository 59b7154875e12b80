// scoresheet-fuzz --target=NAME CORPUS [libFuzzer's options] adds the target's seeds to the folder
// CORPUS and fuzzes from there. Given a file instead, it runs that. Alone, it lists the targets.

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "tests/fuzz/targets/targets.h"

namespace {

scoresheet::fuzz::Target chosen;

void Sow(const std::filesystem::path& corpus) {
  for (int i = 0; const std::string& seed : chosen.seeds()) {
    std::ofstream(corpus / fmt::format("seed-{}", ++i), std::ios::binary) << seed;
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  const std::vector<std::string> words(*arguments + 1, *arguments + *count);
  for (const scoresheet::fuzz::Target& target : scoresheet::fuzz::Targets()) {
    if (words.empty()) fmt::print("{}\n", target.name);
    if (words.size() >= 2 && words[0] == "--target=" + target.name) chosen = target;
  }
  if (words.empty()) std::exit(0);
  if (!chosen.run) {
    fmt::print(stderr, "Give --target=NAME and a corpus. Without arguments, it lists the names.\n");
    std::exit(2);
  }
  if (std::filesystem::is_directory(words[1])) Sow(words[1]);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  chosen.run({data, size}).IgnoreError();
  return 0;
}
