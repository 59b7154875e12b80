#pragma once

#include <memory>

#include "engine/core/ruleset.h"

namespace scoresheet::chess {

// Looks one move ahead: it mates if it can, takes what pays, keeps its pieces out of harm and
// cramps the opponent. Failing a mate it claims any draw, so that its games end.
std::unique_ptr<Bot> NewChessBot();

}  // namespace scoresheet::chess
