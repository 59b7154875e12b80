// Between the engine's types and the game's protobuf messages.

#pragma once

#include <memory>

#include "engine/games/chess/action.h"
#include "engine/games/chess/notation.h"
#include "engine/games/chess/types.h"
#include "scoresheet/chess/v1/chess.pb.h"

namespace scoresheet::chess {

inline v1::Color ToProto(Color color) {
  return color == kWhite ? v1::COLOR_WHITE : v1::COLOR_BLACK;
}
inline Color FromProto(v1::Color color) { return color == v1::COLOR_BLACK ? kBlack : kWhite; }

inline v1::PieceType ToProto(Kind kind) { return static_cast<v1::PieceType>(kind); }
inline Kind FromProto(v1::PieceType type) {
  return v1::PieceType_IsValid(type) ? static_cast<Kind>(type) : kNoKind;
}

inline std::unique_ptr<v1::Action> ToProto(const StoredAction& stored) {
  auto action = std::make_unique<v1::Action>();
  if (stored.claims_draw()) {
    action->mutable_claim_draw();
  } else {
    action->set_move(ToUci(stored.move));
  }
  if (stored.clock_ms) action->set_clock_ms(*stored.clock_ms);
  if (stored.elapsed_ms) action->set_elapsed_ms(*stored.elapsed_ms);
  return action;
}

}  // namespace scoresheet::chess
