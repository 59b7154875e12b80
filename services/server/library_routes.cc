#include "services/base/routes.h"
#include "services/rules/library.h"
#include "services/rules/share_link.h"

namespace scoresheet {

absl::Status RouteLibrary(Backend& backend, Routes& routes) {
  auto& library = backend.Make<Library>(backend.repository.store(), backend.games, backend.now_ms);
  routes.Read<v1::SaveProfileRequest>(library, &Library::SaveProfile);
  routes.Read<v1::ListProfilesRequest>(library, &Library::ListProfiles);
  routes.Read<v1::GetProfileRequest>(library, &Library::GetProfile);
  routes.Read<v1::StarProfileRequest>(library, &Library::StarProfile);
  routes.Read<v1::DeleteProfileRequest>(library, &Library::DeleteProfile);
  routes.Read<v1::CreateShareLinkRequest>(backend.games, CreateShareLink);
  routes.Read<v1::OpenShareLinkRequest>(backend.games, OpenShareLink);
  backend.erasers.emplace_back(std::bind_front(&Library::Erase, &library));
  return absl::OkStatus();
}

}  // namespace scoresheet
