// The game in words and drawings. Nothing here affects play.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/games/chess/position.h"
#include "scoresheet/chess/v1/chess.pb.h"
#include "scoresheet/v1/ruleset.pb.h"

namespace scoresheet::chess {

// The six modifiers and the three presets; in version 2, also auras and the profile's custom
// modifiers. Their values are set piece by piece, so there are no stacks to describe. The profile
// may have errors.
std::vector<scoresheet::v1::CatalogueEntry> ChessCatalogue(const v1::Profile& profile, int version);

// "aura of the white bishop on c1", "shield, 2 more turns".
std::string LoanSource(const Position& position, const Loan& loan);

// A piece's attributes, and the sources of each. The subject "e4" is the piece that stands there,
// and "id:e2" the one that started there.
absl::StatusOr<std::vector<scoresheet::v1::Attribute>> InspectPiece(const Position& position,
                                                                    std::string_view subject);

// The board from White's side, in FEN's letters, with a line on how the game stands and one for
// each piece that is modified or wounded.
std::string DrawBoard(const v1::State& state);

}  // namespace scoresheet::chess
