#include "engine/games/chess/action.h"

#include "engine/core/bytes.h"

namespace scoresheet::chess {

std::string StoredAction::Pack() const {
  std::string bytes = {static_cast<char>(move.bits()), static_cast<char>(move.bits() >> 8)};
  if (clock_ms || elapsed_ms) bytes += Encode(clock_ms ? uint64_t{*clock_ms} + 1 : 0);
  if (elapsed_ms) bytes += Encode(*elapsed_ms);
  return bytes;
}

std::optional<StoredAction> StoredAction::Unpack(std::string_view bytes) {
  if (bytes.size() < 2) return std::nullopt;
  StoredAction action{
      Move::FromBits(static_cast<uint8_t>(bytes[0]) | static_cast<uint8_t>(bytes[1]) << 8)};
  if (!action.claims_draw() && !action.move.well_formed()) return std::nullopt;
  if (bytes.size() == 2) return action;

  ByteReader in(bytes.substr(2));
  uint64_t clock = 0;
  in(clock);
  if (clock != 0) action.clock_ms = static_cast<uint32_t>(clock - 1);
  if (!in.empty()) in(action.elapsed_ms.emplace());
  // An action has one encoding, so that a retry can be recognised by its bytes.
  if (action.Pack() != bytes) return std::nullopt;
  return action;
}

}  // namespace scoresheet::chess
