#include "engine/core/endings.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "engine/core/message.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

bool IsForfeit(v1::EndReason reason) {
  return reason == v1::END_REASON_TIMEOUT || reason == v1::END_REASON_ABANDONED;
}

bool GivesPlaces(const v1::Ending& ending) {
  return !ending.ranks().empty() || !ending.scores().empty();
}

// Whether the request is about one seat's going, and leaves open what comes of it.
bool NamesLeaver(const v1::NewEvent& request) {
  const v1::Ending& ending = request.end();
  if (ending.reason() == v1::END_REASON_RESIGNED) return true;
  return IsForfeit(ending.reason()) && request.has_seat() && ending.winners().empty() &&
         !ending.no_winner() && ending.ranks().empty();
}

absl::Status OnlyTheReferee() {
  return Refuse(v1::REASON_NOT_ALLOWED,
                "a seat may resign or agree to a draw; other endings are the referee's");
}

absl::StatusOr<v1::Ending> CompleteEnding(const v1::NewEvent& request, uint32_t seats,
                                          SeatSet in_play) {
  const v1::Ending& ending = request.end();
  std::set<Seat> winners(ending.winners().begin(), ending.winners().end());
  if (!winners.empty() && *winners.rbegin() >= seats) {
    return Invalid("end.winners: there is no seat {}", *winners.rbegin());
  }
  const bool agreed = ending.reason() == v1::END_REASON_AGREED;
  if (agreed && !winners.empty()) return Invalid("end.winners: an agreed draw has no winners");
  if (NamesLeaver(request)) {
    std::set<Seat> others;
    for (const Seat seat : SeatsIn(in_play & ~SeatBit(request.seat()))) others.insert(seat);
    if (!winners.empty() && winners != others) {
      return Invalid("end.winners: when seat {} resigns, the winners are the other seats",
                     request.seat());
    }
    winners = others;
  }
  if (ending.no_winner() && !winners.empty()) {
    return Invalid("end.no_winner: this ending has winners");
  }

  const absl::StatusOr<Outcome> outcome =
      ReadResult(ending.reason(),
                 {.winners = {winners.begin(), winners.end()},
                  .ranks = {ending.ranks().begin(), ending.ranks().end()},
                  .scores = {ending.scores().begin(), ending.scores().end()},
                  .no_winner = ending.no_winner() || agreed || NamesLeaver(request)},
                 seats);
  if (!outcome.ok()) return Invalid("end.{}", MessageOf(outcome.status()));
  v1::Ending whole;
  whole.set_reason(outcome->reason);
  whole.mutable_winners()->Add(outcome->winners.begin(), outcome->winners.end());
  whole.mutable_ranks()->Add(outcome->ranks.begin(), outcome->ranks.end());
  whole.mutable_scores()->Add(outcome->scores.begin(), outcome->scores.end());
  return whole;
}

}  // namespace

v1::Outcome Outcome::ToProto() const {
  v1::Outcome outcome;
  outcome.set_reason(reason);
  outcome.mutable_winners()->Add(winners.begin(), winners.end());
  outcome.set_detail(detail);
  outcome.mutable_ranks()->Add(ranks.begin(), ranks.end());
  outcome.mutable_scores()->Add(scores.begin(), scores.end());
  return outcome;
}

