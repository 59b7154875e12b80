#pragma once

#include <string>
#include <vector>

#include "scoresheet/chess/v1/chess.pb.h"
#include "scoresheet/v1/ruleset.pb.h"

namespace scoresheet::chess {

// The paths of the fields that only version 2 plays.
std::vector<std::string> Version2Fields(const v1::Profile& profile);

// Where a Chess960 layout is yet to be drawn, the profile must suit every one of them.
std::vector<scoresheet::v1::Problem> ValidateProfile(const v1::Profile& profile,
                                                     const v1::Setup& setup, int version);

}  // namespace scoresheet::chess
