#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "services/audit/explain/viewer_playback.h"
#include "services/telemetry/retractions.h"

namespace scoresheet {

// What one viewer has seen of a match that its state does not tell. Only effects do, and a write
// makes none. So the first explanation gathers it from the start, and leaves it beside each
// snapshot on its way, for later ones to start from.
struct History {
  struct Count {
    uint32_t turn = 0;
    int64_t stacks = 0;

    static void Fields(auto& self, auto& visit) { visit(self.turn, self.stacks); }
  };

  // The last that is stored, up to `turn`. That of turn 0 is empty.
  static absl::StatusOr<History> Load(const MatchRepository& repository, const MatchRecord& match,
                                      Viewer viewer, uint32_t turn);
  absl::Status Save(const MatchRepository& repository, const MatchRecord& match, Viewer viewer,
                    uint32_t events) const;

  // Takes in the playback's last step.
  void Record(const ViewerPlayback& playback);

  uint32_t turn = 0;
  std::optional<uint32_t> swapped_at_turn;
  Retractions retractions;

  // How many of a source a seat has held, by the `gained` and `lost` effects. Only rules with undo
  // need more than the last count.
  std::map<std::pair<std::string, Seat>, std::vector<Count>> stacks;
};

// A playback right after that turn, and all that its viewer has seen by then.
absl::StatusOr<std::pair<ViewerPlayback, History>> PlayTo(const MatchRepository& repository,
                                                          const MatchRecord& match, Viewer viewer,
                                                          uint32_t turn);

// As of the match's last turn. It folds nothing if the rules have no undo.
absl::StatusOr<UndoneTurns> FindUndoneTurns(const MatchRepository& repository,
                                            const MatchRecord& match, Viewer viewer);

}  // namespace scoresheet
