// Removes whole finished matches. One transaction deletes a match and its players and writes its
// tombstone. Its other rows, which are unbounded, are deleted afterwards: see sweep.h.

#pragma once

#include <memory>

#include "scoresheet/v1/admin_service.pb.h"
#include "services/base/paging.h"
#include "services/signing/signer.h"
#include "services/telemetry/summaries/summariser.h"

namespace scoresheet {

struct PruneDependencies {
  Signer& signer;
  Summariser& summariser;  // It also has the repository and the clock.
};

std::unique_ptr<Pager<v1::PruneResponse>> PagePrune(const PruneDependencies& dependencies,
                                                    v1::PruneRequest request);

}  // namespace scoresheet
