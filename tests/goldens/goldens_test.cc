#include <filesystem>
#include <set>

#include "engine/core/ruleset.h"
#include "engine/games/builtin.h"
#include "tests/support/testing.h"
#include "tools/golden/golden.h"

namespace scoresheet::golden {
namespace {

TEST(Goldens, AllAgreeWithTheRulesAndEveryVersionHasOneWithASwap) {
  const Registry games = BuiltinGames();
  std::set<const Ruleset*> covered;
  for (const auto& file : std::filesystem::directory_iterator(test::SourcePath("tests/goldens"))) {
    if (file.path().extension() != ".golden") continue;
    const absl::StatusOr<Coverage> coverage = Check(games, test::ReadFile(file.path()));
    EXPECT_OK(coverage) << file.path();
    if (coverage.ok() && coverage->swapped) covered.insert(coverage->ruleset);
  }
  ASSERT_FALSE(games.all().empty());
  for (const auto& ruleset : games.all()) {
    EXPECT_TRUE(covered.contains(ruleset.get()))
        << ruleset->info().name << " version " << ruleset->info().version
        << " has no passing golden with a profile swap: see docs/internals/goldens.md";
  }
}

}  // namespace
}  // namespace scoresheet::golden
