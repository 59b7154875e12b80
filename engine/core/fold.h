#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/effect.h"
#include "engine/core/endings.h"
#include "engine/core/event.h"
#include "engine/core/match_clock.h"
#include "engine/core/ruleset.h"
#include "engine/core/swaps.h"
#include "engine/core/tally.h"
#include "engine/core/terms.h"

namespace scoresheet {

// A match's state, and the pure reducer that moves it on: the game's own rules, wrapped in what
// every game shares (dice, time, profile swaps, endings, limits and digests). Its state depends
// only on the terms and the events applied. Used by one thread at a time.
//
// Wherever `effects` is asked for, those of the step are appended to it, and null turns them off.
class Fold {
 public:
  // Turn 0. For a match that has been started before, `pass` is kReplay.
  static absl::StatusOr<Fold> Start(Terms terms, std::vector<Effect>* effects = nullptr,
                                    Pass pass = Pass::kAdmission);

  // The state that `Snapshot` saved, in a match on the same terms.
  static absl::StatusOr<Fold> Restore(Terms terms, std::string_view snapshot);
  std::string Snapshot() const;

  // Reads a request against the current state: the event's kind, seat, sender and body.
  absl::StatusOr<Event> Resolve(const v1::NewEvent& request) const;

  // Applies a resolved event, and fills in its sequence, turn, number and digest.
  // A refusal changes nothing, unless it leaves the fold `spent`.
  absl::Status Apply(Event& event, std::vector<Effect>* effects = nullptr);

  // Applies a recorded event, and fails as DAMAGED unless all comes out as it did at play time.
  // After a failure the fold is of no further use.
  absl::Status Replay(const Event& recorded, std::vector<Effect>* effects = nullptr);

  // For a preview: from now on, timer events are taken where the log has them.
  void TakeTimersAsRecorded() { timing_ = MatchClock::Timing::kAsRecorded; }

  const Terms& terms() const { return terms_; }
  const Ruleset& ruleset() const { return *terms_.ruleset; }
  const Game& game() const { return *game_; }
  const Message& setup() const { return *setup_; }
  const Message& profile() const { return *profile_; }  // The one in force.
  const Tally& tally() const { return tally_; }
  const Swaps& swaps() const { return swaps_; }
  bool swapped() const { return swapped_profile_.has_value(); }
  const MatchClock& clock() const { return clock_; }
  SeatSet eliminated() const { return eliminated_; }
  SeatSet in_play() const { return AllSeats(terms_.seats) & ~eliminated_; }
  SeatSet agreed() const { return agreed_; }
  const std::optional<Outcome>& outcome() const { return outcome_; }
  bool finished() const { return outcome_.has_value(); }
  uint32_t turn() const { return tally_.turn(); }
  bool drew() const { return random_.streams() > 0; }  // The rules have used the seed.
  uint64_t digest() const { return digest_; }
  size_t state_bytes() const { return state_bytes_; }  // Of the game's fingerprint.

  // A turn took the state past its limit, or misused its context. That shows only afterwards, and a
  // game cannot undo, so the fold refuses all else. The match goes on in a fresh fold of its
  // accepted events.
  bool spent() const { return !spent_.ok(); }

  // None once the match is over, or the seat is eliminated.
  absl::StatusOr<std::vector<MessagePtr>> LegalActions(Seat seat) const;

 private:
  explicit Fold(Terms terms);
  static absl::StatusOr<Fold> StartWith(decltype(&Ruleset::Start) start, Terms terms,
                                        std::vector<Effect>* effects, Pass pass);

  bool has_clock() const { return ruleset().info().api_version >= 2; }
  absl::Status CheckOpen() const;
  absl::Status CheckSender(const Event& event) const;
  absl::Status Step(const Event& event, std::vector<Effect>* effects, Pass pass);
  absl::Status Transact(const Event& event, Turn* turn, std::vector<Effect>* effects, Pass pass);
  absl::Status Reduce(const Event& event, Context& context);
  absl::Status Play(const Event& event, Context& context);
  void SwapProfile(std::string profile, Context& context);
  absl::Status Settle(const Context& context, Turn* turn);
  absl::Status TakeDigest();

  Terms terms_;
  uint64_t terms_hash_ = 0;
  MessagePtr setup_;
  MessagePtr profile_;
  std::optional<std::string> swapped_profile_;  // The bytes of `profile_`, once it is swapped.
  uint64_t profile_hash_ = 0;
  Random random_;
  std::unique_ptr<Game> game_;
  Tally tally_;
  Swaps swaps_;
  MatchClock clock_;
  MatchClock::Timing timing_ = MatchClock::Timing::kEnforced;
  uint32_t state_bytes_ = 0;
  SeatSet eliminated_ = 0;
  SeatSet agreed_ = 0;
  std::optional<Outcome> outcome_;
  uint64_t digest_ = 0;
  absl::Status spent_;
};

// The server's event that fires a timer.
v1::NewEvent TimerRequest(const Timer& timer);

}  // namespace scoresheet
