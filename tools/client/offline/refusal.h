#pragma once

#include "engine/core/status.h"
#include "tools/formats/match_source.h"

namespace scoresheet {

// The service's refusal of a match from a file, with the offending line before its message.
inline absl::Status PlaceRefusal(const MatchSource& source, const ReadMatch& read,
                                 const v1::Error& error) {
  const bool at_event = error.has_event_index() && error.event_index() < read.event_lines.size();
  return Within(
      at_event ? source.Place(read, error.event_index()) : fmt::format("line {}", read.line),
      FromError(error));
}

}  // namespace scoresheet
