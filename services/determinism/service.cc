#include "services/base/routes.h"
#include "services/determinism/desync.h"
#include "services/determinism/verify.h"
#include "services/matches/write/record.h"
#include "services/matches/write/reports.h"

namespace scoresheet {

absl::Status RouteDeterminism(Backend& backend, Routes& routes) {
  routes.Pages<v1::VerifyRequest>(backend.repository, PageVerification);
  routes.Call<v1::ReportViewsRequest, v1::ReportViewsResponse>(
      [&backend](const Caller& /*caller*/, std::shared_ptr<v1::ReportViewsRequest> request,
                 Reply<v1::ReportViewsResponse> reply) {
        backend.writers.Post(
            [&backend, request = std::move(request), reply = std::move(reply)]() mutable {
              Record(backend.recorder, request->match(), request, DraftReports, std::move(reply));
            });
      });
  routes.Read<v1::ListReportsRequest>(backend.repository, ListReports);
  routes.Read<v1::FindDesyncRequest>(backend.repository, FindDesync);
  backend.erasers.emplace_back(
      std::bind_front(EraseFromReports, std::ref(backend.repository.store())));
  return absl::OkStatus();
}

}  // namespace scoresheet
