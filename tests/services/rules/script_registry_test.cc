#include "services/rules/script_registry.h"

#include "engine/core/bytes.h"
#include "engine/core/ruleset.h"
#include "services/store/rocksdb/rocks_store.h"
#include "tests/support/testing.h"

namespace scoresheet::test {
namespace {

class ScriptRegistryTest : public testing::Test {
 protected:
  // Scripts that differ only in a comment.
  static std::string Source(std::string_view name, std::string_view comment) {
    return fmt::format(
        "return {{ name = '{}', init = function() return {{}} end, apply = function() end }} -- {}",
        name, comment);
  }

  std::string Add(std::string_view name, std::string_view comment = "") {
    v1::AddRulesetRequest request;
    request.set_source(Source(name, comment));
    return Must(writer.AddRuleset(Caller(), request)).ruleset().version();
  }

  ScratchDir dir;
  const std::unique_ptr<Store> store = Must(OpenRocksStore(dir.path()));
  ScriptRegistry writer{*store, Registry()};
  const ScriptRegistry reader{*store, Registry()};
};

TEST_F(ScriptRegistryTest, ASecondServerSeesAddsAndRollbacksAtOnce) {
  EXPECT_REFUSED(reader.Find("tag"), UNKNOWN_GAME, "no game");
  const std::string first = Add("tag", "one");
  const Ruleset* held = Must(reader.Find("tag"));

  const std::string second = Add("tag", "two");
  EXPECT_EQ(Must(reader.Find("tag"))->info().version, second);
  EXPECT_EQ(Must(reader.Find("tag", first)), held);

  Add("tag", "one");
  EXPECT_EQ(Must(reader.Find("tag")), held);
}

TEST_F(ScriptRegistryTest, AListHoldsEveryGameInOrder) {
  std::vector<std::string> added;
  for (int number = 100; number < 170; ++number) {  // More than one scan returns.
    Add(added.emplace_back(fmt::format("game{}", number)));
  }
  std::vector<std::string> listed;
  for (const Ruleset* ruleset : Must(reader.List())) listed.push_back(ruleset->info().name);
  EXPECT_EQ(listed, added);
}

TEST_F(ScriptRegistryTest, AScriptStoredWithoutItsDeclarationsIsLoadedToListIt) {
  const std::string version = Add("tag");
  const std::string key = "info/" + version;
  const auto declarations = Must(store->Get(Table::kScripts, key));
  ASSERT_TRUE(declarations);
  ASSERT_OK(store->CommitAndWait({.writes = {{Table::kScripts, key, std::nullopt}}}));
  EXPECT_EQ(Must(reader.Describe("tag", version, v1::PAYLOAD_FORM_JSON)).max_seats(), 2);
  Add("another");  // Commits are in order.
  EXPECT_EQ(Must(store->Get(Table::kScripts, key)), declarations);
}

TEST_F(ScriptRegistryTest, AScriptThatWasChangedInTheStoreIsRefused) {
  const std::string key = "script/" + Add("tag", "honest").substr(0, 64);
  const std::string forged = Encode(2U, Source("tag", "forged"));
  ASSERT_OK(store->CommitAndWait({.writes = {{Table::kScripts, key, forged}}}));
  EXPECT_REFUSED(reader.Find("tag"), DAMAGED, "not as it was added");

  ASSERT_OK(store->CommitAndWait({.writes = {{Table::kScripts, key, std::nullopt}}}));
  EXPECT_REFUSED(reader.Find("tag"), DAMAGED, "missing");
}

}  // namespace
}  // namespace scoresheet::test
