#include "services/rules/library.h"

#include <atomic>
#include <thread>

#include "engine/core/bytes.h"
#include "engine/core/payload.h"
#include "engine/games/builtin.h"
#include "services/store/rocksdb/rocks_store.h"
#include "tests/support/testing.h"

namespace scoresheet::test {
namespace {

using testing::ElementsAre;

template <typename Request>
Request Naming(const std::string& name) {
  Request request;
  request.set_name(name);
  return request;
}

class LibraryTest : public testing::Test {
 protected:
  absl::StatusOr<v1::SaveProfileResponse> Save(const std::string& name, bool starred = false,
                                               int shield = 15, const std::string& owner = "") {
    auto request = Naming<v1::SaveProfileRequest>(name);
    request.set_owner(owner);
    request.set_game("relics");
    request.set_starred(starred);
    request.set_evict(evict);
    *request.mutable_profile() =
        JsonPayload(fmt::format(R"({{"safeguard_prism":{{"shield_percent":{}}}}})", shield));
    return library.SaveProfile(Caller(), request);
  }

  bool evict = false;

  void Fill(bool starred) {
    for (int i = 1; i <= 20; ++i) EXPECT_EQ(Must(Save(std::to_string(i), starred)).evicted(), "");
  }

  absl::Status Star(const std::string& name, bool starred) {
    auto request = Naming<v1::StarProfileRequest>(name);
    request.set_starred(starred);
    return library.StarProfile(Caller(), request).status();
  }

  absl::StatusOr<v1::GetProfileResponse> Get(const std::string& name) {
    return library.GetProfile(Caller(), Naming<v1::GetProfileRequest>(name));
  }

  // Starred names end in "*".
  std::vector<std::string> Names(const std::string& owner = "") {
    v1::ListProfilesRequest request;
    request.set_owner(owner);
    const v1::ListProfilesResponse list = Must(library.ListProfiles(Caller(), request));
    std::vector<std::string> names;
    for (const v1::SavedProfile& saved : list.profiles()) {
      EXPECT_FALSE(saved.has_profile());
      names.push_back(saved.name() + (saved.starred() ? "*" : ""));
    }
    return names;
  }

