// Streams that outlive their connection. Once the server has answered, a drop is followed by new
// attempts for as long as it takes, and the stream goes on with no gap and no repeat.
//
// Each returns on a failure that is not transient, which may be `take`'s, and with CANCELLED when
// another thread asks `stop` to. INVALID_CURSOR means that the store has lost some of what `take`
// was given, as in a restore.

#pragma once

#include <functional>
#include <stop_token>

#include "tools/client/client.h"

namespace scoresheet {

// Called once for each outage.
using OnDrop = std::function<void()>;

// Succeeds when the match has ended.
absl::Status Follow(Client& client, v1::StreamMatchRequest request,
                    const Take<v1::StreamMatchResponse>& take, const OnDrop& on_drop = nullptr,
                    const std::stop_token& stop = {});

absl::Status Follow(Client& client, v1::StreamFeedRequest request,
                    const Take<v1::StreamFeedResponse>& take, const OnDrop& on_drop = nullptr,
                    const std::stop_token& stop = {});

absl::Status Follow(Client& client, v1::FollowEffectsRequest request,
                    const Take<v1::FollowEffectsResponse>& take, const OnDrop& on_drop = nullptr,
                    const std::stop_token& stop = {});

}  // namespace scoresheet
