#include <filesystem>
#include <set>

#include "engine/core/ruleset.h"
#include "engine/script/script.h"
#include "tests/support/testing.h"
#include "tools/golden/golden.h"

namespace scoresheet::golden {
namespace {

TEST(Goldens, AllAgreeWithTheRulesAndEveryVersionHasOneWithASwap) {
  const Registry games = test::Must(RulesFor(test::SourcePath("tests/goldens")));
  std::set<const Ruleset*> covered;
  for (const auto& file : std::filesystem::directory_iterator(test::SourcePath("tests/goldens"))) {
    if (file.path().extension() != ".golden") continue;
    const absl::StatusOr<Coverage> coverage = Check(games, test::ReadFile(file.path()));
    EXPECT_OK(coverage) << file.path();
    if (coverage.ok() && coverage->swapped) covered.insert(coverage->ruleset);
  }
  const auto probes = static_cast<uint32_t>(test::Must(games.CountVersions("probe")));
  EXPECT_EQ(LanguageOf(probes + 1), v1::LANGUAGE_UNSPECIFIED) << "a sandbox has no probe";
  for (const auto& ruleset : games.all()) {
    EXPECT_TRUE(covered.contains(ruleset.get()))
        << ruleset->info().name << " version " << ruleset->info().version
        << " has no passing golden with a profile swap: see docs/internals/goldens.md";
  }
}

}  // namespace
}  // namespace scoresheet::golden
