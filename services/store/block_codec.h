// Blocks as bytes: a storage::v1::EventBlock, which omits whatever can be derived.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "services/store/store.h"

namespace scoresheet {

// Moves the write's `blocks` to its `encoded`. It fails unless they follow on, are cut where blocks
// end, and hold only what can be kept: sequences and turns that count up, and seats within the
// limit.
absl::Status EncodeBlocks(MatchWrite& write);

// `block` must be one that EncodeBlocks would take.
std::string EncodeBlock(const Block& block);

// Empty if the bytes are not a block.
std::optional<Block> DecodeBlock(std::string_view bytes);

// A block that a store holds, or has lost. It is DAMAGED unless it starts with the event `first`
// and reaches at least to `last`.
absl::StatusOr<Block> DecodeStoredBlock(const std::optional<std::string_view>& bytes,
                                        uint32_t first, uint32_t last);

// One encoded block from its encoded parts. Empty unless each part follows on from the one before.
std::optional<std::string> JoinBlocks(std::span<const std::string_view> parts);

// How many turns came before `event`.
inline uint32_t TurnsBefore(const Event& event) {
  return event.turn - (IsTurn(event.kind) ? 1 : 0);
}

}  // namespace scoresheet
