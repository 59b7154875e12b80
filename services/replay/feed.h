// StreamFeed: the events of all matches, in the order of their commits.

#pragma once

#include <memory>

#include "scoresheet/v1/replay_service.pb.h"
#include "services/base/paging.h"
#include "services/matches/repository.h"

namespace scoresheet {

std::unique_ptr<Pager<v1::StreamFeedResponse>> PageFeed(const MatchRepository& repository,
                                                        v1::StreamFeedRequest request);

}  // namespace scoresheet
