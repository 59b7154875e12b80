#include <map>
#include <random>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "engine/core/limits.h"
#include "scoresheet/chess/v1/chess.pb.h"
#include "tests/tools/formats/sample_file.h"

namespace scoresheet {
namespace {

using test::SampleFile;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using testing::UnorderedElementsAre;

template <typename T>
T Parsed(const v1::Payload& payload) {
  T message;
  EXPECT_TRUE(message.ParseFromString(payload.proto()));
  return message;
}

// Each game's moves, or the reason it is refused.
std::vector<std::string> Games(std::string_view pgn) {
  const SampleFile file(pgn);
  EXPECT_OK(file.status);
  std::vector<std::string> games;
  for (const ReadMatch& read : file.matches) {
    std::vector<std::string> moves;
    for (const auto& event : read.match->events()) {
      moves.push_back(Parsed<chess::v1::Action>(event.action()).move());
    }
    games.push_back(read.status.ok() ? absl::StrJoin(moves, " ")
                                     : std::string(MessageOf(read.status)));
  }
  return games;
}

std::map<std::string, std::string> Labels(const ReadMatch& read) {
  return {read.match->spec().labels().begin(), read.match->spec().labels().end()};
}

std::string Utf16(std::u16string_view text, bool little) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(little ? unit : unit >> 8);
    bytes += static_cast<char>(little ? unit >> 8 : unit);
  }
  return bytes;
}

TEST(TextInput, EveryKindOfLineEndCountsAsOneLine) {
  for (const char* end : {"\n", "\r\n", "\r"}) {
    const std::string pgn = absl::StrReplaceAll("[White \"a\"]||1. e4 ; x|e5|2. Nf3", {{"|", end}});
    EXPECT_THAT(SampleFile(pgn).Only().event_lines, ElementsAre(3, 4, 5));
  }
}

TEST(TextInput, ALineEndSplitBetweenTwoReadsCountsOnce) {
  const std::string pgn = std::string(64 * limits::kKiB - 1, ' ') + "\r\n1. e4";
  EXPECT_THAT(SampleFile(pgn).Only().event_lines, ElementsAre(2));
}

TEST(TextInput, JoinedFilesMayEachHaveAByteOrderMark) {
  const std::string file = "\uFEFF[Event \"x\"]\n1. e4 1-0";
  EXPECT_THAT(Games(file + file + "\n" + file + "\x1A"), ElementsAre("e4", "e4", "e4"));
}

TEST(TextInput, OnlyAGameThatWouldStoreInvalidTextIsRefused) {
  const auto refused = [](const char* line) {
    return testing::AllOf(testing::StartsWith(line), HasSubstr("--encoding"));
  };
  EXPECT_THAT(Games("[White \"R\xE9ti\"]\n1. e4 *\n[White \"Réti\"]\n1. d4 {\xE9} (\xE9) *\n"
                    "[White \"a\"]\n1. c4 \xBD-\xBD"),
              ElementsAre(refused("line 1:"), "d4", refused("line 6,")));
}

TEST(TextInput, ANamedEncodingServesWhereThereIsNoMark) {
  const auto white = [](std::string_view pgn, const char* encoding) {
    return SampleFile(pgn, encoding).Only().match->spec().players(0);
  };
  EXPECT_EQ(white("[White \"R\xE9ti \x8A\x80\"] {\x81} *", "windows-1252"), "Réti Š€");
  EXPECT_EQ(white("[White \"\x95\x5C\"] *", "CP932"), "表");  // Its second byte is a backslash.
  EXPECT_EQ(white(Utf16(u"[White \"丁\"] *", false), "UTF-16BE"), "丁");
  EXPECT_EQ(white("\uFEFF[White \"Réti\"] *", "windows-1252"), "Réti");
  EXPECT_REFUSED(SampleFile(Utf16(u"1. e4 *", true)).status, INVALID_REQUEST, "no byte order mark");
  EXPECT_REFUSED(SampleFile("1. e4 *", "runic").status, INVALID_REQUEST, "no encoding \"runic\"");
}

