#include "engine/script/spelling.h"

#include <iterator>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace scoresheet::script {
namespace {

// Whether so many insertions, deletions, substitutions and transpositions can make `a` into `b`.
bool WithinEdits(std::string_view a, std::string_view b, int edits) {
  while (!a.empty() && !b.empty() && a.front() == b.front()) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  if (a.empty() || b.empty()) return std::ssize(a) + std::ssize(b) <= edits;
  if (edits == 0) return false;
  const auto skipping = [&](size_t of_a, size_t of_b) {
    return WithinEdits(a.substr(of_a), b.substr(of_b), edits - 1);
  };
  const bool transposed = a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0];
  return skipping(1, 0) || skipping(0, 1) || skipping(1, 1) || (transposed && skipping(2, 2));
}

bool Resembles(std::string_view name, std::string_view known) {
  const auto letters = [](std::string_view word) {
    return absl::AsciiStrToLower(absl::StrReplaceAll(std::string(word), {{"_", ""}}));
  };
  constexpr size_t kLongName = 8;
  return WithinEdits(letters(name), letters(known), known.size() < kLongName ? 1 : 2);
}

size_t CountWord(std::string_view source, std::string_view word) {
  const auto in_word = [&](size_t at) {
    return at < source.size() && (absl::ascii_isalnum(source[at]) || source[at] == '_');
  };
  size_t count = 0;
  for (size_t at = source.find(word); at < source.size(); at = source.find(word, at + 1)) {
    if (!in_word(at - 1) && !in_word(at + word.size())) ++count;
  }
  return count;
}

}  // namespace

bool IsMisspelling(std::string_view name, std::string_view known, std::string_view source) {
  return Resembles(name, known) && CountWord(source, name) == 1;
}

std::string InJavaScriptWords(std::string_view text) {
  return absl::StrReplaceAll(std::string(text), {{"clear_timer", "clearTimer"},
                                                 {"legal_actions", "legalActions"},
                                                 {"on_leave", "onLeave"},
                                                 {"on_timer", "onTimer"},
                                                 {"public_setup", "publicSetup"},
                                                 {"set_timer", "setTimer"},
                                                 {"view_action", "viewAction"},
                                                 {"visible_to", "visibleTo"},
                                                 {"a table", "an object"},
                                                 {"return nil", "return null"}});
}

}  // namespace scoresheet::script
