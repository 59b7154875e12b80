// One match's events, a page at a time.

#pragma once

#include <memory>

#include "scoresheet/v1/replay_service.pb.h"
#include "services/base/paging.h"
#include "services/matches/repository.h"

namespace scoresheet {

std::unique_ptr<Pager<v1::StreamMatchResponse>> PageMatch(const MatchRepository& repository,
                                                          v1::StreamMatchRequest request);

// A single page. If the request asks to wait, it is withheld until there is an event.
std::unique_ptr<Pager<v1::ListEventsResponse>> PageEvents(const MatchRepository& repository,
                                                          v1::ListEventsRequest request);

}  // namespace scoresheet
