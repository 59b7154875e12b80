#include "engine/core/playout.h"

#include "engine/core/payload.h"
#include "engine/core/status.h"

namespace scoresheet {

Playout::Playout(const Fold& fold, const Bytes32& bot_seed, Style style) : random_(bot_seed) {
  if (style == Style::kRandom) return;
  for (Seat seat = 0; seat < fold.terms().seats; ++seat) {
    bots_.push_back(fold.ruleset().NewBot(seat, fold.profile(), random_));
  }
}

std::optional<v1::NewEvent> Playout::Next(const Fold& fold) {
  const uint32_t seats = fold.terms().seats;
  for (uint32_t asked = 0; asked < seats; ++asked) {
    const Seat seat = next_seat_;
    next_seat_ = (next_seat_ + 1) % seats;
    const absl::StatusOr<MessagePtr> action = Choose(fold, seat);
    status_ = action.status();
    if (!action.ok()) return std::nullopt;
    if (*action == nullptr) continue;

    v1::NewEvent event;
    event.set_seat(seat);
    *event.mutable_action() = ToPayload(**action);
    return event;
  }
  const std::vector<Timer>& timers = fold.clock().timers();
  return timers.empty() ? std::nullopt : std::optional(TimerRequest(timers.front()));
}

absl::StatusOr<MessagePtr> Playout::Choose(const Fold& fold, Seat seat) {
  ASSIGN_OR_RETURN(std::vector<MessagePtr> legal, fold.LegalActions(seat));
  if (legal.empty()) return MessagePtr();
  if (bots_.empty()) {
    return std::move(legal[random_.Below("choice", static_cast<uint32_t>(legal.size()))]);
  }
  ASSIGN_OR_RETURN(const MessagePtr view, fold.game().View(Viewer::InSeat(seat)));
  bots_[seat]->Observe(fold.terms().seats, fold.turn(), fold.clock().now_ms());
  const size_t choice = bots_[seat]->Choose(*view, legal, random_);
  RETURN_IF_ERROR(bots_[seat]->status());
  return std::move(legal.at(choice));
}

}  // namespace scoresheet
