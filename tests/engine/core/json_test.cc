// Reading what people write, and quoting it back to them.

#include "engine/core/json.h"

#include <nlohmann/json.hpp>

#include "tests/engine/core/race_table.h"

namespace scoresheet::test {
namespace {

absl::Status ReadSample(std::string_view json) {
  return ReadPayload(JsonPayload(json), Sample(), "setup", limits::kSetupBytes).status();
}

TEST(Json, NamesAreSnakeCaseOrCamelCase) {
  EXPECT_EQ(FromJson<Sample>(R"({"max_hp":3})").max_hp(), 3);
  EXPECT_EQ(FromJson<Sample>(R"({"maxHp":3})").max_hp(), 3);
}

TEST(Json, EnumValuesAreReadInAnyCaseWithOrWithoutTheirPrefix) {
  for (const char* value : {R"("SUIT_WILD_CARD")", R"("suit_wild_card")", R"("WILD_CARD")",
                            R"("Wild_Card")", R"("wild-card")", "2"}) {
    EXPECT_EQ(FromJson<Sample>(fmt::format(R"({{"suit":{}}})", value)).suit(), SUIT_WILD_CARD);
  }
}

TEST(Json, WholeNumbersMayBeWrittenInAnyOfTheMappingsWays) {
  EXPECT_THAT(FromJson<Sample>(R"({"numbers":[5,"5",5.0,5e2,-2147483648]})").numbers(),
              testing::ElementsAre(5, 5, 5, 500, INT32_MIN));
  EXPECT_EQ(FromJson<Sample>(R"({"huge":18446744073709551615})").huge(), UINT64_MAX);
  EXPECT_THAT(FromJson<Sample>(R"({"numbers":["1e2","-1.50E+1","5.0","1200e-2","0.0e-9","0e99"]})")
                  .numbers(),
              testing::ElementsAre(100, -15, 5, 12, 0, 0));
  EXPECT_EQ(FromJson<Sample>(R"({"huge":"1.8446744073709551615e19"})").huge(), UINT64_MAX);
  EXPECT_EQ(FromJson<Sample>(R"({"huge":2e15})").huge(), 2'000'000'000'000'000);
}

TEST(Json, ANumberIsNeverRoundedToMakeItWhole) {
  for (const char* number :
       {R"("1e-1")", R"("1.00000000000000000000001")", R"("1e20")", R"("1e999999999")", R"("e2")",
        R"("1e")", R"("1.5 e2")", R"("1.2.0")", R"(".")", "9007199254740993.0"}) {
    EXPECT_REFUSED(ReadSample(fmt::format(R"({{"huge":{}}})", number)), INVALID_REQUEST,
                   "a whole number");
  }
}

TEST(Json, NullLeavesAFieldUnset) {
  EXPECT_EQ(CanonicalBytes(FromJson<Sample>(R"({"max_hp":null,"child":null})")), "");
}

TEST(Json, BytesAreEitherKindOfBase64) {
  EXPECT_EQ(FromJson<Sample>(R"({"blob":"+/8="})").blob(), "\xfb\xff");
  EXPECT_EQ(FromJson<Sample>(R"({"blob":"-_8"})").blob(), "\xfb\xff");
}

TEST(Json, AListOfListsNeedsNoWrappers) {
  EXPECT_EQ(ToShortJson(FromJson<Sample>(R"({"rows":[[1,2],{"cells":[3]},[]]})")),
            R"({"rows":[{"cells":[1,2]},{"cells":[3]},{}]})");
}

TEST(Json, AMistakeIsNamedWithItsPath) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"[]", "setup: expected an object, found an array"},
      {R"({"child":{"cuont":1}})", R"(setup.child: unknown field "cuont"; it has text, count,)"},
      {R"({"children":[{},{"count":1.5}]})", "setup.children[1].count: expected a whole number"},
      {R"({"count":2147483648})", "from -2147483648 to 2147483647, found 2147483648"},
      {R"({"max_hp":-1})", "setup.max_hp: expected a whole number from 0 to"},
      {R"({"count":true})", "setup.count: expected a whole number"},
      {R"({"prices":{"tea":"dear"}})", R"(setup.prices["tea"]: expected a whole number)"},
      {R"({"by_number":{"one":{}}})", R"(setup.by_number["one"]: expected a whole number)"},
      {R"({"suit":"hearts"})", R"(setup.suit: expected one of CLUBS, WILD_CARD, found "hearts")"},
      {R"({"suit":7})", "setup.suit: expected one of"},
      {R"({"flag":"true"})", "setup.flag: expected true or false"},
      {R"({"text":5})", "setup.text: expected a string, found 5"},
      {R"({"blob":"*"})", "setup.blob: expected base64"},
      {R"({"numbers":5})", "setup.numbers: expected a list"},
      {R"({"numbers":[null]})", "setup.numbers[0]: expected a whole number"},
      {R"({"rows":[[1],[2,"x"]]})", "setup.rows[1][1]: expected a whole number"},
      {R"({"children":[[]]})", "setup.children[0]: expected an object"},
      {R"({"fraction":0.5})", "setup.fraction: fractions have no place"},
      {R"({"left":1,"right":{}})", "setup: give left or right, not both"},
  };
  for (const auto& [json, message] : cases) {
    EXPECT_REFUSED(ReadSample(json), INVALID_REQUEST, message);
  }
}

