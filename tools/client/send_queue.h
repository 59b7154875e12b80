// What a Writer knows of one match: whose number comes next, and which events await an answer.
//
// A lane has at most one append in flight, holding all the events that were waiting. An append is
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
class Lane {
 public:
  struct Waiting {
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
  Lane(std::string match, std::vector<uint32_t> next_numbers)
      : match_(std::move(match)), next_numbers_(std::move(next_numbers)) {}

  const std::string& match() const { return match_; }
  bool empty() const { return waiting_.empty(); }

  // Why it takes no more events, if it does not.
  const absl::Status& stopped() const { return stopped_; }
  void Stop(const absl::Status& refusal) { stopped_.Update(refusal); }
  void Continue();

  void Add(Waiting waiting) { waiting_.push_back(std::move(waiting)); }

  // Numbers the oldest events into `append`, which is then in flight. Returns their bytes.
  size_t Dispatch(v1::AppendRequest& append);

  // Each of these ends the flight. `Recall` has the same append dispatched again.
  void Recall() { RecallFirst(in_flight_); }
  void Stored(const v1::Receipt& receipt, std::vector<Answer>& answers);
  void Refused(const v1::Error& error, std::vector<Answer>& answers);

  // Fails every event, none of which is known to be stored or not. The lane is of no more use.
  void Abandon(const absl::Status& failure, std::vector<Answer>& answers);

 private:
  uint32_t& NextNumber(const v1::NewEvent& event);
  void RecallFirst(size_t events);
  Answer& AnswerOldest(std::vector<Answer>& answers);

  const std::string match_;
  std::vector<uint32_t> next_numbers_;
  std::deque<Waiting> waiting_;
  size_t in_flight_ = 0;  // How many of `waiting_`, from the oldest.
  size_t resend_ = 0;     // How many the next append must hold. Zero is any number.
  absl::Status stopped_;
  bool abandoned_ = false;
};

}  // namespace scoresheet
