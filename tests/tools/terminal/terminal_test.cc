#include <gtest/gtest.h>

#include "engine/core/payload.h"
#include "tools/terminal/json_line.h"
#include "tools/terminal/table.h"
#include "tools/terminal/text.h"

namespace scoresheet {
namespace {

TEST(Text, LettersStayAndControlsAreEscaped) {
  EXPECT_EQ(Printable("Réti 棋 ♞ 🎲"), "Réti 棋 ♞ 🎲");
  EXPECT_EQ(Printable("a\nb\tc\r\x1b[2J\x7f"), R"(a\nb\tc\x0d\x1b[2J\x7f)");
  EXPECT_EQ(Printable("\xc2\x9b"), "\\u009b");
  EXPECT_EQ(Printable("\xe2\x80\xa8"), "\\u2028");
}

TEST(Text, BytesThatAreNotUtf8AreEscapedOneByOne) {
  EXPECT_EQ(Printable("R\xe9ti"), R"(R\xe9ti)");
  EXPECT_EQ(Printable("\x9b[\xe2\x80"), R"(\x9b[\xe2\x80)");
}

TEST(Text, IndentingKeepsLinesAndEndsTheLast) {
  EXPECT_EQ(Indented("a\n\nb\a", 2), "  a\n\n  b\\x07\n");
}

TEST(Text, WrappingBreaksAtSpacesAndKeepsLongWordsWhole) {
  EXPECT_EQ(Wrapped("one two three", 7), "one two\nthree");
  EXPECT_EQ(Wrapped("a extraordinary b", 5), "a\nextraordinary\nb");
}

TEST(Text, CountsAreGroupedAndAgreeInNumber) {
  EXPECT_EQ(Count(0, "turn"), "0 turns");
  EXPECT_EQ(Count(1, "match", "matches"), "1 match");
  EXPECT_EQ(Count(1'002'003, "match", "matches"), "1,002,003 matches");
}

TEST(TextTable, AlignsByWidthOnTheScreen) {
  TextTable table{"NAME", ">N"};
  table.Add({"Réti", "1"});
  table.Add({"棋士棋", "100"});
  EXPECT_EQ(table.Take(),
            "NAME      N\n"
            "Réti      1\n"
            "棋士棋  100\n");
}

TEST(TextTable, HeadingsComeOnceWithTheFirstRow) {
  TextTable table{"NAME", "N"};
  EXPECT_EQ(table.Take(), "");
  table.Add({"a", "1"});
  EXPECT_EQ(table.Take(), "NAME  N\na     1\n");
  table.Add({"b", ""});
  EXPECT_EQ(table.Take(), "b\n");
}

TEST(JsonLine, DetailsAreFlatAndNumbersAreNumbers) {
  v1::Effect effect;
  effect.set_value(-5'000'000'000);
  effect.add_details()->set_name("stacks");
  effect.mutable_details(0)->set_number(2);
  effect.add_details()->set_name("crit");
  effect.mutable_details(1)->set_flag(false);
  EXPECT_EQ(
      JsonLine().Add("turn", 0).AddFields(effect, {"source", "target", "description"}).Text(),
      R"({"turn":0,"kind":"","value":-5000000000,"details":{"stacks":2,"crit":false},"reported":false})");
}

TEST(JsonLine, APayloadIsTheGamesMessageOrNull) {
  EXPECT_EQ(
      JsonLine().Add("seen", JsonPayload(R"({"move":"e4"})")).Add("hidden", v1::Payload()).Text(),
      R"({"seen":{"move":"e4"},"hidden":null})");
}

TEST(JsonLine, StringsHoldNoRawControls) {
  EXPECT_EQ(JsonLine::String("Réti \"R\""), R"("Réti \"R\"")");
  EXPECT_EQ(JsonLine::String("\x1b\xc2\x9b"), "\"\\u001b\\u009b\"");
}

}  // namespace
}  // namespace scoresheet
