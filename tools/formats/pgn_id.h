#pragma once

#include <string>

#include "absl/status/status.h"
#include "scoresheet/v1/log_service.pb.h"

namespace scoresheet::formats {

// Gives a PGN game that has no id one made from these tags, such as "GameURL" or
// "Event,Round,White". If the game is not over, it drops the tags that later moves will outdate.
absl::Status IdentifyByTags(const std::string& names, v1::ImportedMatch& match);

}  // namespace scoresheet::formats
