#include <sstream>

#include "google/protobuf/text_format.h"
#include "tests/tools/formats/sample_file.h"

namespace scoresheet {
namespace {

using test::SampleFile;
using testing::ElementsAre;

template <typename T>
T FromText(const std::string& text) {
  T message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message));
  return message;
}

void ExpectImport(const ReadMatch& read, const std::string& expected) {
  EXPECT_EQ(read.match->DebugString(), FromText<v1::ImportedMatch>(expected).DebugString());
}

TEST(MatchFile, EveryFieldIsRead) {
  const SampleFile file(
      R"({"game":"chess","match":"m1","version":1,"seats":2,"players":["ann","bo"],)"
      R"("seed":"any text","setup":{},"profile":{},"labels":{"round":"3"},"swaps":"seats","solo":true}
      {"action":{"move":"e4"},"at":"2026-03-01T11:00:00.25+01:00","client_hash":"ab"}

      {"seat":1,"propose":{"profile":{"name":"x"}}}
      {"seat":0,"approve":{}}
      {"reject":{"proposal":2}}
      {"lapse":{"proposal":3}}
      {"seat":1,"sender":"Referee","action":{}}
      {"seat":0,"end":{"reason":"resigned","winners":[1]}})");
  ExpectImport(file.Only(), R"(
      spec { game: "chess" match: "m1" version: "1" seats: 2 players: ["ann", "bo"]
             seed: "any text" setup { json: "{}" } profile { json: "{}" }
             labels { key: "round" value: "3" } swaps: SWAP_POLICY_SEATS solo: true }
      events { sender: SENDER_SEAT action { json: '{"move":"e4"}' }
               at { seconds: 1772359200 nanos: 250000000 } client_hash: "ab" }
      events { seat: 1 sender: SENDER_SEAT propose { profile { json: '{"name":"x"}' } } }
      events { seat: 0 sender: SENDER_SEAT approve {} }
      events { sender: SENDER_SEAT reject { proposal: 2 } }
      events { sender: SENDER_SERVER lapse { proposal: 3 } }
      events { seat: 1 sender: SENDER_REFEREE action { json: "{}" } }
      events { seat: 0 sender: SENDER_SEAT end { reason: END_REASON_RESIGNED winners: 1 } })");
  EXPECT_TRUE(file.Only().notes.empty());
  EXPECT_EQ(file.source->Place(file.Only(), 1), "line 4");
}

TEST(MatchFile, LayoutAndKeyOrderDoNotChangeWhatIsSent) {
  const SampleFile file(
      "\uFEFF{ \"setup\" : {\"b\": [1, 2], \"a\": \"\\u00e9\"}, \"game\": \"g\" }\r\n"
      "\t{\"action\": {\"y\": {\"d\": 1, \"c\": 2}, \"x\": true}}\r\n");
  EXPECT_EQ(file.Only().match->spec().setup().json(), R"({"a":"é","b":[1,2]})");
  EXPECT_EQ(file.Only().match->events(0).action().json(), R"({"x":true,"y":{"c":2,"d":1}})");
}

TEST(MatchFile, AnAgreementThatNamesNoSeatIsADrawIfItIsTheLastEvent) {
  const SampleFile file(R"({"game":"g"}
      {"end":{"reason":"AGREED"}}
      {"end":{"reason":"TIMEOUT"}}
      {"end":{"reason":"AGREED"}})");
  std::vector<v1::Sender> senders;
  for (const auto& event : file.Only().match->events()) senders.push_back(event.sender());
  EXPECT_THAT(senders, ElementsAre(v1::SENDER_SEAT, v1::SENDER_REFEREE, v1::SENDER_REFEREE));
}

// Puts a line between two matches, with an event after it, and returns what each match comes to.
std::vector<std::string> Verdicts(std::string_view line) {
  const SampleFile file(fmt::format("{}\n{}\n{}\n{}\n", R"({"game":"a"})", line, R"({"action":{}})",
                                    R"({"game":"z"})"));
  std::vector<std::string> verdicts;
  verdicts.reserve(file.matches.size());
  for (const ReadMatch& read : file.matches) {
    verdicts.emplace_back(read.status.ok() ? read.match->spec().game() : MessageOf(read.status));
  }
  return verdicts;
}

auto RefusedFor(const std::string& cause) {
  return testing::AllOf(testing::StartsWith("line 2: "), testing::HasSubstr(cause));
}

