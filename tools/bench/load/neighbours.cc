#include "tools/bench/load/neighbours.h"

#include <atomic>
#include <chrono>
#include <map>
#include <thread>
#include <vector>

#include "engine/core/limits.h"
#include "engine/core/status.h"

namespace scoresheet::load {
namespace {

// Each method is one round of one thread's trouble.
struct Neighbour {
  // A long poll, padded to the largest request.
  absl::Status Poll(uint32_t /*thread*/, const std::stop_token& /*stop*/) {
    v1::ListEventsRequest request;
    request.set_match("idle0");
    request.set_after(1);
    request.set_wait_ms(1000);
    v1::ListEventsRequest::GetReflection()->MutableUnknownFields(&request)->AddLengthDelimited(
        1000, std::string(limits::kRequestBytes - limits::kKiB, 'x'));
    return Count(client.Call(request).status());
  }

  absl::Status Loop(uint32_t thread, const std::stop_token& /*stop*/) {
    v1::CreateMatchRequest create;
    create.mutable_spec()->set_game("endless");
    create.mutable_spec()->set_match(fmt::format("endless{}", thread));
    RETURN_IF_ERROR(client.Call(create).status());
    v1::AppendRequest append;
    append.set_match(create.spec().match());
    v1::NewEvent& event = *append.add_events();
    event.set_number(1);
    event.mutable_action()->set_json("{}");
    const absl::Status fault = client.Call(append).status();
    return Count(ReasonOf(fault) == v1::REASON_SCRIPT_FAULT ? absl::OkStatus() : fault);
  }

  absl::Status Verify(uint32_t /*thread*/, const std::stop_token& stop) {
    v1::VerifyRequest request;
    request.set_all(true);
    return ReadPages(request, stop);
  }

  absl::Status Preview(uint32_t /*thread*/, const std::stop_token& stop) {
    v1::PreviewRequest request;
    request.mutable_filter()->set_game("relics");
    request.mutable_viewer()->mutable_auditor();
    request.mutable_profile()->set_json("{}");
    return ReadPages(request, stop);
  }

  absl::Status Erase(uint32_t /*thread*/, const std::stop_token& /*stop*/) {
    v1::ErasePlayerRequest request;
    request.set_player(fmt::format("white-past{}", erased++));
    return Count(client.Call(request).status());
  }

  absl::Status Follow(uint32_t thread, const std::stop_token& stop) {
    v1::StreamMatchRequest request;
    request.set_match(match_id(thread));
    request.set_follow(true);
    return ReadPages(request, stop);
  }

  absl::Status ReadPages(const auto& request, const std::stop_token& stop) {
    return client.Stream(
        request, [this](auto&& /*page*/) { return Count(absl::OkStatus()); }, stop);
  }

  absl::Status Count(absl::Status status) {
    if (status.ok()) ++answers;
    return status;
  }

  Client client;
  const std::function<std::string(uint32_t)>& match_id;
  std::atomic<uint64_t> answers = 0;
  std::atomic<uint64_t> erased = 0;
};

struct Trouble {
  uint32_t threads;
  absl::Status (Neighbour::*round)(uint32_t thread, const std::stop_token& stop);
};

}  // namespace

absl::StatusOr<uint64_t> BeBadNeighbour(const std::string& kind, Client client, double seconds,
                                        const std::function<std::string(uint32_t)>& match_id) {
  const std::map<std::string, Trouble> kinds = {
      {"polls", {32, &Neighbour::Poll}},    {"script", {8, &Neighbour::Loop}},
      {"verify", {1, &Neighbour::Verify}},  {"preview", {1, &Neighbour::Preview}},
      {"erasures", {4, &Neighbour::Erase}}, {"followers", {1000, &Neighbour::Follow}}};
  if (!kinds.contains(kind)) return Invalid("there is no work {}", Quote(kind));
  const Trouble trouble = kinds.at(kind);

  Neighbour neighbour{std::move(client), match_id};
  std::vector<absl::Status> failures(trouble.threads);
  const std::stop_source stop;
  std::vector<std::jthread> threads(trouble.threads);
  for (uint32_t thread = 0; thread < trouble.threads; ++thread) {
    threads[thread] = std::jthread([&, thread] {
      while (failures[thread].ok() && !stop.stop_requested()) {
        const absl::Status status = (neighbour.*trouble.round)(thread, stop.get_token());
        if (ReasonOf(status) == v1::REASON_OVERLOADED) {
          std::this_thread::sleep_for(std::chrono::seconds(1));
        } else if (!stop.stop_requested()) {
          failures[thread] = status;
        }
      }
    });
  }
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  stop.request_stop();
  threads.clear();
  for (const absl::Status& failure : failures) RETURN_IF_ERROR(failure);
  return neighbour.answers.load();
}

}  // namespace scoresheet::load
