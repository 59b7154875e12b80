// scoresheet-golden. It links only the engine, so that it is quick to build with each compiler.

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/status.h"
#include "tools/golden/golden.h"

namespace scoresheet::golden {
namespace {

namespace fs = std::filesystem;

constexpr char kUsage[] = R"(Usage:
  scoresheet-golden check FILE.golden...   play each golden's events again, and compare
  scoresheet-golden write FILE.plan...     play each plan, and write FILE.golden beside it
)";

enum ExitStatus { kAllWell = 0, kFinding = 1, kCouldNotRun = 2 };

ExitStatus Fail(ExitStatus status, const fs::path& path, std::string_view message) {
  fmt::print(stderr, "{}: {}\n", path.string(), message);
  return status;
}

ExitStatus CheckFile(const Registry& games, const fs::path& path, std::string_view text) {
  const absl::StatusOr<Coverage> coverage = Check(games, text);
  if (!coverage.ok()) return Fail(kFinding, path, MessageOf(coverage.status()));
  fmt::print("{}: {} events agree\n", path.string(), coverage->events);
  return kAllWell;
}

ExitStatus WriteFile(const Registry& games, const fs::path& plan, std::string_view text) {
  const fs::path path = fs::path(plan).replace_extension(".golden");
  if (std::error_code ignored; fs::exists(path, ignored)) {
    return Fail(kCouldNotRun, path, "it is frozen; if its version is unreleased, delete it first");
  }
  const absl::StatusOr<std::string> golden = Write(games, text);
  if (!golden.ok()) return Fail(kFinding, plan, MessageOf(golden.status()));
  std::ofstream file(path, std::ios::binary);
  if (!(file << *golden << std::flush)) return Fail(kCouldNotRun, path, "cannot write it");
  fmt::print("{}: written\n", path.string());
  return kAllWell;
}

ExitStatus RunOnFile(std::string_view command, const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (std::error_code ignored; !file || fs::is_directory(path, ignored)) {
    return Fail(kCouldNotRun, path, "cannot read it as a file");
  }
  const std::string text(std::istreambuf_iterator<char>(file), {});
  const absl::StatusOr<Registry> games = RulesFor(path.parent_path());
  if (!games.ok()) return Fail(kCouldNotRun, path, MessageOf(games.status()));
  return command == "check" ? CheckFile(*games, path, text) : WriteFile(*games, path, text);
}

ExitStatus Main(const std::vector<std::string_view>& arguments) {
  if (arguments.size() == 1 && arguments[0] == "--help") {
    fmt::print("{}", kUsage);
    return kAllWell;
  }
  if (arguments.size() < 2 || (arguments[0] != "check" && arguments[0] != "write")) {
    fmt::print(stderr, "{}", kUsage);
    return kCouldNotRun;
  }
  ExitStatus worst = kAllWell;
  for (size_t i = 1; i < arguments.size(); ++i) {
    worst = std::max(worst, RunOnFile(arguments[0], arguments[i]));
  }
  return worst;
}

}  // namespace
}  // namespace scoresheet::golden

int main(int argc, char** argv) { return scoresheet::golden::Main({argv + 1, argv + argc}); }
