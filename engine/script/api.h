// What a script reaches through `ctx`, in any language. A runtime binds these functions.
//
// A failure as INVALID_REQUEST is a bad argument: it has changed nothing, and the runtime raises it
// as an ordinary error. Any other failure ends the call, whatever the script catches.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/ruleset.h"
#include "engine/script/runtime.h"

namespace scoresheet::script {

// ctx.turn, ctx.now and ctx.sender: of this turn, or of the last where the script only reads.
struct TurnInfo {
  uint32_t number = 0;
  int64_t now_ms = 0;
  Sender sender = Sender::kServer;

  std::string_view sender_name() const;

  static void Fields(auto& self, auto& visit) { visit(self.number, self.now_ms, self.sender); }
};

// One call of a hook.
struct Call {
  const Declarations& script;
  uint32_t seats = 0;
  std::string_view profile;  // As JSON.
  TurnInfo turn;
  std::optional<Seat> seat;    // A bot's, which is told no sender.
  Context* context = nullptr;  // Null where the script may only read.
  Random* dice = nullptr;      // The match's, or a bot's own, or null.

  // What the call leaves.
  std::optional<GameResult> result;
  std::string printed;
  size_t effect_bytes = 0;
  uint64_t steps = 0;

  Pass pass() const { return context != nullptr ? context->pass() : Pass::kAdmission; }
};

absl::Status Emit(Call& call, const Value& effect);
absl::Status Finish(Call& call, const Value& result);
absl::Status Reject(const Call& call, std::string_view reason);  // It always fails.
absl::Status SetTimer(const Call& call, const Value& name, const Value& ms,
                      const Value& visible_to);
absl::Status ClearTimer(const Call& call, const Value& name);
absl::Status Eliminate(const Call& call, const Value& seat);
absl::Status Retract(Call& call, const Value& turn);

// The stream of a language's own random function.
inline constexpr std::string_view kRandomStream = "random";

// Uniform in [0, bound). `function` is what the script called. The stream's name has at most
// kWordBytes, and `bound` is at least 1.
absl::StatusOr<uint32_t> Roll(const Call& call, std::string_view function, std::string_view stream,
                              uint32_t bound);

// ctx.random: from 1 to `sides`.
absl::StatusOr<uint32_t> RollDie(const Call& call, std::string_view stream, int64_t sides);

// Uniform in [0, 1), with 53 bits, from kRandomStream.
absl::StatusOr<double> RollFraction(const Call& call, std::string_view function);

// Adds a line of printable text. Of a long output, the end is kept.
void Print(Call& call, std::string_view line);

}  // namespace scoresheet::script
