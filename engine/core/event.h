#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/core/viewer.h"

namespace scoresheet {

// Milliseconds since 1970, UTC. Empty where an import did not say.
using Time = std::optional<int64_t>;

// The numbers of both enums are part of the stored format.
enum class EventKind : uint8_t {
  kAction = 0,
  kPropose = 1,
  kApprove = 2,
  kReject = 3,
  kLapse = 4,
  kEnd = 5,
  kTimer = 6,
  kTimerDropped = 7,  // The rules failed to handle it, so it was only cleared.
  kLeave = 8,
  kLast = kLeave,
};

// Whether the game's own rules take an event of this kind.
constexpr bool IsTurn(EventKind kind) {
  return kind == EventKind::kAction || kind == EventKind::kTimer || kind == EventKind::kLeave;
}

constexpr bool IsTimer(EventKind kind) {
  return kind == EventKind::kTimer || kind == EventKind::kTimerDropped;
}

enum class Sender : uint8_t { kSeat = 0, kReferee = 1, kServer = 2 };

// An event as the fold, the chain and the store know it; v1::Event is its API form.
struct Event {
  uint32_t sequence = 0;  // Its place in the match, from 1.
  uint32_t turn = 0;      // Turns so far, this one included.
  EventKind kind = EventKind::kAction;
  Seat seat = 0;
  Sender sender = Sender::kSeat;
  uint32_t number = 0;  // The sender's own count, from 1.
  Time at_ms;

  // The packed action; the whole proposed profile; the number of the proposal answered; the
  // v1::Ending; or a Timer's body. Always canonical, so equal content is equal bytes.
  std::string body;

  uint64_t digest = 0;  // Of the state after it, taken at play time.

  bool operator==(const Event&) const = default;

  // Whether the two are the same event from the same sender, whenever each was sent.
  bool SameContent(const Event& other) const {
    return kind == other.kind && seat == other.seat && sender == other.sender && body == other.body;
  }
};

}  // namespace scoresheet
