#include "tools/formats/match_source.h"

#include "engine/core/status.h"
#include "tools/formats/readers.h"

namespace scoresheet {
namespace {

std::string_view SkipBlank(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\n\xEF\xBB\xBF")));
  return text;
}

// PGN may start with a brace too, but not with `{"name":`.
bool StartsJsonObject(std::string_view text) {
  if (!text.starts_with('{')) return false;
  text = SkipBlank(text.substr(1));
  if (!text.starts_with('"')) return false;
  const size_t close = text.find('"', 1);
  return close != std::string_view::npos && SkipBlank(text.substr(close + 1)).starts_with(':');
}

// The first line that belongs to either format decides, so that a bad first line is refused by the
// right reader.
absl::StatusOr<bool> IsMatchFile(std::string_view head) {
  for (head = SkipBlank(head); !head.empty();) {
    const std::string_view line = head.substr(0, head.find('\n'));
    if (StartsJsonObject(line)) return true;
    if (StartsJsonObject(head) ||
        (head.starts_with('[') && StartsJsonObject(SkipBlank(head.substr(1))))) {
      return Invalid(
          "it is JSON, but a match file has one whole object on each line, and no list around "
          "them");
    }
    if (line.starts_with('[') || line.starts_with("1.")) return false;
    head = SkipBlank(head.substr(line.size()));
  }
  return false;
}

}  // namespace

absl::StatusOr<std::unique_ptr<MatchSource>> OpenMatchSource(const std::string& path,
                                                             const std::string& encoding) {
  ASSIGN_OR_RETURN(auto input, formats::TextInput::Open(path, encoding));
  return formats::NewReader(std::move(input));
}

absl::StatusOr<std::unique_ptr<MatchSource>> formats::NewReader(std::unique_ptr<TextInput> input) {
  constexpr size_t kHeadBytes = 64 * limits::kKiB;
  ASSIGN_OR_RETURN(const bool is_match_file, IsMatchFile(input->Peek(kHeadBytes)));
  return is_match_file ? formats::NewMatchFileReader(std::move(input))
                       : formats::NewPgnReader(std::move(input));
}

}  // namespace scoresheet