TEST(MatchFile, ABadEventRefusesOnlyItsMatch) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"action":{},"saet":1})", "unknown field \"saet\""},
      {R"({"propose":{"profil":{}}})", "unknown field \"profil\""},
      {R"({"end":{"winner":1}})", "unknown field \"winner\""},
      {R"({"end":{"reason":"BORED"}})", "end.reason: expected one of"},
      {R"({"action":{},"seat":-1})", "seat: expected a whole number"},
      {R"({"action":{},"at":"2026-03-01T10:00:00"})", "with its zone"},
      {R"({"action":{},"at":"2026-02-30T10:00:00Z"})", "2026-02-30"},
      {R"({"action":{},"at":"infinite-future"})", "at: expected"},
      {R"({"action":{},"approve":{}})", "exactly one of"},
      {R"({"seat":1})", "exactly one of"},
      {R"({"seat":0,"seat":1,"action":{}})", "given twice"},
      {R"({"action":{"game":)", "not valid JSON"},
      {R"({"profile":{}})", "unknown field \"profile\""},
      {R"({"game":"a","action":{}})", "unknown field \"game\""},
      {"[1]", "must be a JSON object"},
  };
  for (const auto& [line, cause] : cases) {
    EXPECT_THAT(Verdicts(line), ElementsAre(RefusedFor(cause), "z")) << line;
  }
}

TEST(MatchFile, ABadOpeningLineSparesTheMatchBeforeIt) {
  const std::pair<const char*, const char*> cases[] = {
      {R"({"game":"g","player":["ann"]})", "unknown field \"player\""},
      {R"({"game":"g","raw_seed":"abc"})", "64 hex digits"},
      {R"({"game":"g","players":"ann"})", "players: expected a list"},
      {R"({"game":"g",)", "not valid JSON"},
      {R"({"players":["ann"]})", "needs a \"game\""},
  };
  for (const auto& [line, cause] : cases) {
    EXPECT_THAT(Verdicts(line), ElementsAre("a", RefusedFor(cause), "z")) << line;
  }
}

TEST(MatchFile, EventsBeforeAnyMatchAreRefused) {
  const SampleFile file("{\"action\":{}}\n{\"action\":{}}\n{\"game\":\"g\"}");
  ASSERT_EQ(file.matches.size(), 2);
  EXPECT_REFUSED(file.matches[0].status, INVALID_REQUEST, "line 1: an event comes before");
  EXPECT_OK(file.matches[1].status);
}

TEST(MatchFile, OtherShapesOfJsonAreNamed) {
  EXPECT_REFUSED(SampleFile("{\n  \"game\": \"g\"\n}\n").status, INVALID_REQUEST, "each line");
  EXPECT_REFUSED(SampleFile("[{\"game\":\"g\"}]").status, INVALID_REQUEST, "no list");
}

TEST(MatchFile, AnExportReadsBackWithAllThatItsDigestsDependOn) {
  const std::string header = R"(
      game: "g" match: "m" version: "2" seats: 3 players: ["a\"\n\302\233", ""]
      labels { key: "k" value: "é" } setup { json: '{"n":1}' } profile { json: '{"p":2}' }
      reveal: true public_labels: "k"
      swaps: SWAP_POLICY_REFEREE solo: true raw_seed: "0123456789abcdef0123456789abcde\377")";
  const std::string bodies[] = {
      R"(seat: 2 sender: SENDER_REFEREE action { json: '{"x":1}' })",
      R"(seat: 0 sender: SENDER_SEAT propose { profile { json: "{}" } } at { nanos: 7000000 })",
      "seat: 0 sender: SENDER_SERVER lapse { proposal: 1 } at { seconds: 1772359200 }",
      "seat: 1 sender: SENDER_SEAT approve { proposal: 2 }",
      "seat: 1 sender: SENDER_SEAT reject { proposal: 3 }",
      "seat: 1 sender: SENDER_SEAT end { reason: END_REASON_AGREED }",
  };
  std::string text = test::Must(MatchFileOpening(FromText<v1::Match>(header)));
  std::string expected = "spec {" + header + "}";
  for (const std::string& body : bodies) {
    text += test::Must(MatchFileEvent(FromText<v1::Event>(body)));
    expected += "events {" + body + "}";
  }
  ExpectImport(SampleFile(text).Only(), expected);
  EXPECT_THAT(text, testing::HasSubstr(R"("a\"\n\u009b")"));
}

TEST(MatchFile, AViewWithSecretsWithheldIsNotExported) {
  const auto match = FromText<v1::Match>(R"(setup { json: "{}" } profile { json: "{}" })");
  EXPECT_REFUSED(MatchFileOpening(match), NOT_ALLOWED, "the seed is hidden");
  EXPECT_REFUSED(MatchFileEvent(FromText<v1::Event>("action {}")), NOT_ALLOWED,
                 "an action is hidden");
}

}  // namespace
}  // namespace scoresheet
