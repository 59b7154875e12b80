#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "services/audit/explain/viewer_playback.h"

namespace scoresheet {

// What one viewer has seen of a match that its state does not tell. Only effects do, and a write
// makes none. So the first explanation gathers it from the start, and leaves it beside each
// snapshot on its way, for later ones to start from.
struct History {
  // The last that is stored, up to `turn`. That of turn 0 is empty.
  static absl::StatusOr<History> Load(const MatchRepository& repository, const MatchRecord& match,
                                      Viewer viewer, uint32_t turn);
  absl::Status Save(const MatchRepository& repository, const MatchRecord& match, Viewer viewer,
                    uint32_t events) const;

  // Takes in the playback's last step.
  void Record(const ViewerPlayback& playback);

  uint32_t turn = 0;
  std::optional<uint32_t> swapped_at_turn;
  std::map<std::pair<std::string, Seat>, int64_t> stacks;  // By the `gained` and `lost` effects.
};

}  // namespace scoresheet
