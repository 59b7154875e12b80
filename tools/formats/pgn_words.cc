#include "tools/formats/pgn_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace scoresheet::formats {
namespace {

constexpr auto kInMove = [] {
  std::array<bool, 256> in_move{};
  for (const char c : std::string_view("KQRBNPkqrnpabcdefghACDEFGH12345678xX:-=/+#")) {
    in_move[static_cast<uint8_t>(c)] = true;
  }
  return in_move;
}();

bool IsAmong(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool IsCastling(std::string_view word) {
  word = word.substr(0, word.find_last_not_of("+#") + 1);
  return IsAmong(word, {"O-O", "O-O-O", "0-0", "0-0-0", "o-o", "o-o-o", "OO", "OOO"});
}

}  // namespace

std::string_view PlainWord(std::string_view word, std::string& scratch) {
  if (word.size() > 4 && word.ends_with("e.p.")) word.remove_suffix(4);
  if (std::all_of(word.begin(), word.end(), absl::ascii_isascii)) return word;
  scratch = absl::StrReplaceAll(
      std::string(word),
      {{"♔", "K"}, {"♕", "Q"}, {"♖", "R"}, {"♗", "B"}, {"♘", "N"}, {"♙", ""},   {"♚", "K"},
       {"♛", "Q"}, {"♜", "R"}, {"♝", "B"}, {"♞", "N"}, {"♟", ""},  {"×", "x"},  {"–", "-"},
       {"—", "-"}, {"−", "-"}, {"‑", "-"}, {"†", "+"}, {"‡", "#"}, {"½", "1/2"}});
  return scratch;
}

bool LooksLikeMove(std::string_view word) {
  if (word.empty() || !absl::ascii_isalpha(word[0])) return IsCastling(word);
  bool has_square = false;
  char last = 0;
  for (const char c : word) {
    if (!kInMove[static_cast<uint8_t>(c)]) return IsCastling(word);
    if (absl::ascii_isdigit(c)) {
      if (absl::ascii_isdigit(last)) return false;  // An opening's code, such as C18.
      has_square |= last >= 'a' && last <= 'h';
    }
    last = absl::ascii_tolower(c);
  }
  return has_square;
}

bool IsNullMove(std::string_view word) {
  return IsAmong(word, {"--", "Z0", "0000", "@@@@", "null", "pass"});
}

bool IsAnnotation(std::string_view word) {
  return IsPartOfMove(word) ||
         IsAmong(word, {"N", "=", "+=", "=+", "+/=", "=/+", "+/-", "-/+", "+-", "-+", "+--", "--+",
                        "~", "±", "∓",  "⩲",  "⩱",   "∞",   "=/∞", "□",   "‼",  "⁇",  "⁉",   "⁈"});
}

bool IsPartOfMove(std::string_view word) {
  return IsAmong(word, {"+", "++", "#", "e.p.", "e.p.+", "ep"});
}

std::string_view StandardResult(std::string_view word) {
  if (IsAmong(word, {"1-0", "1:0"})) return "1-0";
  if (IsAmong(word, {"0-1", "0:1"})) return "0-1";
  if (IsAmong(word, {"1/2-1/2", "1/2:1/2", "1/2", "0.5-0.5"})) return "1/2-1/2";
  return word == "*" ? "*" : "";
}

std::string_view ForfeitResult(std::string_view word) {
  if (IsAmong(word, {"+/-", "+:-", "+-"})) return "1-0";
  if (IsAmong(word, {"-/+", "-:+", "-+"})) return "0-1";
  return IsAmong(word, {"0-0", "0:0", "-/-", "-:-"}) ? kDoubleForfeit : "";
}

Ply Ply::First(std::string_view fen) {
  const std::vector<std::string> fields =
      absl::StrSplit(std::string(fen), absl::ByAnyChar(" \t"), absl::SkipEmpty());
  uint32_t move_number = 1;
  if (fields.size() < 6 || !absl::SimpleAtoi(fields[5], &move_number) || move_number == 0) {
    move_number = 1;
  }
  const bool black = fields.size() > 1 && fields[1] == "b";
  return Ply(uint64_t{move_number - 1} * 2 + (black ? 1 : 0));
}

std::string Ply::Text() const {
  return fmt::format("{}{}", move_number(), seat() == 0 ? "." : "...");
}

}  // namespace scoresheet::formats
