#include "services/rules/rules.h"

#include "absl/strings/escaping.h"
#include "engine/core/bytes.h"
#include "engine/core/hash.h"
#include "engine/core/limits.h"
#include "engine/core/payload.h"
#include "engine/core/profile.h"
#include "engine/games/builtin.h"
#include "services/rules/named_profile.h"
#include "services/rules/share_link.h"
#include "services/store/rocksdb/rocks_store.h"
#include "tests/support/testing.h"

namespace scoresheet::test {
namespace {

using testing::HasSubstr;

constexpr char kStrongPrism[] = R"({"safeguard_prism":{"shield_percent":23}})";
constexpr char kBrokenPrism[] = R"({"safeguard_prism":{"threshold_percent":101}})";

// A game whose profile can be any size. It borrows a message, and each of its details is an error.
class Roomy : public Ruleset {
 public:
  const RulesetInfo& info() const override { return info_; }

  std::vector<v1::Problem> Validate(const Message& profile,
                                    const Message& /*setup*/) const override {
    ProblemList problems(profile);
    for (int i = 0; i < As<v1::CatalogueEntry>(profile).details_size(); ++i) {
      problems.Add(v1::SEVERITY_ERROR, {}, std::string(1000, '!'), "no change", [](Message&) {});
    }
    return problems.Take();
  }

  absl::StatusOr<std::unique_ptr<Game>> Start(const Message& /*setup*/, const Message& /*profile*/,
                                              uint32_t /*seats*/,
                                              Context& /*context*/) const override {
    return Illegal("it is not for playing");
  }

