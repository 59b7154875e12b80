#include "services/rules/service.h"

#include "services/matches/playback.h"
#include "services/matches/viewers.h"
#include "services/rules/library.h"
#include "services/rules/rules.h"
#include "services/rules/share_link.h"
#include "services/rules/viewer_page.h"

namespace scoresheet {
namespace {

absl::StatusOr<v1::InspectResponse> Inspect(const MatchRepository& repository,
                                            const v1::InspectRequest& request) {
  ASSIGN_OR_RETURN(const MatchRecord match, repository.Find(request.match()));
  ASSIGN_OR_RETURN(const Viewer viewer, ViewerOf(repository, request.viewer(), match));
  ASSIGN_OR_RETURN(const Playback playback, Playback::AtRequestedTurn(repository, match, request));
  ASSIGN_OR_RETURN(const auto attributes,
                   playback.fold().game().Inspect(request.subject(), viewer));
  v1::InspectResponse response;
  response.mutable_attributes()->Add(attributes.begin(), attributes.end());
  return response;
}

}  // namespace

void RegisterRulesService(ServiceContext& context, ScriptRegistry& games) {
  Routes& routes = context.routes;
  routes.Read<v1::ListRulesetsRequest>(games, ListRulesets);
  routes.Job<v1::AddRulesetRequest>(games, &ScriptRegistry::AddRuleset);
  routes.Write<v1::RetireRulesetRequest>(games, &ScriptRegistry::RetireRuleset);
  routes.Read<v1::GetScriptRequest>(games, &ScriptRegistry::GetScript);
  routes.Read<v1::GetCatalogueRequest>(games, GetCatalogue);
  routes.Read<v1::ValidateProfileRequest>(games, ValidateProfile);
  routes.Read<v1::InspectRequest>(context.repository, Inspect);
  routes.Write<v1::SetViewerPageRequest>(context.repository, SetViewerPage);
  routes.Read<v1::GetViewerPageRequest>(context.repository, GetViewerPage);
}

void RegisterLibraryService(ServiceContext& context) {
  Routes& routes = context.routes;
  const Registry& games = context.repository.registry();
  auto& library = context.Make<Library>(context.repository.store(), games, context.now_ms);
  routes.Write<v1::SaveProfileRequest>(library, &Library::SaveProfile);
  routes.Read<v1::ListProfilesRequest>(library, &Library::ListProfiles);
  routes.Read<v1::GetProfileRequest>(library, &Library::GetProfile);
  routes.Write<v1::StarProfileRequest>(library, &Library::StarProfile);
  routes.Write<v1::DeleteProfileRequest>(library, &Library::DeleteProfile);
  routes.Read<v1::CreateShareLinkRequest>(games, CreateShareLink);
  routes.Read<v1::OpenShareLinkRequest>(games, OpenShareLink);
  context.erasers.emplace_back(std::bind_front(&Library::Erase, &library));
}

}  // namespace scoresheet
