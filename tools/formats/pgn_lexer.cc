#include "tools/formats/pgn_lexer.h"

#include <algorithm>
#include <array>
#include <optional>

#include "absl/strings/ascii.h"
#include "engine/core/status.h"
#include "tools/formats/pgn_words.h"

namespace scoresheet::formats {
namespace {

constexpr auto kEndsWord = [] {
  std::array<bool, 256> ends{};
  for (const char c : std::string_view(" \t\v\f\x1A{}()[];$*!?"))
    ends[static_cast<uint8_t>(c)] = true;
  return ends;
}();

// The size of the space that `text` starts with, or 0. DOS ends a file with Ctrl-Z, web pages give
// no-break spaces, and joined files have byte order marks.
size_t SpaceSize(std::string_view text) {
  if (text.empty()) return 0;
  if (absl::ascii_isspace(text[0]) || text[0] == '\x1A') return 1;
  if (text.starts_with("\u00A0")) return 2;
  return text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
}

std::string_view SkipSpace(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  if (text.empty() || absl::ascii_isgraph(text[0])) return text;  // Nearly always.
  while (const size_t size = SpaceSize(text)) text.remove_prefix(size);
  return text;
}

size_t SpanOf(std::string_view text, std::string_view characters, size_t from = 0) {
  return std::min(text.size(), text.find_first_not_of(characters, from));
}

size_t WordSize(std::string_view text) {
  size_t size = 1;
  for (; size < text.size(); ++size) {
    const auto c = static_cast<uint8_t>(text[size]);
    if (kEndsWord[c] || (c >= 0x80 && SpaceSize(text.substr(size)) != 0)) break;
  }
  return size;
}

struct TagPair {
  std::string_view name;
  std::string_view rest;  // What follows it on the line.
};

// Reads `[Name "value"]`. Many programs escape nothing, so a quote ends the value only before the
// bracket, and a backslash may be the value's last character.
std::optional<TagPair> ParseTag(std::string_view text, std::string& value) {
  if (!text.starts_with('[')) return std::nullopt;
  text = SkipSpace(text.substr(1));
  std::string_view name = text.substr(0, text.find_first_of(" \t\"[]"));
  name = name.substr(0, name.find("\u00A0"));
  text = SkipSpace(text.substr(name.size()));
  if (name.empty() || name[0] == '%' || !text.starts_with('"')) return std::nullopt;

  value.clear();
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '"') {
      const std::string_view after = SkipSpace(text.substr(i + 1));
      if (after.starts_with(']')) return TagPair{name, after.substr(1)};
    } else if (text[i] == '\\') {
      const std::string_view after = text.substr(i + 1);
      const bool last = after.starts_with("\"]") && SkipSpace(after.substr(2)).empty();
      if (!last && (after.starts_with('"') || after.starts_with('\\'))) ++i;
    }
    value += text[i];
  }
  return std::nullopt;
}

// Whether a move stands right before a brace inside `comment`, as it would before a comment of
// its own. Then the first was left open, and has swallowed moves.
bool SwallowsMoves(std::string_view comment) {
  const size_t brace = comment.find('{');
  if (brace == std::string_view::npos) return false;
  std::string_view before = comment.substr(0, brace);
  std::string_view word;
  do {
    before = before.substr(0, before.find_last_not_of(" \t!?") + 1);
    word = before.substr(before.find_last_of(" \t.") + 1);
    before.remove_suffix(word.size());
  } while (word.starts_with('$'));
  return LooksLikeMove(word);
}

}  // namespace

void PgnLexer::Advance() {
  if (!FindToken()) return;
  switch (rest_[0]) {
    case '{':
      return ReadComment();
    case ';':
      rest_.remove_prefix(1);
      return Take(PgnToken::kComment, rest_.size());
    case '[':
      return ReadTag();
    case '(':
      return Take(PgnToken::kOpen, 1);
    case ')':
      return Take(PgnToken::kClose, 1);
    case '*':
      return Take(PgnToken::kResult, 1);
    case '$':
      return Take(PgnToken::kAnnotation, SpanOf(rest_, "0123456789", 1));
    case '!':
    case '?':
      return Take(PgnToken::kAnnotation, SpanOf(rest_, "!?"));
    default:
      return ReadWord();
  }
}

void PgnLexer::SkipLine() {
  rest_.remove_prefix(std::min(rest_.size(), rest_.find("[Event ")));
  Advance();
}

bool PgnLexer::MoveFollows() const {
  const std::string_view text = rest_.substr(SpanOf(rest_, " \t."));
  if (text.empty()) return false;
  const std::string_view word = text.substr(0, WordSize(text));
  return LooksLikeMove(word) || MoveSize(word) != 0;
}

bool PgnLexer::LineHoldsGame() const {
  const std::string_view text = rest_.substr(0, rest_.find_last_not_of(" \t") + 1);
  return text.find("1.") < text.find("[Event ") &&
         !StandardResult(text.substr(text.find_last_of(" \t") + 1)).empty();
}

