#pragma once

#include <lua.hpp>
#include <optional>
#include <string_view>
#include <vector>

namespace scoresheet::script {

// Lua's string patterns (section 6.4.1 of its manual), with every step charged to the budget. The
// stock matcher can backtrack for hours inside one call.
class Matcher {
 public:
  Matcher(lua_State* lua, std::string_view text, std::string_view pattern)
      : lua_(lua), text_(text), pattern_(pattern) {}

  // Where a match that begins at `start` ends.
  std::optional<size_t> MatchAt(size_t start);

  // These read the last match. If the pattern has no captures, the whole match is the first.
  bool has_captures() const { return !captures_.empty(); }
  void PushCapture(size_t index) const;
  int PushCaptures() const;

 private:
  using End = std::optional<size_t>;

  struct Capture {
    size_t start = 0;
    End end;  // Empty while it is open.
    bool is_position = false;
  };

  // In all of these, `at` is a place in the text and `item` a place in the pattern.
  End Match(size_t at, size_t item);
  End MatchItems(size_t at, size_t item);
  End Open(size_t at, size_t item);
  End Close(size_t at, size_t item);
  End Longest(size_t at, size_t item, size_t item_end);
  End Shortest(size_t at, size_t item, size_t item_end);
  End Special(size_t at, size_t& item) const;
  End Balanced(size_t at, char opener, char closer) const;
  End Repeated(size_t at, size_t capture) const;

  char PatternAt(size_t item) const { return item < pattern_.size() ? pattern_[item] : '\0'; }
  size_t ClassEnd(size_t item) const;
  bool Accepts(size_t at, size_t item, size_t item_end) const;
  bool InSet(char letter, size_t item, size_t item_end) const;

  lua_State* lua_;
  std::string_view text_;
  std::string_view pattern_;
  std::string_view whole_;
  std::vector<Capture> captures_;
  int depth_ = 0;
};

}  // namespace scoresheet::script
