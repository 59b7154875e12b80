#include "engine/games/relics/move.h"

#include <memory>

#include "engine/core/status.h"

namespace scoresheet::relics {

absl::StatusOr<Move> Move::FromAction(const v1::Action& action) {
  if (action.has_start_battle()) return Move{Kind::kStartBattle};
  if (action.has_step()) return Move{Kind::kStep, action.step().target()};
  if (action.has_pick_relic()) return Move{Kind::kPickRelic, action.pick_relic().relic()};
  return Invalid("action: expected one of start_battle, step or pick_relic");
}

absl::StatusOr<Move> Move::Unpack(std::string_view bytes) {
  if (!bytes.empty()) {
    const Move move{static_cast<Kind>(bytes.front()), bytes.substr(1)};
    const bool takes_id = move.kind == Kind::kStep || move.kind == Kind::kPickRelic;
    if (takes_id ? IsUtf8(move.id) : move.kind == Kind::kStartBattle && move.id.empty()) {
      return move;
    }
  }
  return Invalid("the bytes are not an action of relics");
}

MessagePtr Move::ToAction() const {
  auto action = std::make_unique<v1::Action>();
  switch (kind) {
    case Kind::kStartBattle:
      action->mutable_start_battle();
      break;
    case Kind::kStep:
      action->mutable_step()->set_target(std::string(id));
      break;
    case Kind::kPickRelic:
      action->mutable_pick_relic()->set_relic(std::string(id));
      break;
  }
  return action;
}

std::string Move::Pack() const { return static_cast<char>(kind) + std::string(id); }

}  // namespace scoresheet::relics
