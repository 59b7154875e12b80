#include <sstream>

#include "absl/strings/str_split.h"
#include "engine/core/payload.h"
#include "engine/games/chess/chess.h"
#include "scoresheet/chess/v1/chess.pb.h"
#include "tests/support/table.h"
#include "tests/tools/formats/sample_file.h"

namespace scoresheet {
namespace {

class PgnWriter : public testing::Test {
 protected:
  PgnWriter() { match_.set_game("chess"); }

  void Play(const std::string& san, chess::v1::Action action = {}) {
    action.set_move("a1a1");  // Only the description is written.
    v1::Event& event = events_.emplace_back();
    *event.mutable_action() = ToPayload(action);
    event.set_description(san);
  }

  void Finish(v1::EndReason reason, std::initializer_list<uint32_t> winners) {
    match_.set_finished(true);
    match_.mutable_outcome()->set_reason(reason);
    match_.mutable_outcome()->mutable_winners()->Add(winners.begin(), winners.end());
  }

  absl::StatusOr<std::string> Write() const {
    std::ostringstream out;
    absl::Status status = WritePgn(match_, events_, out);
    if (status.ok()) return out.str();
    EXPECT_EQ(out.str(), "");
    return status;
  }

  v1::Match match_;
  std::vector<v1::Event> events_;
};

TEST_F(PgnWriter, WritesTheRosterThenOtherTagsThenMovesWithClocks) {
  match_.add_players("O\"Kelly \\");
  match_.mutable_labels()->insert({"Round", "3"});
  match_.mutable_labels()->insert({"ECO", "C20"});
  *match_.mutable_setup() = JsonPayload(R"({"fen":"4k3/8/8/8/8/8/8/4K3 b - - 0 7"})");
  chess::v1::Action timed;
  timed.set_clock_ms(5'457'000);
  timed.set_elapsed_ms(3'250);
  Play("Kd7");
  Play("Kd2", timed);
  Play("Kd6");
  Play("Kd3");
  Play("Kd5");
  events_.emplace_back().mutable_end();
  Finish(v1::END_REASON_TIMEOUT, {1});
  EXPECT_EQ(test::Must(Write()), R"([Event "?"]
[Site "?"]
[Date "????.??.??"]
[Round "3"]
[White "O\"Kelly \\"]
[Black "?"]
[Result "0-1"]
[SetUp "1"]
[FEN "4k3/8/8/8/8/8/8/4K3 b - - 0 7"]
[Termination "time forfeit"]
[ECO "C20"]

7... Kd7 8. Kd2 {[%clk 1:30:57] [%emt 0:00:03.25]} 8... Kd6 9. Kd3 Kd5 0-1

)");
}

TEST_F(PgnWriter, LongGamesWrapBeforeColumnEighty) {
  for (int i = 0; i < 300; ++i) Play(i % 3 == 0 ? "Nbxd7+" : "e4");
  const std::string pgn = test::Must(Write());
  for (const absl::string_view line : absl::StrSplit(pgn, '\n')) EXPECT_LT(line.size(), 80);
  EXPECT_EQ(test::SampleFile(pgn).Only().match->events_size(), 300);
  EXPECT_THAT(pgn, testing::EndsWith("*\n\n"));
}

TEST_F(PgnWriter, AClaimedDrawIsOnlyAResult) {
  Play("e4");
  *events_.emplace_back().mutable_action() = JsonPayload(R"({"claim_draw":{}})");
  Finish(v1::END_REASON_RULES, {});
  EXPECT_THAT(test::Must(Write()), testing::EndsWith("\n1. e4 1/2-1/2\n\n"));
}

TEST_F(PgnWriter, NoLabelCanBreakTheFileOrChangeTheGame) {
  for (const char* name : {"my label]", "my-label]", "", "White", "fen", "Variant", "Result"}) {
    match_.mutable_labels()->insert({name, "x\"]\n1. d4\x1B"});
  }
  Play("e4");
  const test::SampleFile file(test::Must(Write()));
  const v1::ImportedMatch& read = *file.Only().match;
  EXPECT_EQ(read.events_size(), 1);
  EXPECT_EQ(read.spec().setup().proto(), "");
  EXPECT_THAT(read.spec().players(), testing::ElementsAre("", ""));
  for (const char* name :
       {"my_label_", "my_label__2", "Label_", "White_2", "fen_2", "Variant_2", "Result_2"}) {
    EXPECT_EQ(read.spec().labels().at(name), "x\"] 1. d4 ") << name;
  }
}

TEST_F(PgnWriter, ADrawnChess960StartIsWrittenAsItsFen) {
  const auto table = test::Must(
      test::Table::Start(chess::Rules(), {.setup = R"({"chess960":true})", .seed = "drawn"}));
  *match_.mutable_setup() = JsonPayload(R"({"chess960":true})");
  EXPECT_REFUSED(Write(), NOT_ALLOWED, "seed");

  const Bytes32 seed = Sha256({"drawn"});
  match_.set_raw_seed(std::string(seed.begin(), seed.end()));
  EXPECT_THAT(test::Must(Write()),
              testing::HasSubstr("[Variant \"Chess960\"]\n[SetUp \"1\"]\n[FEN \"" +
                                 table.View<chess::v1::State>().fen()));
}

TEST_F(PgnWriter, RefusesWhatPgnCannotHold) {
  *match_.mutable_profile() = JsonPayload(R"({"name":"only a name"})");
  EXPECT_OK(Write());
  match_.set_swapped(true);
  EXPECT_REFUSED(Write(), INVALID_REQUEST, "swap");
  *match_.mutable_profile() = JsonPayload(R"({"presets":["piece-hp"]})");
  EXPECT_REFUSED(Write(), INVALID_REQUEST, "modifiers");
  match_.set_game("runes");
  EXPECT_REFUSED(Write(), INVALID_REQUEST, "runes");
}

}  // namespace
}  // namespace scoresheet
