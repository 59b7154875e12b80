// The reader of each format.

#pragma once

#include <algorithm>
#include <memory>
#include <string_view>

#include "tools/formats/match_source.h"
#include "tools/formats/text_input.h"

namespace scoresheet::formats {

// The reader that the input's content calls for.
absl::StatusOr<std::unique_ptr<MatchSource>> NewReader(std::unique_ptr<TextInput> input);

std::unique_ptr<MatchSource> NewPgnReader(std::unique_ptr<TextInput> input);
std::unique_ptr<MatchSource> NewMatchFileReader(std::unique_ptr<TextInput> input);

// Adds a note that the match does not have yet.
inline void Note(ReadMatch& match, std::string_view note) {
  if (std::find(match.notes.begin(), match.notes.end(), note) == match.notes.end()) {
    match.notes.emplace_back(note);
  }
}

}  // namespace scoresheet::formats
