#include "tools/bench/load/readers.h"

#include <chrono>
#include <condition_variable>
#include <thread>
#include <vector>

#include "engine/core/mutex.h"
#include "engine/core/status.h"

namespace scoresheet::load {
namespace {

v1::Viewer ViewerNumber(uint32_t number) {
  v1::Viewer viewer;
  if (number % 4 < 2) {
    viewer.set_seat(number % 4);
  } else if (number % 4 == 2) {
    viewer.mutable_spectator();
  } else {
    viewer.mutable_auditor();
  }
  return viewer;
}

// Counts the pages that the followers have had.
class PageCount {
 public:
  void Add() {
    const MutexLock lock(mutex_);
    if (++pages_ == awaited_) reached_.notify_one();
  }

  absl::Status Await(uint64_t pages) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    MutexLock lock(mutex_);
    awaited_ = pages;
    while (pages_ < pages) {
      if (!lock.WaitUntil(reached_, deadline)) {
        return absl::DeadlineExceededError("a follower did not get a move");
      }
    }
    return absl::OkStatus();
  }

 private:
  Mutex mutex_;
  std::condition_variable reached_;
  uint64_t pages_ ABSL_GUARDED_BY(mutex_) = 0;
  uint64_t awaited_ ABSL_GUARDED_BY(mutex_) = 0;
};

absl::Status Move(Client& client, const std::string& match, uint32_t number) {
  v1::AppendRequest append;
  append.set_match(match);
  v1::NewEvent& event = *append.add_events();
  event.set_number(number);
  event.mutable_action()->set_json(R"({"card":1})");
  return client.Call(append).status();
}

}  // namespace

absl::Status PlayWithReaders(Readers readers, Client client, const std::string& match,
                             uint32_t moves) {
  v1::CreateMatchRequest create;
  create.mutable_spec()->set_game("deck");
  create.mutable_spec()->set_match(match);
  RETURN_IF_ERROR(client.Call(create).status());
  RETURN_IF_ERROR(Move(client, match, 1));

  PageCount pages;
  std::vector<std::jthread> followers(readers.followers);
  for (uint32_t number = 0; number < readers.followers; ++number) {
    followers[number] = std::jthread([&, number](const std::stop_token& stop) {
      v1::StreamMatchRequest request;
      request.set_match(match);
      request.set_after(1);
      request.set_follow(true);
      *request.mutable_viewer() = ViewerNumber(number);
      const auto count = [&pages](v1::StreamMatchResponse&& page) {
        if (page.has_match() || !page.events().empty()) pages.Add();
        return absl::OkStatus();
      };
      const absl::Status status = client.Stream(request, count, stop);
      if (!stop.stop_requested()) fmt::print(stderr, "a follower: {}\n", MessageOf(status));
    });
  }

  v1::GetStateRequest state;
  state.set_match(match);
  state.mutable_viewer()->mutable_auditor();
  for (uint32_t played = 1;; ++played) {
    RETURN_IF_ERROR(pages.Await(uint64_t{played} * readers.followers));
    if (readers.reads_state) RETURN_IF_ERROR(client.Call(state).status());
    if (played == moves) return absl::OkStatus();
    RETURN_IF_ERROR(Move(client, match, played + 1));
  }
}

}  // namespace scoresheet::load
