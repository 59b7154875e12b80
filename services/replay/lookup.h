// Reads that answer at once. They go to the store, never to the recorder's cache, so they see only
// what is durable, and all of it.

#pragma once

#include "absl/status/statusor.h"
#include "scoresheet/v1/replay_service.pb.h"
#include "services/matches/present.h"
#include "services/matches/repository.h"

namespace scoresheet {

absl::StatusOr<v1::ListMatchesResponse> ListMatches(const MatchRepository& repository,
                                                    const v1::ListMatchesRequest& request);
absl::StatusOr<v1::GetMatchResponse> GetMatch(const MatchRepository& repository,
                                              const v1::GetMatchRequest& request);
absl::StatusOr<v1::GetStateResponse> GetState(const MatchRepository& repository,
                                              const v1::GetStateRequest& request);

// A match's header and progress, with its setup and profile.
absl::StatusOr<v1::Match> FullMatch(const MatchRepository& repository, const MatchRecord& match,
                                    const v1::Viewer& viewer, v1::PayloadForm form);

}  // namespace scoresheet
