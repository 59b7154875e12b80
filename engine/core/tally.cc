#include "engine/core/tally.h"

#include "engine/core/limits.h"
#include "engine/core/status.h"

namespace scoresheet {

absl::Status Tally::CheckRoom(const Event& event) const {
  if (event.at_ms < last_at_ms_) {
    return Invalid("at: the event is earlier than the one before it");
  }
  // An ending always fits, and so does the server's expiry of a proposal or a timer.
  if (event.kind == EventKind::kEnd || event.kind == EventKind::kLapse ||
      event.kind == EventKind::kTimerDropped) {
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(CheckLimit("a match", events_ + 1, limits::kMatchEvents, "events"));
  RETURN_IF_ERROR(CheckLimit("a match", bytes_ + event.body.size(), limits::kMatchBytes, "bytes"));
  if (event.kind != EventKind::kPropose) return absl::OkStatus();
  return CheckLimit("a sender in one match", senders_[Slot(event.sender, event.seat)].proposals + 1,
                    limits::kProposalsPerSender, "proposals");
}

void Tally::Count(const Event& event) {
  SenderCounts& sender = senders_[Slot(event.sender, event.seat)];
  ++sender.events;
  if (event.kind == EventKind::kPropose) ++sender.proposals;
  if (IsTurn(event.kind)) ++turn_;
  ++events_;
  bytes_ += event.body.size();
  last_at_ms_ = event.at_ms;
}

}  // namespace scoresheet
