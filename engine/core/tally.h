#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "engine/core/event.h"

namespace scoresheet {

// The running counts of a match's log, which number its events and enforce its limits. They are
// bookkeeping, not state: no digest covers them.
class Tally {
 public:
  explicit Tally(uint32_t seats) : senders_(seats + kFirstSeat) {}

  // Fails if `event` would take the match past a limit, or back in time.
  absl::Status CheckRoom(const Event& event) const;
  void Count(const Event& event);

  uint32_t events() const { return events_; }
  uint32_t turn() const { return turn_; }
  Time last_at_ms() const { return last_at_ms_; }

  // How many events this sender has logged. `seat` matters only for Sender::kSeat.
  uint32_t SentBy(Sender sender, Seat seat) const { return senders_[Slot(sender, seat)].events; }

  bool HasSeats(uint32_t seats) const { return senders_.size() == seats + kFirstSeat; }

  static void Fields(auto& self, auto& visit) {
    visit(self.events_, self.turn_, self.bytes_, self.last_at_ms_, self.senders_);
  }

 private:
  struct SenderCounts {
    uint32_t events = 0;
    uint32_t proposals = 0;
    static void Fields(auto& self, auto& visit) { visit(self.events, self.proposals); }
  };

  // The referee and the server come first.
  static constexpr size_t kFirstSeat = 2;
  static size_t Slot(Sender sender, Seat seat) {
    if (sender == Sender::kSeat) return kFirstSeat + seat;
    return sender == Sender::kReferee ? 0 : 1;
  }

  uint32_t events_ = 0;
  uint32_t turn_ = 0;
  uint64_t bytes_ = 0;
  Time last_at_ms_;
  std::vector<SenderCounts> senders_;
};

}  // namespace scoresheet
