// What a Writer knows of one match: whose number comes next, and which events await an answer.
//
// A queue has at most one append in flight, holding all the events that were waiting. An append is
// all or nothing, so no event is stored after one that was refused, even by a request that reaches
// the server late over a connection long given up.

#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "scoresheet/v1/log_service.pb.h"

namespace scoresheet {

// Takes the receipt that covers an event: its own, or that of a later one that travelled with it.
using OnAnswer = std::function<void(const absl::StatusOr<v1::Receipt>&)>;

// Not thread-safe.
class SendQueue {
 public:
  struct Pending {
    v1::NewEvent event;
    OnAnswer on_answer;
    std::optional<uint32_t> expected_events;
    size_t bytes = 0;
  };

  struct Answer {
    OnAnswer on_answer;
    const v1::Receipt* receipt = nullptr;  // As `Stored` was given it. Null for a failure.
    absl::Status failure;
    size_t bytes = 0;
  };

  // `next_numbers` has the referee's, then each seat's. Those it lacks are 1.
  SendQueue(std::string match, std::vector<uint32_t> next_numbers)
      : match_(std::move(match)), next_numbers_(std::move(next_numbers)) {}

  const std::string& match() const { return match_; }
  bool empty() const { return pending_.empty(); }

  // Why it takes no more events, if it does not.
  const absl::Status& stopped() const { return stopped_; }
  void Stop(const absl::Status& refusal) { stopped_.Update(refusal); }
  void Continue();

  void Add(Pending pending) { pending_.push_back(std::move(pending)); }

  // Numbers the oldest events into `append`, which is then in flight. Returns their bytes.
  size_t Dispatch(v1::AppendRequest& append);

  // Each of these completes the append in flight. `Recall` has the same append dispatched again.
  void Recall() { RecallFirst(in_flight_); }
  void Stored(const v1::Receipt& receipt, std::vector<Answer>& answers);
  void Refused(const v1::Error& error, std::vector<Answer>& answers);

  // Fails every event, whose outcome is unknown. The queue accepts no more.
  void Abandon(const absl::Status& failure, std::vector<Answer>& answers);

 private:
  uint32_t& NextNumber(const v1::NewEvent& event);
  void RecallFirst(size_t events);
  Answer& AnswerOldest(std::vector<Answer>& answers);

  const std::string match_;
  std::vector<uint32_t> next_numbers_;
  std::deque<Pending> pending_;
  size_t in_flight_ = 0;  // How many of `pending_`, from the oldest.
  size_t resend_ = 0;     // How many the next append must hold. Zero is any number.
  absl::Status stopped_;
  bool abandoned_ = false;
};

}  // namespace scoresheet
