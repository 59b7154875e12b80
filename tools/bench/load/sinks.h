// The three databases, behind one interface, so that one loop drives them all.

#pragma once

#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "tools/bench/load/moves.h"

namespace scoresheet::load {

struct Match {
  std::string id;
  uint32_t events = 0;
};

// One client's connection.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual absl::Status Create(const Match& /*match*/) { return absl::OkStatus(); }

  // Adds the next `count` moves to each match, and returns once they are durable.
  virtual absl::Status Write(std::span<const Match> matches, uint32_t count) = 0;
};

// `target` is redis://HOST:PORT, postgres://... or a Scoresheet server's HOST:PORT.
absl::StatusOr<std::unique_ptr<Sink>> OpenSink(const std::string& target, const std::string& token,
                                               const Moves& moves);

}  // namespace scoresheet::load
