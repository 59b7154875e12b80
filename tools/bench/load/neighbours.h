#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "tools/client/client.h"

namespace scoresheet::load {

// Makes one kind of trouble for `seconds`: polls, script, verify, preview, erasures or followers.
// `match_id` names the matches that are being played. Returns how many answers or pages it got.
absl::StatusOr<uint64_t> BeBadNeighbour(const std::string& kind, Client client, double seconds,
                                        const std::function<std::string(uint32_t)>& match_id);

}  // namespace scoresheet::load
