#include "services/audit/explain/history.h"

#include <algorithm>

#include "engine/core/bytes.h"
#include "engine/core/status.h"
#include "services/base/requester.h"
#include "services/telemetry/facts.h"

namespace scoresheet {
namespace {

// docs/internals/tables.md describes the row.
std::string HistoryKey(const MatchRecord& match, Viewer viewer, uint32_t turn) {
  const std::string snapshot = SnapshotKey(match.id, turn);
  if (viewer.seat()) return fmt::format("{}/{}", snapshot, *viewer.seat());
  return snapshot + (viewer.is_auditor() ? "/auditor" : "/spectator");
}

bool HasUndo(const Ruleset& ruleset) { return ruleset.info().api_version >= 2; }

// Empty if the row is damaged.
std::optional<std::pair<LogPosition, History>> DecodeRow(std::string_view row) {
  LogPosition position;
  History history;
  ByteReader in(row);
  const uint64_t checksum = in.Fixed64();
  if (!in.ok() || checksum != Xxh3(row.substr(sizeof(checksum)))) return std::nullopt;
  in(position.events, position.chain, history.turn, history.swapped_at_turn, history.retractions);
  while (!in.empty()) {
    std::pair<std::string, Seat> holding;
    in(holding.first, holding.second);
    in(history.stacks[holding]);
  }
  if (!in.ok()) return std::nullopt;
  return std::pair(position, std::move(history));
}

}  // namespace

absl::StatusOr<History> History::Load(const MatchRepository& repository, const MatchRecord& match,
                                      Viewer viewer, uint32_t turn) {
  for (turn = LastSnapshotTurn(match, turn); turn > 0; turn = PreviousSnapshotTurn(turn)) {
    RETURN_IF_ERROR(CheckCancelled());
    ASSIGN_OR_RETURN(const auto row,
                     repository.store().Get(Table::kSnapshots, HistoryKey(match, viewer, turn)));
    const auto decoded = DecodeRow(row.value_or(""));
    if (!decoded || decoded->second.turn != turn) continue;
    ASSIGN_OR_RETURN(const bool stored, repository.StartsWith(match, decoded->first));
    if (stored) return decoded->second;
  }
  return History();
}

absl::Status History::Save(const MatchRepository& repository, const MatchRecord& match,
                           Viewer viewer, uint32_t events) const {
  ASSIGN_OR_RETURN(const Bytes32 chain, repository.ChainAfter(match, events));
  ByteWriter body;
  body(events, chain, turn, swapped_at_turn, retractions);
  for (const auto& [holding, counts] : stacks) {
    body(holding.first, holding.second, counts);
    if (body.bytes().size() > limits::kStateBytes) return absl::OkStatus();
  }
  ByteWriter row;
  row.Fixed64(Xxh3(body.bytes()));
  row.Raw(body.bytes());
  BackfillSnapshot(repository.store(), match.id, HistoryKey(match, viewer, turn), row.Take());
  return absl::OkStatus();
}

void History::Record(const ViewerPlayback& playback) {
  turn = playback.fold().turn();
  retractions.Add(playback.effects(), turn);
  for (const Effect& effect : playback.effects()) {
    if (effect.kind == effect_kind::kSwapApplied) swapped_at_turn = turn;
    const bool gained = effect.kind == effect_kind::kGained;
    if (!gained && effect.kind != effect_kind::kLost) continue;
    const int64_t seat = SeatOfEffect(effect, playback.actor());
    if (seat < 0) continue;
    const std::pair holding(effect.source, static_cast<Seat>(seat));
    // A script need not count stacks.
    const int64_t count = std::max<int64_t>(effect.Number("stacks"), gained ? 1 : 0);
    const bool undoable = HasUndo(playback.fold().ruleset());
    if (!undoable) stacks.erase(holding);
    if (undoable || count > 0) stacks[holding].push_back({turn, count});
  }
}

absl::StatusOr<std::pair<ViewerPlayback, History>> PlayTo(const MatchRepository& repository,
                                                          const MatchRecord& match, Viewer viewer,
                                                          uint32_t turn) {
  ASSIGN_OR_RETURN(History history, History::Load(repository, match, viewer, turn));
  ASSIGN_OR_RETURN(ViewerPlayback playback,
                   history.turn == 0
                       ? ViewerPlayback::Start(repository, match, viewer)
                       : ViewerPlayback::AtTurn(repository, match, viewer, history.turn));
  history.Record(playback);
  SnapshotSchedule schedule;
  while (history.turn < turn) {
    ASSIGN_OR_RETURN(const Event* event, playback.Peek());
    RETURN_IF_ERROR(playback.Step());
    history.Record(playback);
    if (schedule.IsDue(playback.fold(), *event)) {
      RETURN_IF_ERROR(history.Save(repository, match, viewer, event->sequence));
    }
  }
  return std::pair(std::move(playback), std::move(history));
}

absl::StatusOr<UndoneTurns> FindUndoneTurns(const MatchRepository& repository,
                                            const MatchRecord& match, Viewer viewer) {
  ASSIGN_OR_RETURN(const Terms terms, repository.TermsOf(match));
  if (!HasUndo(*terms.ruleset)) return UndoneTurns();
  ASSIGN_OR_RETURN(auto end, PlayTo(repository, match, viewer, match.turns));
  return end.second.retractions.Undone();
}

}  // namespace scoresheet
