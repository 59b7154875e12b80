#include "engine/core/endings.h"

#include <set>

#include "engine/core/message.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

std::set<Seat> SeatsOtherThan(Seat seat, uint32_t seats) {
  std::set<Seat> others;
  for (Seat other = 0; other < seats; ++other) {
    if (other != seat) others.insert(other);
  }
  return others;
}

}  // namespace

v1::Outcome Outcome::ToProto() const {
  v1::Outcome outcome;
  outcome.set_reason(reason);
  outcome.mutable_winners()->Add(winners.begin(), winners.end());
  outcome.set_detail(detail);
  return outcome;
}

absl::StatusOr<std::string> ResolveEnding(const v1::Ending& ending, Seat seat, uint32_t seats) {
  const v1::EndReason reason = ending.reason();
  if (!v1::EndReason_IsValid(reason) || reason == v1::END_REASON_UNSPECIFIED ||
      reason == v1::END_REASON_RULES) {
    return Invalid("end.reason: expected RESIGNED, AGREED, TIMEOUT, ABANDONED or DECLARED");
  }
  std::set<Seat> winners(ending.winners().begin(), ending.winners().end());
  if (!winners.empty() && *winners.rbegin() >= seats) {
    return Invalid("end.winners: there is no seat {}", *winners.rbegin());
  }
  if (reason == v1::END_REASON_AGREED && !winners.empty()) {
    return Invalid("end.winners: an agreed draw has no winners");
  }
  if (reason == v1::END_REASON_RESIGNED) {
    const std::set<Seat> others = SeatsOtherThan(seat, seats);
    if (!winners.empty() && winners != others) {
      return Invalid("end.winners: when seat {} resigns, the winners are the other seats", seat);
    }
    winners = others;
  }
  if (ending.no_winner() && !winners.empty()) {
    return Invalid("end.no_winner: this ending has winners");
  }

  v1::Ending resolved;
  resolved.set_reason(reason);
  resolved.mutable_winners()->Add(winners.begin(), winners.end());
  return CanonicalBytes(resolved);
}

absl::StatusOr<std::string> ResolveEnding(const v1::NewEvent& request, uint32_t seats) {
  v1::Ending ending = request.end();
  const bool forfeit =
      ending.reason() == v1::END_REASON_TIMEOUT || ending.reason() == v1::END_REASON_ABANDONED;
  if (forfeit && request.has_seat() && ending.winners().empty() && !ending.no_winner()) {
    for (const Seat other : SeatsOtherThan(request.seat(), seats)) ending.add_winners(other);
  }
  return ResolveEnding(ending, request.seat(), seats);
}

absl::StatusOr<std::optional<Outcome>> ApplyEnding(const Event& event, uint32_t seats,
                                                   SeatSet& agreed) {
  v1::Ending ending;
  if (!ending.ParseFromString(event.body)) return Invalid("the ending does not decode");
  if (event.sender == Sender::kSeat && ending.reason() == v1::END_REASON_AGREED) {
    if ((agreed & SeatBit(event.seat)) != 0) return Illegal("your offer of a draw still stands");
    agreed |= SeatBit(event.seat);
    if (agreed != AllSeats(seats)) return std::nullopt;
  } else if (event.sender == Sender::kSeat && ending.reason() != v1::END_REASON_RESIGNED) {
    return Refuse(v1::REASON_NOT_ALLOWED,
                  "a seat may resign or agree to a draw; other endings are the referee's");
  }
  return Outcome{ending.reason(), {ending.winners().begin(), ending.winners().end()}};
}

}  // namespace scoresheet
