#include "services/matches/people/people.h"

#include "services/matches/people/erasure.h"
#include "tests/services/harness/service.h"

namespace scoresheet::test {
namespace {

TEST(People, ReferenceOutlivesItsNameAndIsNeverTiedToItAgain) {
  Service service;
  Store& store = service.store();
  EXPECT_EQ(Must(FindPerson(store, "ann")), kNobody);
  const PersonRef ann = Must(ReferTo(store, "ann"));
  EXPECT_EQ(Must(ReferTo(store, "ann")), ann);
  EXPECT_EQ(Must(NameOf(store, ann)), "ann");

  Must(service.Call(FromJson<v1::ErasePlayerRequest>(R"({"player":"ann"})")));
  EXPECT_EQ(Must(NameOf(store, ann)), std::nullopt);
  EXPECT_THAT(Must(store.Scan(Table::kPeople, "", "", 10)), testing::IsEmpty());
  EXPECT_NE(Must(ReferTo(store, "ann")), ann);
}

TEST(People, OnlyWholeWordsAreScrubbed) {
  const struct {
    std::string player, text, scrubbed;
  } cases[] = {
      {"ann", "Ann's annual plan, by ANN", "[erased]'s annual plan, by [erased]"},
      {"ann", "joann, ann2", "joann, ann2"},
      {"ann", "ann_ann@example.com", "[erased]_[erased]@example.com"},
      {"#1", "top#1!", "top[erased]!"},
      {"李雷", "是李雷的", "是[erased]的"},
      {"José", "JOSÉ, jose\u0301, Jose, Josée", "[erased], [erased], Jose, Josée"},
      {"Иван", "ИВАН Иванов", "[erased] Иванов"},
      {"Weiß", "WEISS wins", "[erased] wins"},
      {"이", "인 이", "인 [erased]"},
      {"José", R"({"by":"Jos\u00e9"})", R"({"by":"[erased]"})"},
      {"ann", R"("hi\nann", "joann")", R"("hi\n[erased]", "joann")"},
      {R"(a"b\c)", R"(a"b\c, a\"b\\c, a\\\"b\\\\c)", "[erased], [erased], [erased]"},
      {"ann", R"(ann \u12 \)", R"([erased] \u12 \)"},
  };
  for (const auto& [player, text, scrubbed] : cases) {
    std::string result = text;
    EXPECT_EQ(Erasure{player}.Scrub(result), text != scrubbed);
    EXPECT_EQ(result, scrubbed);
  }
}

TEST(People, RewritingKeepsAWriteThatCameFirst) {
  Service service;
  Store& store = service.store();
  const auto put = [&](const char* text) {
    EXPECT_OK(store.CommitAndWait({.writes = {{Table::kLibrary, "k", text}}}));
  };
  put("ann");
  ASSERT_OK(Erasure{"ann"}.RewriteRows(store, Table::kLibrary, "", "", [&](Row& row) {
    if (row.value == "ann") put("ann and bo");
    return Erasure{"ann"}.Scrub(*row.value);
  }));
  EXPECT_EQ(Must(store.Get(Table::kLibrary, "k")), "[erased] and bo");
}

}  // namespace
}  // namespace scoresheet::test
