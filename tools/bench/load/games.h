#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "scoresheet/v1/log_service.pb.h"

namespace scoresheet::load {

// What a match plays. The peers store the same bytes.
struct Game {
  v1::MatchSpec spec;
  std::vector<v1::NewEvent> events;
  std::vector<std::string> bytes;  // Each event, serialised.
};

// Chess, as long as any run needs: random legal moves in UCI, with captures only when forced, so
// that the board stays full.
Game EndlessGame(uint32_t moves);

// The games of a PGN file or a match file, with their players, labels and endings.
absl::StatusOr<std::vector<Game>> ReadGames(const std::string& path);

}  // namespace scoresheet::load
