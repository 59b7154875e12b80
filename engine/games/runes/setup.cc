#include "engine/games/runes/setup.h"

#include <algorithm>

#include "engine/core/status.h"

namespace scoresheet::runes {
namespace {

absl::Status CheckSetupRange(std::string_view field, int32_t value, int32_t low, int32_t high) {
  if (value >= low && value <= high) return absl::OkStatus();
  return Invalid("setup.{}: {} is outside the range {} to {}", field, value, low, high);
}

absl::StatusOr<std::vector<Rune>> ReadRunes(const v1::Setup& setup) {
  RETURN_IF_ERROR(CheckLimit("setup.runes", setup.runes_size(), kMaxRunes, "runes"));
  std::vector<Rune> runes;
  for (const std::string& id : setup.runes()) {
    const absl::StatusOr<Rune> rune = FindRune(id);
    if (!rune.ok()) return Within(fmt::format("setup.runes[{}]", runes.size()), rune.status());
    if (!FactsOf(*rune).stacks && std::find(runes.begin(), runes.end(), *rune) != runes.end()) {
      return Invalid("setup.runes[{}]: {} does not stack, so give it once", runes.size(), id);
    }
    runes.push_back(*rune);
  }
  return runes;
}

}  // namespace

absl::StatusOr<Outset> ReadSetup(const v1::Setup& setup, const v1::Profile& profile) {
  Outset outset{.lives = setup.has_lives() ? setup.lives() : profile.lives(),
                .gold = setup.has_gold() ? setup.gold() : profile.gold()};
  RETURN_IF_ERROR(CheckSetupRange("lives", outset.lives, 1, kMaxStartingLives));
  RETURN_IF_ERROR(CheckSetupRange("gold", outset.gold, 0, kMaxStartingGold));
  ASSIGN_OR_RETURN(outset.runes, ReadRunes(setup));
  RETURN_IF_ERROR(CheckLimit("setup.boards", setup.boards_size(), kMaxFloors, "boards"));
  for (const v1::Layout& layout : setup.boards()) {
    ASSIGN_OR_RETURN(Board board,
                     Board::Read(layout, fmt::format("setup.boards[{}]", outset.boards.size())));
    outset.boards.push_back(std::move(board));
  }
  return outset;
}

}  // namespace scoresheet::runes
