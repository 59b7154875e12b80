#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "scoresheet/v1/event.pb.h"
#include "services/matches/playback.h"

namespace scoresheet {

// Plays a match, and keeps only the effects that one viewer may see. So nothing
// derived from them, not even an absence, can leak a secret.
class ViewerPlayback {
 public:
  static absl::StatusOr<ViewerPlayback> Start(const MatchRepository& repository,
                                              const MatchRecord& match, Viewer viewer);

  // Right after that turn, whose effects it does not have.
  static absl::StatusOr<ViewerPlayback> AtTurn(const MatchRepository& repository,
                                               const MatchRecord& match, Viewer viewer,
                                               uint32_t turn);

  bool at_end() const { return playback_.events() == events_; }
  absl::StatusOr<const Event*> Peek() { return playback_.Peek(events_); }
  absl::Status Step();

  Viewer viewer() const { return viewer_; }
  const Fold& fold() const { return playback_.fold(); }

  // Those of the last step, or of the start.
  const std::vector<Effect>& effects() const { return effects_; }
  std::optional<Seat> actor() const { return actor_; }  // A timer has none.

  // As PresentEffect, with a sentence even where the ruleset has none of its own.
  v1::Effect Describe(const Effect& effect) const;

 private:
  ViewerPlayback(Playback playback, std::vector<Effect> effects, uint32_t events, Viewer viewer);
  void DropHiddenEffects();

  Playback playback_;
  std::vector<Effect> effects_;
  std::optional<Seat> actor_ = 0;
  uint32_t events_;
  Viewer viewer_;
};

}  // namespace scoresheet
