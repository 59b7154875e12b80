#include "engine/script/lua/matcher.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "engine/script/lua/meter.h"
#include "engine/script/lua/stack.h"

namespace scoresheet::script {
namespace {

constexpr int kDeepestMatch = 200;
constexpr size_t kMostCaptures = 32;

// Whether `letter` is in the class written as `%name`.
bool InClass(lua_State* lua, char letter, char name) {
  const auto is = [&](bool (*test)(unsigned char)) {
    return test(letter) != absl::ascii_isupper(name);
  };
  switch (absl::ascii_tolower(name)) {
    case 'a':
      return is(absl::ascii_isalpha);
    case 'c':
      return is(absl::ascii_iscntrl);
    case 'd':
      return is(absl::ascii_isdigit);
    case 'g':
      return is(absl::ascii_isgraph);
    case 'l':
      return is(absl::ascii_islower);
    case 'p':
      return is(absl::ascii_ispunct);
    case 's':
      return is(absl::ascii_isspace);
    case 'u':
      return is(absl::ascii_isupper);
    case 'w':
      return is(absl::ascii_isalnum);
    case 'x':
      return is(absl::ascii_isxdigit);
    case 'z':  // The manual has dropped it, but Lua still has it.
      return InSandbox1(lua) ? letter == name : is([](unsigned char byte) { return byte == 0; });
    default:
      return letter == name;
  }
}

}  // namespace

Matcher::End Matcher::MatchAt(size_t start) {
  captures_.clear();
  const End end = Match(start, 0);
  if (end) whole_ = text_.substr(start, *end - start);
  return end;
}

void Matcher::PushCapture(size_t index) const {
  if (index == 0 && captures_.empty()) return PushText(lua_, whole_);
  if (index >= captures_.size()) Fail(lua_, "invalid capture index %{}", index + 1);
  const auto& [start, end, is_position] = captures_[index];
  if (!end) Fail(lua_, "unfinished capture");
  if (is_position) return lua_pushinteger(lua_, static_cast<lua_Integer>(start) + 1);
  PushText(lua_, text_.substr(start, *end - start));
}

int Matcher::PushCaptures() const {
  const int count = std::max(static_cast<int>(captures_.size()), 1);
  luaL_checkstack(lua_, count, "too many captures");
  for (int i = 0; i < count; ++i) PushCapture(i);
  return count;
}

Matcher::End Matcher::Match(size_t at, size_t item) {
  Charge(lua_, 1);
  if (++depth_ > kDeepestMatch) Fail(lua_, "pattern too complex");
  const End end = MatchItems(at, item);
  --depth_;
  return end;
}

Matcher::End Matcher::MatchItems(size_t at, size_t item) {
  while (item < pattern_.size()) {
    const char first = pattern_[item];
    const char second = PatternAt(item + 1);
    if (first == '(') return Open(at, item + 1);
    if (first == ')') return Close(at, item + 1);
    if (first == '$' && item + 1 == pattern_.size()) return at == text_.size() ? End(at) : End();
    if (first == '%' && (second == 'b' || second == 'f' || absl::ascii_isdigit(second))) {
      const End end = Special(at, item);
      if (!end) return end;
      at = *end;
      continue;
    }

    const size_t item_end = ClassEnd(item);
    const char suffix = PatternAt(item_end);
    if (suffix == '*') return Longest(at, item, item_end);
    if (suffix == '-') return Shortest(at, item, item_end);
    const bool accepted = Accepts(at, item, item_end);
    if (suffix == '?') {
      if (const End end = accepted ? Match(at + 1, item_end + 1) : End()) return end;
      item = item_end + 1;
      continue;
    }
    if (!accepted) return std::nullopt;
    if (suffix == '+') return Longest(at + 1, item, item_end);
    ++at;
    item = item_end;
  }
  return at;
}

Matcher::End Matcher::Open(size_t at, size_t item) {
  if (captures_.size() == kMostCaptures) Fail(lua_, "too many captures");
  const bool is_position = PatternAt(item) == ')';
  captures_.push_back({at, is_position ? End(at) : End(), is_position});
  const End end = Match(at, is_position ? item + 1 : item);
  if (!end) captures_.pop_back();
  return end;
}

Matcher::End Matcher::Close(size_t at, size_t item) {
  for (size_t open = captures_.size(); open-- > 0;) {
    if (captures_[open].end) continue;
    captures_[open].end = at;
    const End end = Match(at, item);
    if (!end) captures_[open].end.reset();
    return end;
  }
  Fail(lua_, "invalid pattern capture");
}

Matcher::End Matcher::Longest(size_t at, size_t item, size_t item_end) {
  size_t last = at;
  while (Accepts(last, item, item_end)) ++last;
  for (;; --last) {
    if (const End end = Match(last, item_end + 1); end || last == at) return end;
  }
}

Matcher::End Matcher::Shortest(size_t at, size_t item, size_t item_end) {
  for (;; ++at) {
    if (const End end = Match(at, item_end + 1); end || !Accepts(at, item, item_end)) return end;
  }
}

// Matches %bxy, %f[set] or %1, and moves `item` past it.
Matcher::End Matcher::Special(size_t at, size_t& item) const {
  const char kind = pattern_[item + 1];
  item += 2;
  if (kind == 'b') {
    item += 2;
    if (item > pattern_.size()) Fail(lua_, "malformed pattern (missing arguments to '%b')");
    return Balanced(at, pattern_[item - 2], pattern_[item - 1]);
  }
  if (kind != 'f') return Repeated(at, kind - '0');

  if (PatternAt(item) != '[') Fail(lua_, "missing '[' after '%f' in pattern");
  const size_t set = std::exchange(item, ClassEnd(item));
  const char before = at > 0 ? text_[at - 1] : '\0';
  const char after = at < text_.size() ? text_[at] : '\0';
  return !InSet(before, set, item) && InSet(after, set, item) ? End(at) : End();
}

Matcher::End Matcher::Balanced(size_t at, char opener, char closer) const {
  if (at >= text_.size() || text_[at] != opener) return std::nullopt;
  for (int open = 1; ++at < text_.size();) {
    Charge(lua_, 1);
    open += text_[at] == closer ? -1 : text_[at] == opener ? 1 : 0;
    if (open == 0) return at + 1;
  }
  return std::nullopt;
}

Matcher::End Matcher::Repeated(size_t at, size_t capture) const {
  if (capture == 0 || capture > captures_.size() || !captures_[capture - 1].end) {
    Fail(lua_, "invalid capture index %{} in pattern", capture);
  }
  const auto& [start, end, is_position] = captures_[capture - 1];
  const std::string_view again = text_.substr(start, *end - start);
  ChargeBytes(lua_, again.size());
  return !is_position && text_.substr(at).starts_with(again) ? End(at + again.size()) : End();
}

size_t Matcher::ClassEnd(size_t item) const {
  if (pattern_[item] == '%') {
    if (item + 1 == pattern_.size()) Fail(lua_, "malformed pattern (ends with '%')");
    return item + 2;
  }
  if (pattern_[item] != '[') return item + 1;
  size_t end = PatternAt(item + 1) == '^' ? item + 2 : item + 1;
  do {  // The first member may be ']'.
    Charge(lua_, 1);
    if (end >= pattern_.size()) Fail(lua_, "malformed pattern (missing ']')");
    end += pattern_[end] == '%' ? 2 : 1;
  } while (PatternAt(end) != ']');
  return end + 1;
}

bool Matcher::Accepts(size_t at, size_t item, size_t item_end) const {
  ChargeBytes(lua_, item_end - item);
  if (at >= text_.size()) return false;
  switch (pattern_[item]) {
    case '.':
      return true;
    case '%':
      return InClass(lua_, text_[at], pattern_[item + 1]);
    case '[':
      return InSet(text_[at], item, item_end);
    default:
      return text_[at] == pattern_[item];
  }
}

bool Matcher::InSet(char letter, size_t item, size_t item_end) const {
  const auto byte = [](char value) { return static_cast<unsigned char>(value); };
  const bool negated = pattern_[item + 1] == '^';
  const size_t closer = item_end - 1;
  bool found = false;
  for (size_t i = item + (negated ? 2 : 1); i < closer && !found; ++i) {
    if (pattern_[i] == '%') {
      found = InClass(lua_, letter, pattern_[++i]);
    } else if (pattern_[i + 1] == '-' && i + 2 < closer) {
      found = byte(pattern_[i]) <= byte(letter) && byte(letter) <= byte(pattern_[i + 2]);
      i += 2;
    } else {
      found = letter == pattern_[i];
    }
  }
  return found != negated;
}

}  // namespace scoresheet::script
