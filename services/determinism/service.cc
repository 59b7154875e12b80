#include "services/determinism/service.h"

#include "services/determinism/desync.h"
#include "services/determinism/verify.h"
#include "services/matches/write/record.h"
#include "services/matches/write/reports.h"

namespace scoresheet {
namespace {

void ReportViews(ServiceContext& context, const Caller& caller,
                 std::shared_ptr<v1::ReportViewsRequest> request, Reply reply) {
  Executor& executor = context.workloads.ForWriting(request->reports_size());
  executor.Post(caller.requester.Uncancellable(), [&context, request = std::move(request),
                                                   reply = std::move(reply)] {
    context.recorder.Submit(JobOfCall(request->match(), request, DraftReports, reply));
  });
}

}  // namespace

void RegisterDeterminismService(ServiceContext& context) {
  Routes& routes = context.routes;
  routes.JobPages<v1::VerifyRequest>(context.repository, PageVerification);
  routes.Call<v1::ReportViewsRequest>(context.workloads.play,
                                      std::bind_front(ReportViews, std::ref(context)));
  routes.Read<v1::ListReportsRequest>(context.repository, ListReports);
  routes.Read<v1::FindDesyncRequest>(context.repository, FindDesync);
  context.erasers.emplace_back(
      std::bind_front(EraseFromReports, std::ref(context.repository.store())));
}

}  // namespace scoresheet