TEST(TextInput, Utf16IsReadInBothOrders) {
  for (const bool little : {true, false}) {
    // The padding puts a surrogate pair across two reads.
    const std::u16string start = u"\uFEFF" + std::u16string(32 * limits::kKiB - 10, u' ');
    const SampleFile file(Utf16(start + u"[White \"😀é丁\"]\r\n1. e4 {\xD800} *", little));
    EXPECT_THAT(file.Only().match->spec().players(), ElementsAre("😀é丁", ""));
  }
  EXPECT_THAT(Games(Utf16(u"\uFEFF1. e4 e5 ", true) + "2"),
              ElementsAre(HasSubstr("not valid UTF-16")));
}

TEST(TextInput, WhatIsNoTextIsNamed) {
  EXPECT_REFUSED(SampleFile("Rar!\x1A data").status, INVALID_REQUEST, "RAR archive");
  EXPECT_REFUSED(SampleFile("PK\x03\x04 data").status, INVALID_REQUEST, "cannot be unpacked");
  EXPECT_REFUSED(SampleFile({"\177ELF\0\0\0", 7}).status, INVALID_REQUEST, "binary");
  EXPECT_REFUSED(SampleFile("name,score\nann,3\n").status, INVALID_REQUEST, "no PGN game");
  const test::ScratchDir folder;
  EXPECT_REFUSED(OpenMatchSource(folder.path()), INVALID_REQUEST, "folder");
  EXPECT_REFUSED(OpenMatchSource(folder.path() / "absent"), UNSPECIFIED, "No such file");
  EXPECT_THAT(Games(" \n"), IsEmpty());
}

TEST(PgnReader, TheMainLineIsFoundHoweverItIsWritten) {
  for (const char* pgn : {
           "1. e4 e5 2. Nf3 *",
           "1.e4 e5 2.Nf3*",
           "e4 e5 Nf3",
           "1 e4 1... e5 2 Nf3",
           "1. e4 1. ... e5\n\n\n2.\nNf3 1/2-1/2",
           "1.\u00A0e4 1…e5 2. ♘f3 ½–½",
           "1. e4!? $14 e5?$2 +- 2. Nf3!! ± N 1-0",
           "{\"Best\" by test} 1. e4 {a [b] (c\n; d 1-0} e5 ; } (\n% escaped\n2. Nf3 {x} * {y}",
           "1. e4 {as in\n[Event \"Paris\"]\nof 1858} e5 {a { b} 2. Nf3 *",
           "1. e4 (1. d4 {)} (1. c4 -- 1-0) junk)e5 2. Nf3 (2. f4) 0-1 0-1",
           // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): one case.
           "My games\n2024 season\nC18 French\n--------\n[Event \"x\"]\n\n[Site \"y\"] 1. e4 e5 "
           "2. "
           "Nf3 *\nBye",
       }) {
    EXPECT_THAT(Games(pgn), ElementsAre("e4 e5 Nf3")) << pgn;
  }
}

TEST(PgnReader, LooseSpellingsOfMovesAreLeftToTheRules) {
  EXPECT_THAT(
      Games("1.0-0 O-O-O+ 2. e8Q b1=N# 3. Ngf3 e7e8q 4. exd6 e.p. c×d3e.p. 5. a8(R)+ Ng8-f6"),
      ElementsAre("0-0 O-O-O+ e8Q b1=N# Ngf3 e7e8q exd6 cxd3 a8=R Ng8-f6"));
}

TEST(PgnReader, ALastZeroZeroIsAResultOnlyWhereTheTagSaysSo) {
  EXPECT_THAT(Games("[Result \"0-0\"] 1. e4 e5 0-0 {both absent}"), ElementsAre("e4 e5"));
  EXPECT_THAT(Games("[Result \"0-0\"] 1. e4 0-0 0-0"), ElementsAre("e4 0-0"));
  EXPECT_THAT(Games("[Result \"0-0\"] [PlyCount \"3\"] 1. e4 e5 2. 0-0"), ElementsAre("e4 e5 0-0"));
  EXPECT_THAT(Games("[Result \"1-0\"] 1. e4 0-0 [Event \"b\"] *"), ElementsAre("e4 0-0", ""));
}

