#include "tests/fuzz/targets/targets.h"
#include "tests/support/testing.h"

namespace scoresheet::fuzz {
namespace {

// Or the fuzzer would spend its time at the front door.
TEST(FuzzTargets, AcceptTheirSeedsAndRefuseNonsense) {
  for (const Target& target : Targets()) {
    SCOPED_TRACE(target.name);
    const std::vector<std::string> seeds = target.seeds();
    EXPECT_FALSE(seeds.empty());
    for (const std::string& seed : seeds) EXPECT_OK(target.run(seed)) << seed;
    EXPECT_FALSE(target.run("[{nonsense").ok());
  }
}

}  // namespace
}  // namespace scoresheet::fuzz
