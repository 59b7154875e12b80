#include "tools/formats/pgn_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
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

std::string_view Trim(std::string_view text) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace({text.data(), text.size()});
  return {trimmed.data(), trimmed.size()};
}

// Reads "1:30:57.25". Hours and minutes may be left out.
std::optional<uint32_t> ParseClock(std::string_view text) {
  const char* at = text.data();
  const char* const end = at + text.size();
  uint64_t ms = 0;
  for (int fields = 1;; ++fields, ++at) {
    uint32_t field = 0;
    const auto [next, error] = std::from_chars(at, end, field);
    if (error != std::errc() || fields > 3) return std::nullopt;
    ms = ms * 60 + uint64_t{field} * 1000;
    at = next;
    if (at == end || *at != ':') break;
  }
  if (at != end && (*at == '.' || *at == ',')) {
    for (uint64_t unit = 100; ++at != end && absl::ascii_isdigit(*at); unit /= 10) {
      ms += unit * (*at - '0');
    }
  }
  if (at != end || ms > std::numeric_limits<uint32_t>::max()) return std::nullopt;
  return ms;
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

CommentClocks ReadClocks(std::string_view comment) {
  constexpr size_t kNameBytes = std::string_view("[%clk").size();
  CommentClocks clocks;
  while (true) {
    const size_t open = comment.find("[%");
    const size_t close = comment.find(']', open);
    if (close == std::string_view::npos) break;
    const std::string_view command = comment.substr(open, close - open);
    std::optional<uint32_t>* const field = command.starts_with("[%clk")   ? &clocks.clock_ms
                                           : command.starts_with("[%emt") ? &clocks.elapsed_ms
                                                                          : nullptr;
    const auto ms = field != nullptr ? ParseClock(Trim(command.substr(kNameBytes))) : std::nullopt;
    if (ms) *field = ms;
    clocks.says_more |= !ms || !Trim(comment.substr(0, open)).empty();
    comment.remove_prefix(close + 1);
  }
  clocks.says_more |= !Trim(comment).empty();
  return clocks;
}

std::string ClockText(uint32_t ms) {
  const uint32_t seconds = ms / 1000;
  std::string text = fmt::format("{}:{:02}:{:02}.{:03}", seconds / 3600, seconds / 60 % 60,
                                 seconds % 60, ms % 1000);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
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
