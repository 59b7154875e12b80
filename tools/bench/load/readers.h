#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "tools/client/client.h"

namespace scoresheet::load {

struct Readers {
  uint32_t followers = 0;  // The two seats, a spectator and an auditor, in turn.
  bool reads_state = false;
};

// Plays a match of the script "deck". Each move waits until all the readers have had the last.
absl::Status PlayWithReaders(Readers readers, Client client, const std::string& match,
                             uint32_t moves);

}  // namespace scoresheet::load