  ScratchDir dir;
  const Registry games = BuiltinGames();
  const std::unique_ptr<Store> store = Must(OpenRocksStore(dir.path()));
  Library library{*store, games, [] { return 1'700'000'000'250; }};
};

TEST_F(LibraryTest, ASavedProfileComesBackWhole) {
  ASSERT_OK(Save("strong", false, 23));
  const v1::SavedProfile saved = Must(Get("strong")).profile();
  EXPECT_EQ(saved.game(), "relics");
  EXPECT_EQ(saved.saved_at().seconds(), 1'700'000'000);
  EXPECT_EQ(saved.saved_at().nanos(), 250'000'000);
  EXPECT_THAT(saved.profile().json(),
              testing::HasSubstr(R"("threshold_percent":60,"shield_percent":23)"));
}

TEST_F(LibraryTest, SavingAgainReplacesTheContentKeepsTheStarAndMakesItNewest) {
  ASSERT_OK(Save("a", true));
  ASSERT_OK(Save("b"));
  ASSERT_OK(Save("a", false, 31));
  EXPECT_THAT(Names(), ElementsAre("b", "a*"));
  EXPECT_THAT(Must(Get("a")).profile().profile().json(), testing::HasSubstr(":31"));
}

TEST_F(LibraryTest, OnRequestTheTwentyFirstEvictsTheOldestThatIsNotStarred) {
  evict = true;
  Fill(false);
  ASSERT_OK(Star("1", true));
  EXPECT_EQ(Must(Save("20")).evicted(), "");
  EXPECT_EQ(Must(Save("21")).evicted(), "2");
  EXPECT_REFUSED(Get("2"), UNKNOWN_NAME, "\"2\"");
  EXPECT_EQ(Must(store->Scan(Table::kLibrary, "", "", 99)).size(),
            1 + 20);  // Nothing is left over.
}

TEST_F(LibraryTest, AFullLibraryOfStarsRefusesUntilOneIsTakenOff) {
  evict = true;
  Fill(true);
  EXPECT_REFUSED(Save("21"), LIMIT_EXCEEDED, "starred");
  EXPECT_OK(Save("7"));
  ASSERT_OK(Star("9", false));
  EXPECT_EQ(Must(Save("21")).evicted(), "9");
}

TEST_F(LibraryTest, OwnersAreKeptApartAndNoOwnerIsLocal) {
  ASSERT_OK(Save("mine"));
  ASSERT_OK(Save("other", false, 15, "loc"));
  EXPECT_THAT(Names("local"), ElementsAre("mine"));
  EXPECT_THAT(Names("loc"), ElementsAre("other"));
  EXPECT_REFUSED(Get("other"), UNKNOWN_NAME, "\"local\"");
}

TEST_F(LibraryTest, ADeletedProfileIsGone) {
  ASSERT_OK(Save("a", true));
  const auto request = Naming<v1::DeleteProfileRequest>("a");
  EXPECT_OK(library.DeleteProfile(Caller(), request));
  EXPECT_THAT(Names(), ElementsAre());
  EXPECT_REFUSED(library.DeleteProfile(Caller(), request), UNKNOWN_NAME, "\"a\"");
  EXPECT_REFUSED(Star("a", true), UNKNOWN_NAME, "\"a\"");
}

TEST_F(LibraryTest, ABadProfileOrNameIsNotSaved) {
  EXPECT_REFUSED(Save("a", false, -1), INVALID_PROFILE, "shield_percent");
  EXPECT_REFUSED(Save(""), INVALID_REQUEST, "name");
  EXPECT_REFUSED(Save(std::string(257, 'n')), LIMIT_EXCEEDED, "256");
  EXPECT_THAT(Names(), ElementsAre());
  EXPECT_OK(Save(std::string(256, 'n')));
}

TEST_F(LibraryTest, RacingSavesNeverPassTheLimit) {
  std::atomic<int> saved = 0;
  std::vector<std::jthread> savers(4);
  for (size_t i = 0; i < savers.size(); ++i) {
    savers[i] = std::jthread([&, i] {
      for (int n = 0; n < 8; ++n) saved += Save(fmt::format("{}.{}", i, n), true).ok() ? 1 : 0;
    });
  }
  savers.clear();
  EXPECT_EQ(saved, 20);
  EXPECT_EQ(Names().size(), 20);
}

TEST_F(LibraryTest, AFormat1LibraryOfANameWithNoSeatIsNoPlayers) {
  // Format 1 kept it under the bare name.
  Must(Save("old", /*starred=*/true, 15, "sam"));
  Transaction rename;
  for (const Row& row : Must(store->Scan(Table::kLibrary, "", "", 10))) {
    const std::string serial = row.key.substr(Encode(std::string("\xfe") + "sam").size());
    rename.writes.push_back({row.table, row.key, std::nullopt});
    rename.writes.push_back({row.table, Encode(std::string("sam")) + serial, row.value});
  }
  ASSERT_OK(store->CommitAndWait(std::move(rename)));
  EXPECT_THAT(Names("sam"), ElementsAre("old*"));

  auto request = Naming<v1::GetProfileRequest>("old");
  request.set_owner("sam");
  EXPECT_REFUSED(library.GetProfile({.role = Role::kPlayer, .subject = "sam"}, request),
                 UNKNOWN_NAME, "no profile");
  EXPECT_EQ(Must(library.Erase({.player = "sam"})), 0);
  EXPECT_EQ(Must(library.Erase({.player = "sam", .dry_run = true, .matches = {"m"}})), 1);
  request.set_staff(true);
  EXPECT_OK(library.GetProfile({.role = Role::kAnalyst, .subject = "sam"}, request));
  EXPECT_THAT(Names("sam"), ElementsAre());
  EXPECT_EQ(Must(store->Scan(Table::kLibrary, "", "", 10)).size(), 2);
}

}  // namespace
}  // namespace scoresheet::test
