#include "tools/client/follow.h"

#include <condition_variable>
#include <mutex>
#include <utility>

#include "engine/core/status.h"
#include "tools/client/retry.h"

namespace scoresheet {
namespace {

// A stream may be silent from the start, so another call tells whether the server is there.
absl::Status Probe(Client& client) {
  const absl::Status status = client.Call(v1::ListRulesetsRequest()).status();
  return absl::IsUnavailable(status) ? status : absl::OkStatus();
}

// False if it was cut short.
bool Pause(std::chrono::milliseconds pause, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, pause,
                                                 [&] { return stop.stop_requested(); });
}

// `take` moves `request` past each page, so that sending it again resumes the stream.
template <typename Request, typename Response>
absl::Status StreamResuming(Client& client, const Request& request, const Take<Response>& take,
                            const OnDrop& on_drop, const std::stop_token& stop) {
  RETURN_IF_ERROR(Probe(client));
  Backoff backoff({.longest_pause = std::chrono::seconds(1), .patience = RetryOptions::kForEver});
  for (;;) {
    absl::Status taken;
    const Take<Response> take_page = [&](Response&& page) {
      backoff.Reset();
      taken = take(std::move(page));
      return taken;
    };
    absl::Status ended = client.Stream(Request(request), take_page, stop);
    if (!taken.ok() || !IsTransient(ended)) return ended;
    if (on_drop) on_drop();
    do {
      if (!Pause(backoff.After(ended).value_or(std::chrono::seconds(1)), stop)) {
        return absl::CancelledError("asked to stop");
      }
    } while (!Probe(client).ok());
  }
}

template <typename Request, typename Response>
absl::Status FollowCursor(Client& client, Request request, const Take<Response>& take,
                          const OnDrop& on_drop, const std::stop_token& stop) {
  const Take<Response> advance = [&](Response&& page) {
    request.set_cursor(page.cursor());
    return take(std::move(page));
  };
  return StreamResuming(client, request, advance, on_drop, stop);
}

}  // namespace

absl::Status Follow(Client& client, v1::StreamMatchRequest request,
                    const Take<v1::StreamMatchResponse>& take, const OnDrop& on_drop,
                    const std::stop_token& stop) {
  request.set_follow(true);
  bool started = false;
  bool has_view = false;
  const Take<v1::StreamMatchResponse> advance = [&](v1::StreamMatchResponse&& page) {
    const bool has_start = !page.start_effects().empty() || !page.start_drawing().empty();
    if (has_start && std::exchange(started, true)) {
      // A stream resumed before any event sends turn 0 again.
      page.clear_start_effects();
      page.clear_start_drawing();
    }
    if (page.has_start_view() && std::exchange(has_view, true)) page.clear_start_view();
    if (!page.events().empty()) request.set_after(page.events().rbegin()->sequence());
    request.set_cursor(page.cursor());
    return take(std::move(page));
  };
  return StreamResuming(client, request, advance, on_drop, stop);
}

absl::Status Follow(Client& client, v1::StreamFeedRequest request,
                    const Take<v1::StreamFeedResponse>& take, const OnDrop& on_drop,
                    const std::stop_token& stop) {
  request.set_follow(true);
  return FollowCursor(client, std::move(request), take, on_drop, stop);
}

absl::Status Follow(Client& client, v1::FollowEffectsRequest request,
                    const Take<v1::FollowEffectsResponse>& take, const OnDrop& on_drop,
                    const std::stop_token& stop) {
  return FollowCursor(client, std::move(request), take, on_drop, stop);
}

}  // namespace scoresheet
