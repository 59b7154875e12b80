#include "services/base/routes.h"
#include "services/matches/feed_walk.h"
#include "services/replay/lookup.h"
#include "services/replay/replay.h"

namespace scoresheet {
namespace {

void LongPoll(Backend& backend, const Caller& /*caller*/,
              const std::shared_ptr<v1::ListEventsRequest>& request,
              Reply<v1::ListEventsResponse> reply) {
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::milliseconds(request->wait_ms());
  const auto stream = std::make_shared<PagedStream<v1::ListEventsResponse>>(
      PageEvents(backend.repository, *request), backend.readers, backend.watchers, request->match(),
      deadline);
  stream->Next([request, reply = std::move(reply)](
                   absl::StatusOr<std::optional<v1::ListEventsResponse>> page) {
    if (absl::IsDeadlineExceeded(page.status())) {
      v1::ListEventsResponse no_news;
      no_news.set_cursor(request->cursor());
      return reply(std::move(no_news));
    }
    page.ok() ? reply(**std::move(page)) : reply(page.status());
  });
}

}  // namespace

absl::Status RouteReplay(Backend& backend, Routes& routes) {
  routes.Read<v1::ListMatchesRequest>(backend.repository, ListMatches);
  routes.Read<v1::GetMatchRequest>(backend.repository, GetMatch);
  routes.Read<v1::GetStateRequest>(backend.repository, GetState);
  routes.Call<v1::ListEventsRequest, v1::ListEventsResponse>(
      std::bind_front(LongPoll, std::ref(backend)));
  routes.Pages<v1::StreamMatchRequest>(backend.repository, PageMatch);
  routes.Pages<v1::StreamFeedRequest>(backend.repository, PageFeed);
  return absl::OkStatus();
}

}  // namespace scoresheet