// Skips what is no token. False if that has settled the token already.
bool PgnLexer::FindToken() {
  token_ = {};
  while (true) {
    rest_ = SkipSpace(rest_);
    // Dots stand apart in "12. ... Nf6".
    if (rest_.starts_with('.') || rest_.starts_with("…")) {
      rest_.remove_prefix(rest_[0] == '.' ? 1 : std::string_view("…").size());
      continue;
    }
    if (!rest_.empty()) break;
    if (!input_.NextLine()) return false;
    if (input_.too_long()) break;
    token_.after_blank_line |= SkipSpace(input_.line()).empty();
    if (!input_.line().starts_with('%')) rest_ = input_.line();  // The standard's escape.
  }
  token_.line = input_.line_number();
  token_.offset = input_.line_offset() + input_.line().size() - rest_.size();
  if (rest_.empty()) Fault(std::string(kGameTooLong));
  return !rest_.empty();
}

void PgnLexer::Take(PgnToken::Kind kind, size_t bytes) {
  token_.kind = kind;
  token_.text = rest_.substr(0, bytes);
  rest_.remove_prefix(bytes);
}

void PgnLexer::Fault(std::string cause) {
  scratch_ = std::move(cause);
  token_.kind = PgnToken::kFault;
  token_.text = scratch_;
}

void PgnLexer::ReadComment() {
  constexpr char kUnclosed[] = "the comment that starts here is never closed";
  rest_.remove_prefix(1);
  scratch_.clear();
  bool closes_ahead = false;
  size_t close = 0;
  while ((close = rest_.find('}')) == std::string_view::npos) {
    scratch_.append(rest_).push_back(' ');
    rest_ = {};
    if (!input_.NextLine()) return Fault(kUnclosed);
    if (input_.too_long() || scratch_.size() > limits::kPgnGameBytes) {
      return Fault(std::string(kGameTooLong));
    }
    rest_ = input_.line();
    // A tag is either quoted in the comment, or starts the next game, which must not be lost.
    if (std::string value; !closes_ahead && ParseTag(SkipSpace(rest_), value)) {
      closes_ahead = CommentClosesAhead();
      if (!closes_ahead) return Fault(kUnclosed);
    }
  }
  scratch_.append(rest_.substr(0, close));
  rest_.remove_prefix(close + 1);
  if (SwallowsMoves(scratch_)) return Fault(kUnclosed);
  token_.kind = PgnToken::kComment;
  token_.text = scratch_;
}

// Whether the next brace closes a comment, rather than opens another.
bool PgnLexer::CommentClosesAhead() {
  std::string_view text = rest_;
  for (size_t bytes = 256; bytes <= 2 * limits::kPgnGameBytes; bytes *= 2) {
    if (const size_t brace = text.find_first_of("{}"); brace != std::string_view::npos) {
      return text[brace] == '}';
    }
    text = input_.Peek(bytes);
  }
  return false;
}

void PgnLexer::ReadTag() {
  if (const std::optional<TagPair> tag = ParseTag(rest_, scratch_)) {
    token_.kind = PgnToken::kTag;
    token_.text = tag->name;
    token_.value = scratch_;
    rest_ = tag->rest;
    return;
  }
  const bool named = rest_.size() > 1 && absl::ascii_isalpha(rest_[1]);
  // The rest of the line goes with it, so that a line of brackets is not searched over and over.
  Take(named ? PgnToken::kBadTag : PgnToken::kJunk, rest_.size());
}

void PgnLexer::ReadWord() {
  size_t size = WordSize(rest_);
  if (absl::ascii_isdigit(rest_[0])) {
    const size_t digits = std::ranges::find_if_not(rest_, absl::ascii_isdigit) - rest_.begin();
    const std::string_view after = rest_.substr(digits, size - digits);
    if (rest_[0] != '0' && (after.empty() || after.starts_with('.') || after.starts_with("…"))) {
      return Take(PgnToken::kNumber, digits + (after.starts_with('.') ? 1 : 0));
    }
  }
  // In "e8(Q)" the brackets hold no variation.
  if (const std::string_view next = rest_.substr(size, 3);
      next.size() == 3 && next[0] == '(' && next[2] == ')' && absl::ascii_isupper(next[1]) &&
      (rest_[size - 1] == '1' || rest_[size - 1] == '8')) {
    scratch_ = fmt::format("{}={}", rest_.substr(0, size), next[1]);
    Take(PgnToken::kMove, SpanOf(rest_, "+#", size + next.size()));
    token_.text = scratch_;
    return;
  }

  const size_t move_size = MoveSize(rest_.substr(0, size));
  Take(PgnToken::kJunk, move_size != 0 ? move_size : size);
  const std::string_view written = token_.text;
  token_.text = PlainWord(written, scratch_);
  if (move_size != 0 || LooksLikeMove(token_.text)) {
    token_.kind = PgnToken::kMove;
  } else if (const std::string_view result = StandardResult(token_.text); !result.empty()) {
    token_.kind = PgnToken::kResult;
    token_.text = result;
  } else if (IsNullMove(token_.text)) {
    token_.kind = PgnToken::kNullMove;
  } else if (IsAnnotation(written) || IsAnnotation(token_.text)) {
    token_.kind = PgnToken::kAnnotation;
  }
}

}  // namespace scoresheet::formats
