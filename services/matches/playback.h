#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/fold.h"
#include "services/matches/repository.h"

namespace scoresheet {

// Fails as PAST_THE_END.
absl::Status CheckHasTurn(const MatchRecord& match, uint32_t turn);

// A snapshot is taken right after every action whose turn is a multiple of this, so reaching any
// turn of any match folds fewer actions than this.
inline constexpr uint32_t kTurnsPerSnapshot = 256;

constexpr bool IsSnapshotPoint(const Event& event) {
  return IsTurn(event.kind) && event.turn % kTurnsPerSnapshot == 0;
}

std::string SnapshotKey(std::string_view match, uint32_t turn);

// A fold that follows a stored match. Every step is checked against the digest recorded at play
// time, so it fails rather than show a state that never was. Snapshots only save time: a wrong one
// is passed over, and a missing one is made again.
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
    if (request.has_turn()) return AtTurn(repository, match, request.turn());
    return AfterEvents(repository, match, match.events);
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
  Playback(Store& store, const std::string& match, Fold fold, uint32_t after)
      : store_(&store), match_(match), fold_(std::move(fold)), reader_(store, match, after) {}

  // At the best snapshot up to `turn`, or at the start.
  static absl::StatusOr<Playback> Near(const MatchRepository& repository, const MatchRecord& match,
                                       uint32_t turn);

  Store* store_;
  std::string match_;
  Fold fold_;
  EventReader reader_;
  const Event* peeked_ = nullptr;
  std::vector<uint32_t> missing_snapshots_;  // Their turns, the nearest last.
};

}  // namespace scoresheet
