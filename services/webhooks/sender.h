#pragma once

#include "absl/status/status.h"
#include "services/matches/service_context.h"
#include "services/webhooks/endpoint.h"

namespace scoresheet {

// From now on, tells the endpoint of each match that finishes or is voided, at least once. It works
// on a thread of its own. With `shared_store`, it takes turns with the store's other servers.
absl::Status StartWebhooks(ServiceContext& context, const WebhookEndpoint& endpoint,
                           bool shared_store);

}  // namespace scoresheet
