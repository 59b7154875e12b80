#include "services/matches/playback.h"

#include "engine/core/status.h"
#include "services/base/metrics.h"
#include "services/matches/tombstones.h"

namespace scoresheet {

std::string SnapshotKey(std::string_view match, uint32_t turn) {
  return fmt::format("{}/{:06x}", match, turn);
}

absl::Status CheckHasTurn(const MatchRecord& match, uint32_t turn) {
  if (turn <= match.turns) return absl::OkStatus();
  return Refuse(v1::REASON_PAST_THE_END, "match {} has turns 0 to {}, and no turn {}",
                Quote(match.id), match.turns, turn);
}

absl::StatusOr<Playback> Playback::FromStart(const MatchRepository& repository,
                                             const MatchRecord& match,
                                             std::vector<Effect>* effects) {
  ASSIGN_OR_RETURN(Terms terms, repository.TermsOf(match));
  absl::StatusOr<Fold> fold = Fold::Start(std::move(terms), effects, Pass::kReplay);
  if (!fold.ok() || fold->digest() != match.header.start_digest()) {
    return Damaged("match {}: turn 0 is not what was recorded at play time", Quote(match.id));
  }
  return Playback(repository.store(), match.id, *std::move(fold), 0);
}

absl::StatusOr<Playback> Playback::AtTurn(const MatchRepository& repository,
                                          const MatchRecord& match, uint32_t turn) {
  RETURN_IF_ERROR(CheckHasTurn(match, turn));
  ASSIGN_OR_RETURN(Playback playback, Near(repository, match, turn));
  while (playback.fold().turn() < turn) {
    const uint32_t at_least = playback.events() + turn - playback.fold().turn();
    RETURN_IF_ERROR(playback.Advance(at_least).status());
  }
  return playback;
}

absl::StatusOr<Playback> Playback::AfterEvents(const MatchRepository& repository,
                                               const MatchRecord& match, uint32_t events) {
  if (events > match.events) {
    return Refuse(v1::REASON_PAST_THE_END, "match {} has {} events, not {}", Quote(match.id),
                  match.events, events);
  }
  uint32_t turn = 0;
  if (events >= kTurnsPerSnapshot) {
    ASSIGN_OR_RETURN(const Event last, repository.EventAt(match, events));
    turn = last.turn;
  }
  ASSIGN_OR_RETURN(Playback playback, Near(repository, match, turn));
  RETURN_IF_ERROR(playback.AdvanceTo(events));
  return playback;
}

absl::StatusOr<Playback> Playback::Near(const MatchRepository& repository, const MatchRecord& match,
                                        uint32_t turn) {
  std::vector<uint32_t> missing;
  for (turn -= turn % kTurnsPerSnapshot; turn > 0; turn -= kTurnsPerSnapshot) {
    ASSIGN_OR_RETURN(const auto snapshot,
                     repository.store().Get(Table::kSnapshots, SnapshotKey(match.id, turn)));
    if (!snapshot) {
      missing.push_back(turn);
      continue;
    }
    ASSIGN_OR_RETURN(Terms terms, repository.TermsOf(match));
    absl::StatusOr<Fold> fold = Fold::Restore(std::move(terms), *snapshot);
    if (!fold.ok() || fold->turn() != turn) continue;

    const uint32_t sequence = fold->tally().events();
    Playback playback(repository.store(), match.id, *std::move(fold), sequence - 1);
    const absl::StatusOr<const Event*> last = playback.reader_.Next(sequence);
    if (!last.ok() || (*last)->digest != playback.fold().digest()) continue;
    playback.missing_snapshots_ = std::move(missing);
    return playback;
  }
  ASSIGN_OR_RETURN(Playback playback, FromStart(repository, match));
  playback.missing_snapshots_ = std::move(missing);
  return playback;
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
  static metrics::Counter& replayed =
      metrics::CounterOf("events_replayed_total", "Stored events that were folded again.");
  replayed.Increment();
  if (const absl::Status status = fold_.Replay(*event, effects); !status.ok()) {
    return Within(fmt::format("match {}, turn {}", Quote(match_), event->turn), status);
  }
  if (!missing_snapshots_.empty() && missing_snapshots_.back() == event->turn) {
    missing_snapshots_.pop_back();
    const Row row{Table::kSnapshots, SnapshotKey(match_, event->turn), fold_.Snapshot()};
    store_->Commit({.conditions = {NotPruned(match_)}, .writes = {row}},
                   [](const absl::Status&) {});  // Else the next read will.
  }
  return event;
}

absl::Status Playback::AdvanceTo(uint32_t events) {
  while (this->events() < events) RETURN_IF_ERROR(Advance(events).status());
  return absl::OkStatus();
}

}  // namespace scoresheet