 private:
  const v1::CatalogueEntry empty_;
  const RulesetInfo info_{.name = "roomy",
                          .version = "1",
                          .action = &empty_,
                          .setup = &empty_,
                          .state = &empty_,
                          .default_profile = &empty_};
};

const Registry& Games() {
  static const Registry kGames = [] {
    Registry games = BuiltinGames();
    games.Add(std::make_shared<Roomy>());
    return games;
  }();
  return kGames;
}

template <typename Request>
Request About(const std::string& game, std::string_view profile) {
  Request request;
  request.set_game(game);
  *request.mutable_profile() = JsonPayload(profile);
  return request;
}

std::string Repeat(std::string_view entry, int count) {
  std::string list(entry);
  while (--count > 0) list.append(",").append(entry);
  return list;
}

TEST(Rulesets, AreListedWithTheirPackageAndDefaults) {
  const ScratchDir dir;
  const std::unique_ptr<Store> store = Must(OpenRocksStore(dir.path()));
  const v1::ListRulesetsResponse list = Must(ListRulesets(ScriptRegistry(*store, Games()), {}));
  const auto relics = std::find_if(list.rulesets().begin(), list.rulesets().end(),
                                   [](const v1::Ruleset& game) { return game.name() == "relics"; });
  ASSERT_NE(relics, list.rulesets().end());
  EXPECT_EQ(relics->version(), "1");
  EXPECT_EQ(relics->proto_package(), "scoresheet.relics.v1");
  EXPECT_THAT(relics->default_profile().json(), HasSubstr(R"("threshold_percent":60)"));
}

TEST(Catalogue, UsesTheProfileAndTheStackCount) {
  auto request = About<v1::GetCatalogueRequest>("relics", kStrongPrism);
  EXPECT_THAT(Must(GetCatalogue(Games(), request)).DebugString(), HasSubstr("shield of 23%"));
  request.set_stacks(1000);
  EXPECT_THAT(Must(GetCatalogue(Games(), request)).DebugString(), HasSubstr("shield of 23000%"));
  request.set_stacks(1001);
  EXPECT_REFUSED(GetCatalogue(Games(), request), INVALID_REQUEST, "stacks");
}

TEST(Catalogue, RefusesAnUnknownGameOrABadProfile) {
  EXPECT_REFUSED(GetCatalogue(Games(), About<v1::GetCatalogueRequest>("go", "{}")), UNKNOWN_GAME,
                 "\"go\"");
  EXPECT_REFUSED(GetCatalogue(Games(), About<v1::GetCatalogueRequest>("relics", kBrokenPrism)),
                 INVALID_PROFILE, "threshold_percent");
}

TEST(Validation, OffersAFixInTheFormAskedFor) {
  for (const v1::PayloadForm form : {v1::PAYLOAD_FORM_JSON, v1::PAYLOAD_FORM_PROTO}) {
    auto request = About<v1::ValidateProfileRequest>("relics", kBrokenPrism);
    request.set_form(form);
    const v1::ValidateProfileResponse broken = Must(ValidateProfile(Games(), request));
    EXPECT_FALSE(broken.valid());
    ASSERT_EQ(broken.problems_size(), 1);
    EXPECT_EQ(broken.problems(0).fix().profile().has_json(), form == v1::PAYLOAD_FORM_JSON);

    *request.mutable_profile() = broken.problems(0).fix().profile();
    request.clear_form();
    const v1::ValidateProfileResponse mended = Must(ValidateProfile(Games(), request));
    EXPECT_TRUE(mended.valid());
    EXPECT_THAT(mended.profile().json(), HasSubstr(R"("threshold_percent":100)"));
  }
}

TEST(Validation, FitsOneReplyHoweverManyTheProblems) {
  const std::string profile = R"({"details":[)" + Repeat("{}", 5'000) + "]}";
  const v1::ValidateProfileResponse response =
      Must(ValidateProfile(Games(), About<v1::ValidateProfileRequest>("roomy", profile)));
  EXPECT_FALSE(response.valid());
  EXPECT_LT(response.ByteSizeLong(), limits::kRequestBytes);
  EXPECT_THAT(response.problems().rbegin()->message(), HasSubstr("not fit"));
}

absl::StatusOr<std::string> LinkTo(const std::string& game, std::string_view profile) {
  auto request = About<v1::CreateShareLinkRequest>(game, profile);
  request.set_name("Défense");
  ASSIGN_OR_RETURN(const auto response, CreateShareLink(Games(), request));
  return response.link();
}

absl::StatusOr<v1::OpenShareLinkResponse> OpenLink(const std::string& link) {
  v1::OpenShareLinkRequest request;
  request.set_link(link);
  return OpenShareLink(Games(), request);
}

// Writes a link as docs/internals/format.md says to.
std::string LinkOf(std::string bytes) {
  ByteWriter checksum;
  checksum.Fixed64(Xxh3(bytes));
  return "#profile=" + absl::WebSafeBase64Escape(bytes.append(checksum.bytes()));
}

TEST(ShareLink, CarriesTheWholeProfileAtTheEndOfAnyAddress) {
  const std::string link = Must(LinkTo("relics", kStrongPrism));
  EXPECT_THAT(link, testing::MatchesRegex("#profile=[A-Za-z0-9_-]+"));
  const v1::OpenShareLinkResponse opened =
      Must(OpenLink("http://localhost/editor" + link + "\r\n"));
  EXPECT_EQ(opened.game(), "relics");
  EXPECT_EQ(opened.name(), "Défense");
  EXPECT_THAT(opened.profile().json(), HasSubstr(R"("threshold_percent":60,"shield_percent":23)"));
}

TEST(ShareLink, FitsEveryGamesDefaults) {
  for (const auto& ruleset : Games().all()) EXPECT_OK(LinkTo(ruleset->info().name, "{}"));
}

TEST(ShareLink, IsReadAsDocumented) {
  const auto opened = Must(OpenLink(LinkOf("\1\1n\6relics\0011\4\x0a\2\x10\x17")));
  EXPECT_EQ(opened.name(), "n");
  EXPECT_THAT(opened.profile().json(), HasSubstr(R"("shield_percent":23)"));
}

TEST(ShareLink, ThatWasCutOrChangedIsRefused) {
  const std::string link = Must(LinkTo("relics", kStrongPrism));
  for (size_t i = 0; i + 1 < link.size(); ++i) {
    std::string changed = link;
    changed[i] = link[i] == 'A' ? 'B' : 'A';
    EXPECT_REFUSED(OpenLink(changed), INVALID_REQUEST, "link") << i;
    EXPECT_REFUSED(OpenLink(link.substr(0, i)), INVALID_REQUEST, "link") << i;
  }
}

TEST(ShareLink, MadeElsewhereIsCheckedLikeAnyInput) {
  const auto open = [](const NamedProfile& named) { return OpenLink(LinkOf(Encode(1U, named))); };
  EXPECT_REFUSED(OpenLink(LinkOf("\2")), INVALID_REQUEST, "newer Scoresheet");
  EXPECT_REFUSED(open({"\xff", "relics", "1", ""}), INVALID_REQUEST, "not UTF-8");
  EXPECT_REFUSED(open({"n", "relics", "99", ""}), UNKNOWN_GAME, "no version");
  EXPECT_REFUSED(open({"n", "relics", "1", "\x0a\2\x08\x65"}), INVALID_PROFILE, "101");
  EXPECT_REFUSED(OpenLink("#profile=" + std::string(7991, 'A')), INVALID_REQUEST, "cut short");
  EXPECT_REFUSED(OpenLink("#profile=" + std::string(7992, 'A')), LIMIT_EXCEEDED, "8000");
}

TEST(ShareLink, OverTheLimitPointsToTheLibraryAndAnInvite) {
  // 8,000 bytes hold the prefix and 5,993 in base64, of which 31 are not the description.
  const auto described = [](size_t bytes) {
    return LinkTo("roomy", R"({"description":")" + std::string(bytes, 'x') + R"("})");
  };
  EXPECT_EQ(Must(described(5962)).size(), 8000);
  const auto link = described(5963);
  EXPECT_REFUSED(link, LIMIT_EXCEEDED, "library");
  EXPECT_REFUSED(link, LIMIT_EXCEEDED, "invite link");
}

}  // namespace
}  // namespace scoresheet::test