TEST(Json, BadSyntaxIsRefusedWithItsPlace) {
  EXPECT_REFUSED(ReadSample(R"({"count":1,})"), INVALID_REQUEST,
                 "setup: not valid JSON at byte 12");
  EXPECT_REFUSED(ReadSample("{} {}"), INVALID_REQUEST, "not valid JSON at byte 4");
  EXPECT_REFUSED(ReadSample(""), INVALID_REQUEST, "unexpected end of input");
  EXPECT_REFUSED(ReadSample("{\"text\":\"\xff\"}"), INVALID_REQUEST, "UTF-8");
  EXPECT_REFUSED(ReadSample(R"({"count":1e999})"), INVALID_REQUEST, "a number is too large");
}

TEST(Json, ANulByteDoesNotHideWhatFollowsIt) {
  EXPECT_REFUSED(ReadSample(std::string("{}\0{}", 5)), INVALID_REQUEST, "not valid JSON at byte 3");
}

TEST(Json, AKeyMayNotBeGivenTwiceInOneObject) {
  EXPECT_OK(ReadSample(R"({"child":{"count":1},"count":1,"children":[{"count":1},{"count":1}]})"));
  EXPECT_REFUSED(ReadSample(R"({"count":1,"child":{},"count":2})"), INVALID_REQUEST,
                 R"("count" is given twice)");
  EXPECT_REFUSED(ReadSample(R"({"prices":{"a":1,"\u0061":2}})"), INVALID_REQUEST,
                 R"("a" is given twice)");
}

TEST(Json, AFieldMayNotBeGivenInBothSpellings) {
  EXPECT_REFUSED(ReadSample(R"({"by_number":{"1":{}},"byNumber":{"2":{}}})"), INVALID_REQUEST,
                 "setup: by_number is given twice");
}

std::string NestedObjects(int levels) {
  std::string json;
  for (int level = 1; level < levels; ++level) json += R"({"child":)";
  return json + "{" + std::string(levels, '}');
}

TEST(Json, NestingStopsAtSixtyFourLevels) {
  EXPECT_OK(ReadSample(NestedObjects(64)));
  EXPECT_REFUSED(ReadSample(NestedObjects(65)), LIMIT_EXCEEDED, "at most 64 levels of nesting");
  EXPECT_REFUSED(ReadSample(std::string(1'000'000, '[')), LIMIT_EXCEEDED, "levels of nesting");
}

TEST(Json, ALongListOfObjectsIsRead) {
  std::string json = R"({"rows":[{})";
  for (int i = 1; i < 100'000; ++i) json += ",{}";
  Sample sample;
  ASSERT_OK(ReadJson(Must(ParseJson(json + "]}")), "sample", sample));
  EXPECT_EQ(sample.rows_size(), 100'000);
}

TEST(Json, OutputHasSnakeCaseNamesAndZerosOnRequest) {
  const auto state = FromJson<RaceState>(R"({"toMove":1})");
  EXPECT_EQ(ToJson(state), R"({"total":0,"to_move":1,"last_roll":0})");
  EXPECT_EQ(ToShortJson(state), R"({"to_move":1})");
}

TEST(Quoting, KeepsLettersAndEscapesWhatATerminalWouldObey) {
  EXPECT_EQ(Quote("Réti"), "\"Réti\"");
  EXPECT_EQ(Quote("\x1b[2J\n\""), R"("\x1b[2J\n\"")");
  EXPECT_EQ(Quote("\xff"), R"("\xff")");
  EXPECT_EQ(Quote("\xc2\x9bH"), R"("\xc2\x9bH")");  // U+009B starts a control sequence too.
}

TEST(Quoting, CutsLongTextBetweenLetters) {
  const std::string start(79, 'x');
  EXPECT_EQ(Quote(start + "éé"), '"' + start + "...\"");
}

TEST(Errors, KeepTheirReasonAndCodeWhenGivenAPlace) {
  const absl::Status status = FromError(ToError(Within("line 3", Illegal("not your turn"))));
  EXPECT_EQ(status.code(), absl::StatusCode::kFailedPrecondition);
  EXPECT_REFUSED(status, ILLEGAL_EVENT, "line 3: not your turn");
}

TEST(Payload, AFloodOfEmptyMessagesIsRefusedInEitherForm) {
  for (const int children : {19'990, 20'001}) {
    Sample sample;
    for (int i = 0; i < children; ++i) sample.mutable_child()->add_children();
    for (const v1::Payload& payload : {ToPayload(sample), JsonPayload(ToShortJson(sample))}) {
      EXPECT_EQ(ReasonOf(ReadPayload(payload, Sample(), "profile", 1 << 20).status()),
                children > 20'000 ? v1::REASON_LIMIT_EXCEEDED : v1::REASON_UNSPECIFIED);
    }
  }
}

}  // namespace
}  // namespace scoresheet::test
