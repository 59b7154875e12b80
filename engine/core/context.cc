#include "engine/core/context.h"

#include "engine/core/status.h"

namespace scoresheet {

uint32_t Context::turn() { return HasTurn() ? turn_->number : 0; }

int64_t Context::now_ms() { return HasTurn() ? turn_->clock.now_ms() : 0; }

Sender Context::sender() { return HasTurn() ? turn_->sender : Sender::kServer; }

void Context::SetTimer(std::string_view name, int64_t ms, Audience audience) {
  if (HasTurn()) status_.Update(turn_->clock.Set(name, ms, audience));
}

void Context::ClearTimer(std::string_view name) {
  if (HasTurn()) turn_->clock.Clear(name);
}

void Context::Eliminate(Seat seat) {
  if (!HasTurn()) return;
  if (seat >= turn_->seats) return status_.Update(Invalid("there is no seat {}", seat));
  if ((turn_->eliminated & SeatBit(seat)) != 0) return;
  turn_->eliminated |= SeatBit(seat);
  Emit([&] {
    return Effect{.kind = effect_kind::kEliminated,
                  .source = "rules",
                  .target = fmt::format("seat {}", seat),
                  .audience = Audience::Everyone(),
                  .seat = seat,
                  .text = fmt::format("Seat {} is eliminated.", seat)};
  });
}

void Context::Retract(int64_t turn) {
  if (!HasTurn()) return;
  if (turn < 1 || turn >= turn_->number) {
    return status_.Update(Invalid("turn {} cannot retract turn {}", turn_->number, turn));
  }
  Emit([&] {
    return Effect{.kind = effect_kind::kRetracted,
                  .source = "rules",
                  .target = fmt::format("turn {}", turn),
                  .value = turn,
                  .audience = Audience::Everyone(),
                  .text = fmt::format("Turn {} is taken back.", turn),
                  .retracts = static_cast<uint32_t>(turn)};
  });
}

bool Context::HasTurn() {
  if (turn_ != nullptr) return true;
  status_.Update(Invalid("time, timers, leavers and undo need RulesetInfo::api_version 2"));
  return false;
}

}  // namespace scoresheet