absl::StatusOr<Outcome> ReadResult(v1::EndReason reason, GameResult result, uint32_t seats) {
  for (const auto& [name, size] :
       {std::pair("ranks", result.ranks.size()), std::pair("scores", result.scores.size())}) {
    if (size == 0 || size == seats) continue;
    return Invalid("{}: expected one for each of {} seats, found {}", name, seats, size);
  }
  const bool by_rank = result.winners.empty() && !result.no_winner;
  for (Seat seat = 0; seat < result.ranks.size(); ++seat) {
    const uint32_t rank = result.ranks[seat];
    if (rank < 1 || rank > seats) {
      return Invalid("ranks: seat {}'s is {}, and not from 1 to {}", seat, rank, seats);
    }
    if (by_rank && rank == 1) result.winners.push_back(seat);
  }
  if (!result.ranks.empty()) {
    if (std::ranges::min(result.ranks) != 1) return Invalid("ranks: no seat is ranked 1");
    for (const Seat winner : result.winners) {
      for (Seat seat = 0; seat < seats && winner < seats; ++seat) {
        if (result.ranks[seat] < result.ranks[winner] &&
            std::ranges::count(result.winners, seat) == 0) {
          return Invalid("ranks: seat {} wins, but seat {} is ranked above it", winner, seat);
        }
      }
    }
  }
  for (double& score : result.scores) {
    if (!std::isfinite(score)) return Invalid("scores: {} is not a finite number", score);
    score += 0.0;  // Makes -0 a plain 0, which has other bits.
  }
  return Outcome{reason, std::move(result.winners), std::move(result.detail),
                 std::move(result.ranks), std::move(result.scores)};
}

absl::Status ResolveEnding(const v1::NewEvent& request, const RulesetInfo& rules, uint32_t seats,
                           SeatSet in_play, Event& event) {
  const v1::Ending& ending = request.end();
  const v1::EndReason reason = ending.reason();
  if (!v1::EndReason_IsValid(reason) || reason == v1::END_REASON_UNSPECIFIED ||
      reason == v1::END_REASON_RULES) {
    return Invalid("end.reason: expected RESIGNED, AGREED, TIMEOUT, ABANDONED or DECLARED");
  }
  if (event.sender == Sender::kSeat && GivesPlaces(ending)) {
    return Refuse(v1::REASON_NOT_ALLOWED, "only the referee may give ranks or scores");
  }
  if (rules.api_version >= 2 && NamesLeaver(request)) {
    if (event.sender != Sender::kSeat && !request.has_seat()) {
      return Invalid("seat: say which seat resigns");
    }
    if ((in_play & SeatBit(event.seat)) == 0) return Illegal("seat {} is eliminated", event.seat);
    if (rules.handles_leavers) {
      if (!ending.winners().empty() || GivesPlaces(ending)) {
        return Invalid("end: the rules decide what follows when a seat leaves; give no result");
      }
      event.kind = EventKind::kLeave;
      event.body = Encode(reason);
      return absl::OkStatus();
    }
    if (reason == v1::END_REASON_RESIGNED && std::popcount(in_play) > 2) {
      return Illegal("these rules do not let one of three or more seats resign");
    }
  }
  ASSIGN_OR_RETURN(const v1::Ending whole, CompleteEnding(request, seats, in_play));
  event.kind = EventKind::kEnd;
  event.body = CanonicalBytes(whole);
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Outcome>> ApplyEnding(const Event& event, SeatSet in_play,
                                                   SeatSet& agreed) {
  v1::Ending ending;
  if (!ending.ParseFromString(event.body)) return Invalid("the ending does not decode");
  if (event.sender == Sender::kSeat && ending.reason() == v1::END_REASON_AGREED) {
    if ((agreed & SeatBit(event.seat)) != 0) return Illegal("your offer of a draw still stands");
    agreed |= SeatBit(event.seat);
    if (agreed != in_play) return std::nullopt;
  } else if (event.sender == Sender::kSeat && ending.reason() != v1::END_REASON_RESIGNED) {
    return OnlyTheReferee();
  }
  return Outcome{.reason = ending.reason(),
                 .winners = {ending.winners().begin(), ending.winners().end()},
                 .ranks = {ending.ranks().begin(), ending.ranks().end()},
                 .scores = {ending.scores().begin(), ending.scores().end()}};
}

absl::StatusOr<v1::EndReason> ReadLeave(const Event& event) {
  v1::EndReason reason = v1::END_REASON_UNSPECIFIED;
  if (!Decode(event.body, reason) || (reason != v1::END_REASON_RESIGNED && !IsForfeit(reason))) {
    return Invalid("the leave does not decode");
  }
  if (event.sender == Sender::kSeat && IsForfeit(reason)) return OnlyTheReferee();
  return reason;
}

}  // namespace scoresheet
