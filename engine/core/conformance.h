#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "engine/core/ruleset.h"

namespace scoresheet {

class Fold;

struct ConformanceOptions {
  // JSON, as in a match file.
  std::string setup = "{}";
  std::string profile = "{}";

  // Profiles that the referee swaps in now and then.
  std::vector<std::string> swaps;

  // For a game that cannot list its legal actions: the seats play these in turn.
  std::vector<std::string> actions;

  uint32_t matches = 6;
  uint32_t max_turns = 200;

  // Called after each turn that passes.
  std::function<void()> on_turn;

  uint32_t seats = 0;  // Unset, the fewest that the game allows.

  // Called with the last state of each match, which `max_turns` may have cut short.
  std::function<void(const Fold&)> on_last_state;
};

// Fails, naming the field, if `info` lacks one of its messages.
absl::Status CheckInfo(const RulesetInfo& info);

// Plays seeded matches, at random and with the ruleset's bots in turn, and checks at every turn
// the invariants that the rest of Scoresheet relies on:
//
//   - a match that goes on has a legal action or a timer, and every listed action is accepted;
//   - the next timer is handled, and each seat's leaving is either handled or refused;
//   - a stored action unpacks, in either form, to one that resolves to the same bytes;
//   - a refusal changes nothing;
//   - snapshot, restore and continue equals a straight run, in digests, views and effects;
//   - effects on and off give the same digests, and so does a replay of the log;
//   - states and effects keep within their limits, and can be drawn and described.
//
// In every third match timers also fire and seats leave, now and then.
//
// A failure names the seed, the turn and the invariant that was violated.
absl::Status CheckConformance(const Ruleset& ruleset, const ConformanceOptions& options = {});

}  // namespace scoresheet
