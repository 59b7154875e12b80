// Decides how much of a match the viewer that a request names may see.

#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "engine/core/limits.h"
#include "engine/core/viewer.h"
#include "services/matches/repository.h"

namespace scoresheet {

const v1::Viewer& AuditorViewer();
const v1::Viewer& SpectatorViewer();

// The viewer during play. A request that names none is an auditor's.
absl::StatusOr<Viewer> ReadViewer(const v1::Viewer& viewer, uint32_t seats = limits::kSeats);

// Whether the viewer may see the game's secrets in this match.
bool SeesSecrets(const v1::Viewer& viewer, const MatchRecord& match);

// The seed of an open match foretells every roll, so it goes only to an auditor who says so.
bool SeesSeed(const v1::Viewer& viewer, const MatchRecord& match);

// A fork of an open match shows rolls that its parent has yet to make, and a run of an open
// challenge shows how to play it. So a spectator does not come upon either: it takes a token that
// names it.
bool IsUnlisted(const v1::Viewer& viewer, const MatchRecord& match);

// A seat or a spectator sees only public labels, even in a match that is revealed.
inline bool SeesPrivateLabels(const v1::Viewer& viewer) {
  return !viewer.has_seat() && !viewer.has_spectator();
}

// The viewer for a read of one match. A backend may forward the reply to a player, so a request
// that names no viewer is refused if the match is open and hides anything.
absl::StatusOr<Viewer> ViewerOf(const MatchRepository& repository, const v1::Viewer& viewer,
                                const MatchRecord& match);

}  // namespace scoresheet
