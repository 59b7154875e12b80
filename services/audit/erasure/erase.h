#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "scoresheet/v1/audit_service.pb.h"
#include "services/matches/people/erasure.h"
#include "services/matches/people/erasure_log.h"
#include "services/store/store.h"

namespace scoresheet {

// Erases a player from every match, from the index, from the tables that `erasers` own, and
// then from the store's files. It reads the identities of all matches, and blocks until it is done.
//
// Each step is atomic and idempotent, so after a crash the same call finishes the job.
absl::StatusOr<v1::ErasePlayerResponse> ErasePlayer(Store& store, std::span<const Eraser> erasers,
                                                    ErasureLog& log,
                                                    const v1::ErasePlayerRequest& request);

}  // namespace scoresheet
