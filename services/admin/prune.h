// Removes whole finished matches. One transaction takes a match and its players away and leaves its
// tombstone; the rest of its rows, which have no bound, are swept up afterwards.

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