TEST(PgnReader, APlyCountMattersOnlyIfItIsFarOffAndNoResultClosesTheGame) {
  EXPECT_THAT(Games("[PlyCount \"3\"] 1. e4 e5"), ElementsAre("e4 e5"));
  EXPECT_THAT(Games("[PlyCount \"40\"] 1. e4 e5 1-0"), ElementsAre("e4 e5"));
}

TEST(PgnReader, GamesArePartedWithoutBlankLinesResultsMovesOrTags) {
  EXPECT_THAT(Games("[Event \"a\"]\n1. e4 1-0\n[Event \"b\"]\n1. d4\n[Event \"c\"]\n*\n"
                    "[Event \"d\"]\n\n[Event \"e\"]\n1. c4 0-1\n\n1. f4 * 1. g4"),
              ElementsAre("e4", "d4", "", "", "c4", "f4", "g4"));
  EXPECT_THAT(Games("1. e4 e5\n1. d4 d5 *\nThird: 1. c4 c5 1-0\n"),
              ElementsAre("e4 e5", "d4 d5", HasSubstr("\"Third:\" is not a move")));
}

TEST(PgnReader, AGameThatCannotBeTakenWholeIsRefusedAndTheNextGoesOn) {
  const std::pair<const char*, const char*> cases[] = {
      {"1. e4 -- 2. d4 *", "line 2, Black's move 1: \"--\" is a null move"},
      {"1. e4 e5\n2. Z0 *", "line 3, White's move 2: \"Z0\" is a null move"},
      {"1. e4 e5 2. Sf3 Nc6 *", "line 2, White's move 2: \"Sf3\" is not a move"},
      {"1. e4 \x1B[2J *", R"("\x1b" is not a move)"},
      {"1. e4 e5 {open\n2. Nf3 *", "line 2, White's move 2: the comment that starts here is never"},
      {"1. e4 {open e5 2. Nf3! $1 {shut} Nc6 *", "the comment that starts here is never closed"},
      {"1. e4 (1. d4\ne5 (1... c5) *", "line 2, Black's move 1: the variation that starts here"},
      {"1. e4 e5) 2. Nf3 *", "closes no variation"},
      {"1. e4 e5 1-0\n2. Nf3 Nc6 1-0", "line 3, White's move 2: the moves go on after the result"},
      {"1. e4 e5\n[Note \"x\"]\n2. Nf3 *", "line 3, White's move 2: the tag \"Note\" stands among"},
      {"1. e4 e5\n\n1. d4 d5 *", "line 4, White's move 2: the moves start again from 1"},
      {"2. Nf3 Nc6 *", "starts at move 2, but has no FEN tag"},
      {"1. e4 e5 2.", "cut short"},
      {"[PlyCount \"4\"]\n1. e4 e5", "line 3, White's move 2: the game is cut short"},
      {"1. e4 e5 0-0", "line 2, White's move 2: 0-0 may be castling or a result"},
      {"[Result \"1-0\"]\n1. e4 0-1", "the moves end in 0-1, but the Result tag says 1-0"},
      {"[White Carlsen]\n1. e4 *", "line 2: \"[White Carlsen]\" is not a tag"},
      {"[Variant \"Crazyhouse\"]\n1. e4 *", "line 2: the variant \"Crazyhouse\""},
      {"[FEN \"a\"]\n[FEN \"b\"]\n*", "line 3: the game has two FEN tags"},
  };
  for (const auto& [text, cause] : cases) {
    const std::string pgn = fmt::format("[Event \"a\"]\n{}\n[Event \"b\"]\n1. d4 {{x}} d5 *", text);
    EXPECT_THAT(Games(pgn), ElementsAre(HasSubstr(cause), "d4 d5")) << text;
  }
  EXPECT_THAT(Games("1. e4 {open"), ElementsAre(HasSubstr("never closed")));
}

