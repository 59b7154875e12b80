// A match in plain sentences, for whoever must answer "why did I die?". It knows no game by name:
// the words come from the ruleset, and the structure from the kinds of effect that all games share.

#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "scoresheet/v1/audit_service.pb.h"
#include "services/base/paging.h"
#include "services/matches/repository.h"

namespace scoresheet {

absl::StatusOr<v1::ExplainTurnResponse> ExplainTurn(const MatchRepository& repository,
                                                    const v1::ExplainTurnRequest& request);

std::unique_ptr<Pager<v1::ExplainMatchResponse>> PageOutline(const MatchRepository& repository,
                                                             v1::ExplainMatchRequest request);

absl::StatusOr<v1::DiffStateResponse> DiffState(const MatchRepository& repository,
                                                const v1::DiffStateRequest& request);

}  // namespace scoresheet
