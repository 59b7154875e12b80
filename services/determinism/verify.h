#pragma once

#include <memory>

#include "scoresheet/v1/determinism_service.pb.h"
#include "services/base/paging.h"
#include "services/matches/repository.h"

namespace scoresheet {

// Checks the matches that the request chooses, a batch a page, on all cores.
std::unique_ptr<Pager<v1::VerifyResponse>> PageVerification(const MatchRepository& repository,
                                                            v1::VerifyRequest request);

}  // namespace scoresheet
