#include "services/matches/index/search.h"

#include "engine/games/builtin.h"
#include "services/matches/index/format.h"
#include "services/matches/index/indexer.h"
#include "tests/services/harness/service.h"

namespace scoresheet::test {
namespace {

using indexing::kSegmentMatches;
using Ids = std::vector<std::string>;

// Match n is "m<n>". Its fields follow from n, so a test knows what a filter must find.
class Searching : public testing::Test {
 protected:
  static std::string PlayerOf(int n) { return fmt::format("p{}", n % 500); }
  static bool IsOpen(int n) { return n % 100 == 0; }
  static bool IsDrawn(int n) { return n % 7 == 0 && !IsOpen(n); }

  // Imports up to match `last`, a second after the matches before, and indexes what is full.
  void Grow(int last) {
    v1::ImportMatchesRequest request;
    while (count < last) {
      const int n = ++count;
      v1::ImportedMatch& match = *request.add_matches();
      v1::MatchSpec& spec = *match.mutable_spec();
      spec.set_match(fmt::format("m{}", n));
      spec.set_game("chess");
      spec.add_players(PlayerOf(n));
      spec.add_players("house");
      (*spec.mutable_labels())["table"] = std::to_string(n);
      (*spec.mutable_labels())["round"] = std::to_string(n % 3);
      if (IsOpen(n)) continue;
      match.mutable_result()->set_reason(v1::END_REASON_DECLARED);
      if (!IsDrawn(n)) match.mutable_result()->add_winners(n % 2);
    }
    service.Wait(1000);
    Must(Exchange(service.Open<v1::ImportMatchesRequest>(), request));
    while (Must(indexing::SegmentCount(service.store())) < (count + 1) / kSegmentMatches) {
      Must(IndexNextSegment(MatchRepository(service.store(), games)));
    }
  }

  Ids List(std::string_view filter, uint32_t page_size = 0, bool newest_first = false) {
    v1::ListMatchesRequest request;
    FillFromJson(filter, *request.mutable_filter());
    request.set_page_size(page_size);
    request.set_newest_first(newest_first);
    Ids ids;
    do {
      const v1::ListMatchesResponse page = Must(service.Call(request));
      for (const v1::Match& match : page.matches()) ids.push_back(match.match());
      request.set_cursor(page.next_cursor());
    } while (!request.cursor().empty());
    return ids;
  }

  Ids Where(const std::function<bool(int)>& passes) const {
    Ids ids;
    for (int n = 1; n <= count; ++n) {
      if (passes(n)) ids.push_back(fmt::format("m{}", n));
    }
    return ids;
  }

  // How many matches a search has to read.
  size_t Reads(std::string_view filter) {
    size_t reads = 0;
    for (std::string cursor;;) {
      const auto found =
          Must(FindMatches(service.store(), FromJson<v1::MatchFilter>(filter), cursor, 512));
      if (found.empty()) return reads;
      reads += found.size();
      cursor = found.back().cursor;
    }
  }

