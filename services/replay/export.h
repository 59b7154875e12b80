// Many whole matches in one stream, so that a small one costs no round trip of its own.

#pragma once

#include <memory>

#include "scoresheet/v1/replay_service.pb.h"
#include "services/base/paging.h"
#include "services/matches/repository.h"

namespace scoresheet {

std::unique_ptr<Pager<v1::ExportMatchesResponse>> PageExport(const MatchRepository& repository,
                                                             v1::ExportMatchesRequest request);

}  // namespace scoresheet
