#pragma once

#include <vector>

#include "scoresheet/chess/v1/chess.pb.h"
#include "scoresheet/v1/ruleset.pb.h"

namespace scoresheet::chess {

// Where a Chess960 layout is yet to be drawn, the profile must suit every one of them.
std::vector<scoresheet::v1::Problem> ValidateProfile(const v1::Profile& profile,
                                                     const v1::Setup& setup);

}  // namespace scoresheet::chess