TEST(PgnReader, AGamePastSixteenMiBIsRefusedAndTheNextGoesOn) {
  std::string comments;
  for (int i = 0; i < 15; ++i) comments += "{" + std::string(limits::kMiB, 'x') + "}\n";
  const auto around = [](const std::string& text) {
    return Games("[Event \"a\"]\n1. e4\n" + text + "\ne5 *\n[Event \"b\"]\n1. d4 *");
  };
  EXPECT_THAT(around(comments), ElementsAre("e4 e5", "d4"));
  for (const std::string& text : {comments + comments, std::string(17 * limits::kMiB, ' ')}) {
    EXPECT_THAT(around(text), ElementsAre(HasSubstr("at most 16 MiB"), "d4"));
  }
}

TEST(PgnReader, DamageToOneGameNeverLosesTheNext) {
  const std::string game = "[Event \"a\"]\n[White \"b\"]\n\n1. e4 {c} e5 (1... c5 $1) 2. Nf3 1-0";
  constexpr std::string_view kDamage = "{}()[]\"\\;%$*.-10 \n\xE9";
  std::mt19937 random(7);
  for (int round = 0; round < 500; ++round) {
    std::string damaged = game;
    for (int i = 0; i < 3; ++i)
      damaged[random() % game.size()] = kDamage[random() % kDamage.size()];
    const auto games = Games("\n" + damaged + "\n\n[Event \"next\"]\n\n1. d4 {x} d5 *\n");
    ASSERT_THAT(games, testing::Not(IsEmpty())) << damaged;
    EXPECT_EQ(games.back(), "d4 d5") << damaged;
  }
}

TEST(PgnReader, TagsBecomePlayersAndLabelsAndRepeatsAreKept) {
  const SampleFile file(R"([White "?"] [black "O\"Kelly \\"]
      [Event "The "Big" [Open]"]
      [Site "C:\games\"]
      [Note "one"]
      [Note "two"]
      [Black "partner"]
      [Result "*"])");
  EXPECT_THAT(file.Only().match->spec().players(), ElementsAre("", "O\"Kelly \\"));
  EXPECT_THAT(Labels(file.Only()),
              UnorderedElementsAre(Pair("Event", "The \"Big\" [Open]"), Pair("Site", "C:\\games\\"),
                                   Pair("Note", "one"), Pair("Note_2", "two"),
                                   Pair("Black_2", "partner"), Pair("Result", "*")));
  EXPECT_THAT(file.Only().match->spec().public_labels(), ElementsAre("Event", "Site", "Result"));
  EXPECT_FALSE(file.Only().match->has_result());
}

TEST(PgnReader, ANoBreakSpaceIsNoPartOfATagsName) {
  EXPECT_EQ(SampleFile("[White\u00A0\"ann\"] *").Only().match->spec().players(0), "ann");
}

TEST(PgnReader, TheResultAndTerminationGiveTheEnding) {
  const std::pair<const char*, const char*> cases[] = {
      {"1. e4 1-0", "reason: END_REASON_DECLARED winners: 0"},
      {R"([Result "0-1"] [PlyCount "1"] 1. e4)", "reason: END_REASON_DECLARED winners: 1"},
      {"[Termination \"Time forfeit\"] 0-1", "reason: END_REASON_TIMEOUT winners: 1"},
      {"[Termination \"bo won on time\"] 0-1", "reason: END_REASON_TIMEOUT winners: 1"},
      {"[Termination \"timeout won by resignation\"] 1-0",
       "reason: END_REASON_RESIGNED winners: 0"},
      {"[Termination \"Abandoned\"] 1/2-1/2", "reason: END_REASON_ABANDONED"},
      {"[Termination \"Abandoned\"] *", "reason: END_REASON_ABANDONED"},
      {"[Termination \"Unterminated\"] *", ""},
  };
  for (const auto& [pgn, ending] : cases) {
    EXPECT_EQ(SampleFile(pgn).Only().match->result().ShortDebugString(), ending) << pgn;
  }
}