  const Registry games = BuiltinGames();
  Service service;
  int count = 0;
};

TEST_F(Searching, EveryFilterFindsExactlyItsMatchesInBothOrders) {
  Grow(1023);
  Grow(2047);
  Grow(2070);  // These are not indexed.
  const std::pair<std::string, std::function<bool(int)>> cases[] = {
      {R"({"player":"p23"})", [](int n) { return n % 500 == 23; }},
      {R"({"player":"p24","game":"chess","version":"1"})", [](int n) { return n % 500 == 24; }},
      {R"({"player":"p60","labels":{"round":"2"}})", [](int n) { return n % 1500 == 560; }},
      {R"({"labels":{"table":"2070"}})", [](int n) { return n == 2070; }},
      {R"({"labels":{"table":"1"},"origin":"imported"})", [](int n) { return n == 1; }},
      {R"({"game":"relics"})", [](int) { return false; }},
      {R"({"finished":false})", IsOpen},
      {R"({"no_winner":true,"end_reason":"declared"})", IsDrawn},
      {R"({"winner":1,"player":"p1"})", [](int n) { return n % 500 == 1 && n % 7 != 0; }},
      {R"({"since":"2027-01-15T08:00:02.000000001Z"})", [](int n) { return n > 2047; }},
      {R"({"since":"2027-01-15T08:00:02Z","until":"2027-01-15T08:00:03Z","player":"p48"})",
       [](int n) { return n == 1048 || n == 1548; }},
  };
  for (const auto& [filter, passes] : cases) {
    Ids expected = Where(passes);
    const uint32_t page_size = expected.size() / 3 + 1;
    EXPECT_EQ(List(filter, page_size), expected) << filter;
    std::ranges::reverse(expected);
    EXPECT_EQ(List(filter, page_size, /*newest_first=*/true), expected) << filter;
    // At most its own, the 23 that are not indexed, and the 20 that were open.
    EXPECT_LE(Reads(filter), expected.size() + 23 + 20) << filter;
  }
}

TEST_F(Searching, MatchThatEndsAfterItIsIndexedIsFoundByOutcome) {
  Grow(1023);
  Must(service.Send("m100", R"({"seat":0,"number":1,"end":{"reason":"resigned"}})"));
  const char* resigned = R"({"end_reason":"resigned","winner":1})";
  EXPECT_EQ(List(resigned), Ids{"m100"});
  EXPECT_EQ(List(R"({"finished":false})").size(), 9);
  EXPECT_EQ(Reads(R"({"finished":false})"), 10);

  Grow(2047);  // The first segment is indexed again.
  EXPECT_EQ(List(resigned), Ids{"m100"});
  EXPECT_EQ(Reads(R"({"finished":false})"), 19);
}

TEST_F(Searching, ErasureLeavesNothingInTheIndexToTestAGuessAgainst) {
  Grow(1023);
  ASSERT_EQ(Reads(R"({"player":"p23"})"), 3);
  const auto request = FromJson<v1::ErasePlayerRequest>(R"({"player":"p23","labels":["table"]})");
  EXPECT_EQ(Must(service.Call(request)).matches(), 3);
  EXPECT_EQ(Reads(R"({"player":"p23"})"), 0);
  EXPECT_EQ(Reads(R"({"labels":{"table":"523"}})"), 0);
  EXPECT_EQ(List(R"({"labels":{"round":"2"}})"), Where([](int n) { return n % 3 == 2; }));
}

TEST_F(Searching, ErasurePlannedBeforeItsMatchWasIndexedMustStartAgain) {
  Grow(1000);
  const MatchRepository repository(service.store(), games);
  const Identities before = Must(repository.IdentitiesOf(Must(repository.Find("m23"))));
  const Transaction planned = Must(Unindex(service.store(), 23, before, Identities()));
  Grow(1023);
  EXPECT_REFUSED(service.store().CommitAndWait(planned), STALE_STATE, "");
}

TEST_F(Searching, MatchThatWasDamagedWhenIndexedIsReportedByEverySearch) {
  Grow(1000);
  ASSERT_OK(service.store().CommitAndWait({.writes = {{Table::kIdentities, "m5", std::nullopt}}}));
  Grow(1023);
  const v1::ListMatchesResponse page =
      Must(service.Call(FromJson<v1::ListMatchesRequest>(R"({"filter":{"player":"p5"}})")));
  EXPECT_EQ(Ids(page.missed_matches().begin(), page.missed_matches().end()), Ids{"m5"});
}

TEST_F(Searching, DamagedIndexIsReportedAndCanBeMadeAgain) {
  Grow(1023);
  const uint8_t bucket = indexing::BucketOf(indexing::TermOf(indexing::Field::kPlayer, "p5"));
  ASSERT_OK(service.store().CommitAndWait(
      {.writes = {{Table::kIndexes, indexing::BucketKey(bucket, 0), "?"}}}));
  EXPECT_THROW(List(R"({"player":"p5"})"), std::runtime_error);
  ASSERT_OK(ResetIndex(service.store()));
  Grow(1024);
  EXPECT_EQ(List(R"({"player":"p5"})"), (Ids{"m5", "m505", "m1005"}));
}

TEST_F(Searching, BadFiltersAreRefused) {
  const auto list = [&](std::string_view filter) {
    v1::ListMatchesRequest request;
    FillFromJson(filter, *request.mutable_filter());
    return service.Call(request);
  };
  EXPECT_REFUSED(list(R"({"version":"1"})"), INVALID_REQUEST, "needs a game");
  EXPECT_REFUSED(list(R"({"game":"chess","version":"99"})"), UNKNOWN_GAME, "99");
  EXPECT_REFUSED(list(R"({"winner":0,"no_winner":true})"), INVALID_REQUEST, "either");
  EXPECT_REFUSED(list(R"({"since":"2026-01-02T00:00:00Z","until":"2026-01-01T00:00:00Z"})"),
                 INVALID_REQUEST, "before since");
}

}  // namespace
}  // namespace scoresheet::test
