#pragma once

#include <string>

#include "scoresheet/chess/v1/chess.pb.h"

namespace scoresheet::chess {

// The board from White's side, in FEN's letters, with a line on how the game stands and one for
// each piece that is modified or wounded.
std::string DrawBoard(const v1::State& state);

}  // namespace scoresheet::chess