TEST(PgnReader, ClocksGoWithTheMoveBeforeThem) {
  const SampleFile file(
      "1. e4 {[%clk\n1:30:57]} e5 {[%emt 0:03.25] [%clk 0:00:00]} 2. Nf3 (2. f4 {[%clk 0:09:00]})");
  std::vector<std::string> actions;
  for (const auto& event : file.Only().match->events()) {
    actions.push_back(Parsed<chess::v1::Action>(event.action()).ShortDebugString());
  }
  EXPECT_THAT(actions, ElementsAre("move: \"e4\" clock_ms: 5457000",
                                   "move: \"e5\" clock_ms: 0 elapsed_ms: 3250", "move: \"Nf3\""));
  EXPECT_THAT(file.Only().notes, ElementsAre("variations"));
}

TEST(PgnReader, AClockOfTwoFieldsIsReadAsTheGameShowsOrLeftOut) {
  const auto seconds = [](const char* control, const char* first, const char* second) {
    const SampleFile file(fmt::format("[TimeControl \"{}\"] 1. e4 {{[%clk {}]}} e5 {{[%clk {}]}} *",
                                      control, first, second));
    std::vector<int> clocks;
    for (const auto& event : file.Only().match->events()) {
      const auto action = Parsed<chess::v1::Action>(event.action());
      if (action.has_clock_ms()) clocks.push_back(static_cast<int>(action.clock_ms() / 1000));
    }
    return clocks;
  };
  EXPECT_THAT(seconds("5400+30", "1:30", "1:29"), ElementsAre(5400, 5340));
  EXPECT_THAT(seconds("40/7200:1800", "1:59", "0:05"), ElementsAre(7140, 300));
  EXPECT_THAT(seconds("90+1", "1:30", "0:01"), ElementsAre(90, 1));
  EXPECT_THAT(seconds("5400+30", "90:00", "1:29"), ElementsAre(5400, 89));
  EXPECT_THAT(seconds("?", "1:00:05", "9:40"), ElementsAre(3605, 580));
  EXPECT_THAT(seconds("?", "1:30", "1:29"), IsEmpty());
  EXPECT_THAT(seconds("5400", "1:30", "19:45"), IsEmpty());
}

TEST(PgnReader, WhatIsLeftOutIsNoted) {
  EXPECT_THAT(SampleFile("1. e4 {[%clk soon]} e5! {b} *\nThe end").Only().notes,
              ElementsAre("comments", "annotations", "text between games"));
  EXPECT_THAT(SampleFile("[Result \"1-0\"] 1. e4 *").Only().notes,
              ElementsAre(HasSubstr("Result tag")));
}

TEST(PgnReader, SeatsAndPlacesFollowTheFen) {
  const SampleFile file("[FEN \"4k3/8/8/8/8/8/8/4K3 b - - 0 7\"]\n\n7... Kd7\n8. Kd2 *");
  EXPECT_EQ(file.Only().match->events(0).seat(), 1);
  EXPECT_EQ(file.Only().match->events(1).seat(), 0);
  EXPECT_EQ(file.source->Place(file.Only(), 0), "line 3, move 7... Kd7");
  EXPECT_EQ(file.source->Place(file.Only(), 1), "line 4, move 8. Kd2");
}

TEST(PgnReader, Chess960IsKnownByEachSpellingAndIsNeverDrawn) {
  const auto setup = [](const char* variant) {
    const SampleFile file(fmt::format("[Variant \"{}\"] *", variant));
    return Parsed<chess::v1::Setup>(file.Only().match->spec().setup());
  };
  for (const char* variant : {"Chess960", "chess 960", "fischerandom", "Fischer Random", "FRC"}) {
    EXPECT_TRUE(setup(variant).chess960()) << variant;
    EXPECT_THAT(setup(variant).fen(), testing::StartsWith("rnbqkbnr/"));
  }
  for (const char* variant : {"Standard", "normal", "From Position"}) {
    EXPECT_FALSE(setup(variant).chess960()) << variant;
  }
}

}  // namespace
}  // namespace scoresheet
