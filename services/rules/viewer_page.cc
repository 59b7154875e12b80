#include "services/rules/viewer_page.h"

#include <string>
#include <utility>

#include "engine/core/status.h"

namespace scoresheet {
namespace {

std::string PageKey(const Ruleset& rules) {
  return fmt::format("viewer/{}/{}", rules.info().name, rules.info().version);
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
