#include "services/server/access_routes.h"

#include "services/access/access_log.h"
#include "services/access/service.h"

namespace scoresheet {

void RouteAccess(Backend& backend, const KeyRing* ring, Routes& routes) {
  auto& desk = backend.Make<TokenDesk>(backend.archive, ring, backend.now_ms);
  routes.Read<v1::GetCallerRequest>(desk, &TokenDesk::GetCaller);
  routes.Read<v1::IssueTokenRequest>(desk, &TokenDesk::IssueToken);
  routes.Read<v1::ListAccessLogRequest>(backend.archive.store(), ListAccessLog);
}

}  // namespace scoresheet
