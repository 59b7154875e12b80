#include "services/server/access_routes.h"

#include "services/access/access_log.h"
#include "services/access/service.h"

namespace scoresheet {

void RouteAccess(Backend& backend, const KeyRing* ring, Routes& routes) {
  auto& desk = backend.Make<AccessService>(backend.repository, ring, backend.now_ms);
  routes.Read<v1::GetCallerRequest>(desk, &AccessService::GetCaller);
  routes.Read<v1::IssueTokenRequest>(desk, &AccessService::IssueToken);
  routes.Read<v1::ListAccessLogRequest>(backend.repository.store(), ListAccessLog);
}

}  // namespace scoresheet
