#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "services/base/json_diff.h"

namespace scoresheet {
namespace {

using testing::ElementsAre;

TEST(JsonDiff, APathQuotesOnlyTheKeysThatItsCallerAsksFor) {
  const auto before = nlohmann::json::parse(R"({"a":[1,{"b-c":2}],"d.e":3,"same":{"f":4}})");
  const auto after = nlohmann::json::parse(R"({"a":[1,{"b-c":5},6],"same":{"f":4}})");
  std::vector<std::string> changes;
  for (const v1::FieldChange& change : DiffJson(before, after)) {
    changes.push_back(ChangeText(change));
  }
  EXPECT_THAT(changes,
              ElementsAre("a[1].b-c: 2 -> 5", "a[2]: (none) -> 6", R"(["d.e"]: 3 -> (none))"));

  std::vector<std::string> paths;
  ForEachDifference(before, after, "_",
                    [&](const auto& path, auto, auto) { paths.push_back(path); });
  EXPECT_THAT(paths, ElementsAre(R"(a[1]["b-c"])", "a[2]", R"(["d.e"])"));
}

}  // namespace
}  // namespace scoresheet
