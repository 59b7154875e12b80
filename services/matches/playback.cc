#include "services/matches/playback.h"

#include <algorithm>
#include <memory>

#include "engine/core/status.h"
#include "services/base/metrics.h"
#include "services/base/requester.h"
#include "services/matches/caches.h"

namespace scoresheet {
namespace {

metrics::Counter& events_replayed =
    metrics::CounterOf("events_replayed_total", "Stored events that were folded again.");

// The last state in memory that the stored match passes through on its way to that turn, and to so
// many events if they are given. Null if there is none.
absl::StatusOr<std::shared_ptr<const CachedState>> FindCachedState(
    const MatchRepository& repository, const MatchRecord& match, uint32_t turn,
    std::optional<uint32_t> events) {
  const auto kept = repository.caches().states.Find(match.id);
  if (kept == nullptr) return nullptr;
  MatchCaches::States states = *kept;
  std::ranges::sort(states, std::greater(), [](const auto& one) { return one->position.events; });
  for (const auto& state : states) {
    if (state->turn > turn || state->position.events > events.value_or(match.events)) continue;
    ASSIGN_OR_RETURN(const bool stored, repository.StartsWith(match, state->position));
    if (!stored) continue;
    if (events || state->turn < turn || state->position.events == turn) return state;
    ASSIGN_OR_RETURN(const Event last, repository.EventAt(match, state->position.events));
    if (IsTurn(last.kind)) return state;
  }
  return nullptr;
}

}  // namespace

absl::Status CheckHasTurn(const MatchRecord& match, uint32_t turn) {
  if (turn <= match.turns) return absl::OkStatus();
  return Refuse(v1::REASON_PAST_THE_END, "match {} has turns 0 to {}, and no turn {}",
                Quote(match.id), match.turns, turn);
}

absl::Status CheckHasEvents(const MatchRecord& match, uint32_t events) {
  if (events <= match.events) return absl::OkStatus();
  return Refuse(v1::REASON_PAST_THE_END, "match {} has {} events, not {}", Quote(match.id),
                match.events, events);
}

absl::Status ReplayEvent(std::string_view match, const Event& event, Fold& fold,
                         std::vector<Effect>* effects) {
  events_replayed.Increment();
  const absl::Status status = fold.Replay(event, effects);
  if (status.ok()) return absl::OkStatus();
  return Within(fmt::format("match {}, turn {}", Quote(match), event.turn), status);
}

absl::StatusOr<Playback> Playback::FromStart(const MatchRepository& repository,
                                             const MatchRecord& match,
                                             std::vector<Effect>* effects) {
  ASSIGN_OR_RETURN(Terms terms, repository.TermsOf(match));
  absl::StatusOr<Fold> fold = Fold::Start(std::move(terms), effects, Pass::kReplay);
  if (!fold.ok() || fold->digest() != match.header.start_digest()) {
    return Damaged("match {}: turn 0 is not what was recorded at play time", Quote(match.id));
  }
  return Playback(repository.store(), match, *std::move(fold), 0);
}

absl::StatusOr<Playback> Playback::AtTurn(const MatchRepository& repository,
                                          const MatchRecord& match, uint32_t turn) {
  RETURN_IF_ERROR(CheckHasTurn(match, turn));
  return Seek(repository, match, {.turn = turn});
}

absl::StatusOr<Playback> Playback::AfterEvents(const MatchRepository& repository,
                                               const MatchRecord& match, uint32_t events) {
  RETURN_IF_ERROR(CheckHasEvents(match, events));
  uint32_t turn = std::min(events, match.turns);
  if (events > 0 && events < match.events && match.turns < match.events) {
    ASSIGN_OR_RETURN(const Event last, repository.EventAt(match, events));
    turn = last.turn;
  }
  return Seek(repository, match, {turn, events});
}

absl::StatusOr<Playback> Playback::Latest(const MatchRepository& repository,
                                          const MatchRecord& match) {
  if (match.events == 0) return FromStart(repository, match);
  // The chain first: after a rewind in between, the state is kept under a value that is gone.
  ASSIGN_OR_RETURN(const Bytes32 chain, repository.ChainAfter(match, match.events));
  ASSIGN_OR_RETURN(Playback playback, AfterEvents(repository, match, match.events));
  repository.caches().AddState(match.id, playback.fold(), chain);
  return playback;
}

absl::StatusOr<Playback> Playback::Seek(const MatchRepository& repository, const MatchRecord& match,
                                        Target target) {
  ASSIGN_OR_RETURN(Playback playback, Near(repository, match, target));
  const Fold& fold = playback.fold();
  SnapshotSchedule schedule;
  while (true) {
    const uint32_t until = target.events.value_or(playback.events() + target.turn - fold.turn());
    if (playback.events() >= until) return playback;
    ASSIGN_OR_RETURN(const Event* event, playback.Advance(until));
    if (schedule.IsDue(fold, *event)) {
      BackfillSnapshot(repository.store(), match.id, SnapshotKey(match.id, event->turn),
                       fold.Snapshot());
    }
  }
}

absl::StatusOr<Playback> Playback::Near(const MatchRepository& repository, const MatchRecord& match,
                                        Target target) {
  Store& store = repository.store();
  ASSIGN_OR_RETURN(const auto cached,
                   FindCachedState(repository, match, target.turn, target.events));
  for (uint32_t turn = LastSnapshotTurn(match, target.turn); turn > (cached ? cached->turn : 0);
       turn = PreviousSnapshotTurn(turn)) {
    ASSIGN_OR_RETURN(const auto snapshot,
                     store.Get(Table::kSnapshots, SnapshotKey(match.id, turn)));
    if (!snapshot) continue;
    ASSIGN_OR_RETURN(Terms terms, repository.TermsOf(match));
    absl::StatusOr<Fold> fold = Fold::Restore(std::move(terms), *snapshot);
    if (!fold.ok() || fold->turn() != turn) continue;

    const uint32_t sequence = fold->tally().events();
    Playback playback(store, match, *std::move(fold), sequence - 1);
    const absl::StatusOr<const Event*> last = playback.reader_.Next(sequence);
    if (last.ok() && (*last)->digest == playback.fold().digest()) return playback;
    RETURN_IF_ERROR(CheckCancelled());
  }
  if (cached != nullptr) {
    ASSIGN_OR_RETURN(Terms terms, repository.TermsOf(match));
    absl::StatusOr<Fold> fold = Fold::Restore(std::move(terms), cached->snapshot);
    if (fold.ok() && fold->digest() == cached->digest) {
      return Playback(store, match, *std::move(fold), cached->position.events);
    }
  }
  return FromStart(repository, match);
}

absl::StatusOr<const Event*> Playback::Peek(uint32_t until) {
  if (peeked_ == nullptr) {
    ASSIGN_OR_RETURN(peeked_, reader_.Next(until));
  }
  return peeked_;
}

absl::StatusOr<const Event*> Playback::Advance(uint32_t until, std::vector<Effect>* effects) {
  ASSIGN_OR_RETURN(const Event* event, Peek(until));
  peeked_ = nullptr;
  RETURN_IF_ERROR(ReplayEvent(match_, *event, fold_, effects));
  return event;
}

absl::Status Playback::AdvanceTo(uint32_t events) {
  while (this->events() < events) RETURN_IF_ERROR(Advance(events).status());
  return absl::OkStatus();
}

}  // namespace scoresheet
