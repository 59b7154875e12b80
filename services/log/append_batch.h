#pragma once

#include <memory>

#include "scoresheet/v1/log_service.pb.h"
#include "services/base/stream.h"
#include "services/log/attempts.h"
#include "services/matches/write/recorder.h"

namespace scoresheet {

// Submits each append of the request, in order, and replies once the last is on disk or refused.
void RecordAppends(Recorder& recorder, Attempts& attempts, AttemptSource who,
                   std::shared_ptr<const v1::AppendStreamRequest> request,
                   Reply<std::shared_ptr<v1::AppendStreamResponse>> reply);

}  // namespace scoresheet
