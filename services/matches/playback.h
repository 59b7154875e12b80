#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/fold.h"
#include "services/matches/repository.h"
#include "services/matches/snapshots.h"

namespace scoresheet {

// Fails as PAST_THE_END.
absl::Status CheckHasTurn(const MatchRecord& match, uint32_t turn);

// Fails as PAST_THE_END.
absl::Status CheckHasEvents(const MatchRecord& match, uint32_t events);

// Fold::Replay, with the match and the turn in its error.
absl::Status ReplayEvent(std::string_view match, const Event& event, Fold& fold,
                         std::vector<Effect>* effects);

// A fold that follows a stored match. Every step is checked against the digest recorded at play
// time, so it fails rather than show a state that never was. It starts from the nearest snapshot,
// in memory or in the store. Snapshots only save time: a wrong one is passed over, and a missing
// one is made again.
class Playback {
 public:
  static absl::StatusOr<Playback> FromStart(const MatchRepository& repository,
                                            const MatchRecord& match,
                                            std::vector<Effect>* effects = nullptr);

  // Right after that action.
  static absl::StatusOr<Playback> AtTurn(const MatchRepository& repository,
                                         const MatchRecord& match, uint32_t turn);

  static absl::StatusOr<Playback> AfterEvents(const MatchRepository& repository,
                                              const MatchRecord& match, uint32_t events);

  // At the request's `turn`, or after the last event if it has none.
  static absl::StatusOr<Playback> AtRequestedTurn(const MatchRepository& repository,
                                                  const MatchRecord& match, const auto& request) {
    const bool latest =
        !request.has_turn() || (request.turn() == match.turns && match.turns == match.events);
    return latest ? Latest(repository, match) : AtTurn(repository, match, request.turn());
  }

  // The next event, not yet applied. The match must have reached `until`, which lies ahead.
  absl::StatusOr<const Event*> Peek(uint32_t until);

  // Applies the next event. It stays valid until the next call.
  absl::StatusOr<const Event*> Advance(uint32_t until, std::vector<Effect>* effects = nullptr);

  absl::Status AdvanceTo(uint32_t events);

  // Frees what was read ahead, before a wait. Not between Peek and Advance.
  void Trim() { reader_.Trim(); }

  const Fold& fold() const { return fold_; }
  uint32_t events() const { return fold_.tally().events(); }
  Fold TakeFold() && { return std::move(fold_); }

 private:
  Playback(const Store& store, const MatchRecord& match, Fold fold, uint32_t after)
      : match_(match.id), fold_(std::move(fold)), reader_(store, match, after) {}

  // After `events`, of which `turn` are turns, or with no `events` right after that turn.
  struct Target {
    uint32_t turn = 0;
    std::optional<uint32_t> events;
  };

  // After the last event. It leaves the state in memory, for the next read.
  static absl::StatusOr<Playback> Latest(const MatchRepository& repository,
                                         const MatchRecord& match);

  static absl::StatusOr<Playback> Seek(const MatchRepository& repository, const MatchRecord& match,
                                       Target target);

  // At the best snapshot up to `target`, or at the start.
  static absl::StatusOr<Playback> Near(const MatchRepository& repository, const MatchRecord& match,
                                       Target target);

  std::string match_;
  Fold fold_;
  EventReader reader_;
  const Event* peeked_ = nullptr;
};

}  // namespace scoresheet
