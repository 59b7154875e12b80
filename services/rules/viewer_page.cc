#include "services/rules/viewer_page.h"

#include <string>
#include <utility>

#include "engine/core/additive.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

// Additive versions share a page, since one game's matches are spread over them.
std::string PageKey(const Ruleset& rules) {
  const RulesetInfo& info = rules.info();
  const auto* additive = dynamic_cast<const AdditiveRuleset*>(&rules);
  return fmt::format("viewer/{}/{}", info.name,
                     additive != nullptr
                         ? additive->OldestVersionFor(*info.setup, *info.default_profile)
                         : info.version);
}

}  // namespace

absl::StatusOr<v1::SetViewerPageResponse> SetViewerPage(const MatchRepository& repository,
                                                        const v1::SetViewerPageRequest& request) {
  RETURN_IF_ERROR(CheckLimit("a viewer page", request.html().size(), kViewerPageBytes, "bytes"));
  ASSIGN_OR_RETURN(const Ruleset* rules,
                   repository.registry().Find(request.game(), request.version()));
  Row row{Table::kScripts, PageKey(*rules)};
  if (!request.html().empty()) row.value = request.html();
  RETURN_IF_ERROR(repository.store().CommitAndWait({.writes = {std::move(row)}}));
  v1::SetViewerPageResponse response;
  response.set_version(rules->info().version);
  return response;
}

absl::StatusOr<v1::GetViewerPageResponse> GetViewerPage(const MatchRepository& repository,
                                                        const v1::GetViewerPageRequest& request) {
  ASSIGN_OR_RETURN(const Ruleset* rules,
                   repository.registry().Find(request.game(), request.version()));
  ASSIGN_OR_RETURN(auto html, repository.store().Get(Table::kScripts, PageKey(*rules)));
  v1::GetViewerPageResponse response;
  response.set_html(std::move(html).value_or(""));
  return response;
}

}  // namespace scoresheet
