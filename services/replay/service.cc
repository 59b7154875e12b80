#include "services/replay/service.h"

#include "services/base/secrets.h"
#include "services/matches/index/indexer.h"
#include "services/matches/write/record.h"
#include "services/replay/export.h"
#include "services/replay/feed.h"
#include "services/replay/fork.h"
#include "services/replay/lookup.h"
#include "services/replay/replay.h"

namespace scoresheet {
namespace {

// A long poll.
void ListEvents(ServiceContext& context, const Caller& caller,
                const std::shared_ptr<v1::ListEventsRequest>& request, Reply reply) {
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::milliseconds(request->wait_ms());
  const AnyStream stream =
      StreamPages(PageEvents(context.repository, *request), context.workloads.reads.threads,
                  caller.requester, context.watchers, request->match(), deadline);
  stream->Next([request, reply = std::move(reply)](absl::StatusOr<AnyMessage> page) {
    if (!absl::IsDeadlineExceeded(page.status())) return reply(std::move(page));
    v1::ListEventsResponse empty;
    empty.set_cursor(request->cursor());
    reply(Box(std::move(empty)));
  });
}

// On a reader's thread, because copying a long match must not delay play.
void ForkMatch(ServiceContext& context, const Caller& caller,
               std::shared_ptr<v1::ForkMatchRequest> request, Reply reply) {
  if (request->fork().empty()) request->set_fork(MatchIdFrom(SecureRandomBytes(32)));
  context.workloads.reads.threads.Post(
      caller.requester, [&context, request = std::move(request), reply = std::move(reply)] {
        context.recorder.Submit(JobOfCall(request->fork(), request, DraftFork, reply));
      });
}

}  // namespace

void RegisterReplayService(ServiceContext& context) {
  Routes& routes = context.routes;
  routes.Read<v1::ListMatchesRequest>(context.repository, ListMatches);
  routes.Read<v1::GetMatchRequest>(context.repository, GetMatch);
  routes.Read<v1::GetStateRequest>(context.repository, GetState);
  routes.Call<v1::ListEventsRequest>(context.workloads.reads,
                                     std::bind_front(ListEvents, std::ref(context)));
  routes.Pages<v1::StreamMatchRequest>(context.repository, PageMatch);
  routes.Pages<v1::StreamFeedRequest>(context.repository, PageFeed);
  routes.JobPages<v1::ExportMatchesRequest>(context.repository, PageExport);
  routes.Call<v1::ForkMatchRequest>(context.workloads.reads,
                                    std::bind_front(ForkMatch, std::ref(context)));
  context.tasks.emplace_back("index matches", PeriodicTask::Schedule{.run_first = false},
                             IndexUpkeep(context.repository));
}

}  // namespace scoresheet
