#include "tools/formats/pgn_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "engine/games/chess/notation.h"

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

// Unlike LooksLikeMove, it takes the N of "Nf3N" for no promotion.
bool IsWholeMove(std::string_view word) {
  if (!LooksLikeMove(word)) return false;
  const std::optional<chess::WrittenMove> move = chess::ParseMove(word);
  if (!move) return false;
  return move->promotion == chess::kNoKind ||
         ((move->kind == chess::kPawn || move->kind == chess::kNoKind) &&
          (chess::RankOf(move->to) == 0 || chess::RankOf(move->to) == 7));
}

// The size of the sign that `text` starts with, or 0. Programs draw theirs from all over Unicode's
// blocks of arrows, operators and shapes, where only the chess pieces mean something else.
size_t SignSize(std::string_view text) {
  if (text.empty()) return 0;
  if (std::string_view("+-=/&~<>^|@#,").find(text[0]) != std::string_view::npos) return 1;
  for (const std::string_view sign : {"±", "×", "ǁ", "–", "—", "‼", "⁇", "⁈", "⁉"}) {
    if (text.starts_with(sign)) return sign.size();
  }
  const std::string_view first = text.substr(0, 3);  // UTF-8 sorts as its code points do.
  const bool is_piece = first >= "♔" && first <= "♟";
  return first.size() == 3 && first >= "\u2190" && first <= "\u2BFF" && !is_piece ? 3 : 0;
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
  if (IsPartOfMove(word)) return true;
  // Scid's words, and the letters for a novelty, a diagram, a choice of moves and an editor's note.
  if (IsAmong(word, {"forced", "worst", "quiet", "zz", "N", "D", "R", "RR"})) return true;
  if (word.empty() || word == "-/-") return false;
  while (const size_t size = SignSize(word)) word.remove_prefix(size);
  return word.empty();
}

size_t MoveSize(std::string_view word) {
  constexpr size_t kLongest = 24;
  // Nearly always.
  if (LooksLikeMove(word) && word.find_first_of("/-=ND", 1) == std::string_view::npos) {
    return word.size();
  }
  std::string scratch;
  for (size_t size = std::min(word.size(), kLongest); size >= 2; --size) {
    const std::string_view rest = word.substr(size);
    if (IsNullMove(rest)) continue;  // "e5+--" is no check.
    const bool splits =
        rest.empty() || IsAnnotation(rest) || !StandardResult(PlainWord(rest, scratch)).empty();
    if (splits && IsWholeMove(PlainWord(word.substr(0, size), scratch))) return size;
  }
  return 0;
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
  std::string plain = absl::AsciiStrToUpper(std::string(word));
  std::erase(plain, ' ');
  if (IsAmong(plain, {"+/-", "+:-", "+-", "+--", "1F-0F", "1-0F", "1-0FF"})) return "1-0";
  if (IsAmong(plain, {"-/+", "-:+", "-+", "--+", "0F-1F", "0-1F", "0-1FF"})) return "0-1";
  return IsAmong(plain, {"0-0", "0:0", "-/-", "-:-", "---", "0F-0F"}) ? kDoubleForfeit : "";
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
