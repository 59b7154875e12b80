#pragma once

#include "services/access/key_ring.h"
#include "services/base/routes.h"

namespace scoresheet {

// `ring` is null on a server without keys.
void RouteAccess(Backend& backend, const KeyRing* ring, Routes& routes);

}  // namespace scoresheet
