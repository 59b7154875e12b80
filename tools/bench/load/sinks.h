// The three databases, behind one interface, so that one loop drives them all.

#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "tools/bench/load/games.h"

namespace scoresheet::load {

struct Match {
  // The game's spec, with this match's id. It has players of its own if the game has none.
  v1::MatchSpec Spec() const;

  // Where a write of up to `count` more events ends.
  uint32_t After(uint32_t count) const {
    return std::min<uint32_t>(events + count, game->events.size());
  }
  bool over() const { return events == game->events.size(); }

  std::string id;
  const Game* game;
  uint32_t events = 0;
};

// One client's connection.
class Sink {
 public:
  virtual ~Sink() = default;

  virtual absl::Status Create(const Match& /*match*/) { return absl::OkStatus(); }

  // Adds up to `count` moves to each match, and returns once they are durable.
  virtual absl::Status Write(std::span<const Match> matches, uint32_t count) = 0;
};

// `target` is redis://HOST:PORT, postgres://... or a Scoresheet server's HOST:PORT.
absl::StatusOr<std::unique_ptr<Sink>> OpenSink(const std::string& target, const std::string& token);

}  // namespace scoresheet::load
