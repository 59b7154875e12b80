#pragma once

#include "services/access/key_ring.h"
#include "services/matches/service_context.h"

namespace scoresheet {

// `ring` is null on a server without keys.
void RegisterAccessService(ServiceContext& context, const KeyRing* ring);

}  // namespace scoresheet
