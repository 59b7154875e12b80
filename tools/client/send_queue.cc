#include "tools/client/send_queue.h"

#include <algorithm>
#include <utility>

#include "engine/core/limits.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

// So that one busy match holds the others up only briefly.
constexpr size_t kFullAppendBytes = 256 * limits::kKiB;

}  // namespace

void SendQueue::Continue() {
  if (!abandoned_) stopped_ = absl::OkStatus();
}

size_t SendQueue::Dispatch(v1::AppendRequest& append) {
  append.set_match(match_);
  if (const auto expected = pending_.front().expected_events) append.set_expected_events(*expected);
  size_t bytes = 0;
  for (const Pending& next : pending_) {
    const bool fits = !next.expected_events && bytes + next.bytes <= kFullAppendBytes;
    if (in_flight_ > 0 && (in_flight_ == resend_ || !fits)) break;
    v1::NewEvent& event = *append.add_events();
    event = next.event;
    event.set_number(NextNumber(event)++);
    bytes += next.bytes;
    ++in_flight_;
  }
  resend_ = 0;
  return bytes;
}

void SendQueue::Stored(const v1::Receipt& receipt, std::vector<Answer>& answers) {
  for (; in_flight_ > 0; --in_flight_) AnswerOldest(answers).receipt = &receipt;
}

void SendQueue::Refused(const v1::Error& error, std::vector<Answer>& answers) {
  // The events before the refused one are resent without it. It fails when it is the oldest.
  const bool blames_oldest = error.has_event_index() && error.event_index() == 0;
  if (in_flight_ > 1 && !blames_oldest) {
    return RecallFirst(std::clamp<size_t>(error.event_index(), 1, in_flight_ - 1));
  }
  RecallFirst(0);
  stopped_ = FromError(error);
  if (stopped_.ok()) stopped_ = absl::InternalError("the server neither stored nor refused it");
  AnswerOldest(answers).failure = stopped_;
  while (!pending_.empty()) {
    AnswerOldest(answers).failure =
        absl::AbortedError("not stored, because an event before it was refused");
  }
}

void SendQueue::Abandon(const absl::Status& failure, std::vector<Answer>& answers) {
  in_flight_ = 0;
  abandoned_ = true;
  stopped_ = failure;
  while (!pending_.empty()) AnswerOldest(answers).failure = failure;
}

uint32_t& SendQueue::NextNumber(const v1::NewEvent& event) {
  // A seat that no match has is the server's to refuse.
  const size_t sender =
      event.sender() == v1::SENDER_REFEREE ? 0 : 1 + std::min(event.seat(), limits::kSeats);
  if (sender >= next_numbers_.size()) next_numbers_.resize(sender + 1, 1);
  return next_numbers_[sender];
}

void SendQueue::RecallFirst(size_t events) {
  for (; in_flight_ > 0; --in_flight_) --NextNumber(pending_[in_flight_ - 1].event);
  resend_ = events;
}

SendQueue::Answer& SendQueue::AnswerOldest(std::vector<Answer>& answers) {
  Pending& oldest = pending_.front();
  answers.push_back({.on_answer = std::move(oldest.on_answer), .bytes = oldest.bytes});
  pending_.pop_front();
  return answers.back();
}

}  // namespace scoresheet
