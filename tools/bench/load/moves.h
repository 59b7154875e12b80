#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scoresheet/v1/event.pb.h"

namespace scoresheet::load {

// One chess game, as long as any run needs: random legal moves in UCI, with captures only when
// forced, so that the board stays full. Every match plays it, and the peers store the same bytes.
struct Moves {
  explicit Moves(uint32_t count);

  google::protobuf::Arena arena;
  std::vector<v1::NewEvent*> events;
  std::vector<std::string> bytes;  // Each event, serialised.
};

}  // namespace scoresheet::load
