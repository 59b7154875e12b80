// One player's matches, with what went wrong in each. It is read from the records that the other
// calls list, and nothing is stored for it.

#pragma once

#include <memory>

#include "scoresheet/v1/audit_service.pb.h"
#include "services/base/caller.h"
#include "services/base/paging.h"
#include "services/log/attempts.h"
#include "services/matches/repository.h"

namespace scoresheet {

struct PlayerRecordDependencies {
  const MatchRepository& repository;
  Attempts& attempts;
};

// It has only the games that the caller's token covers.
std::unique_ptr<Pager<v1::StreamPlayerRecordResponse>> PagePlayerRecord(
    const PlayerRecordDependencies& dependencies, const Caller& caller,
    const v1::StreamPlayerRecordRequest& request);

}  // namespace scoresheet
