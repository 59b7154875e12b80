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

// Empty if the row is damaged.
std::optional<std::pair<LogPosition, History>> DecodeRow(std::string_view row) {
  LogPosition position;
  History history;
  ByteReader in(row);
  const uint64_t checksum = in.Fixed64();
  if (!in.ok() || checksum != Xxh3(row.substr(sizeof(checksum)))) return std::nullopt;
  in(position.events, position.chain, history.turn, history.swapped_at_turn);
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
  body(events, chain, turn, swapped_at_turn);
  for (const auto& [holding, count] : stacks) {
    body(holding.first, holding.second, count);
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
  for (const Effect& effect : playback.effects()) {
    if (effect.kind == effect_kind::kSwapApplied) swapped_at_turn = turn;
    const bool gained = effect.kind == effect_kind::kGained;
    if (!gained && effect.kind != effect_kind::kLost) continue;
    const std::pair holding(effect.source,
                            static_cast<Seat>(SeatOfEffect(effect, playback.actor())));
    // A script need not count stacks.
    stacks[holding] = std::max<int64_t>(effect.Number("stacks"), gained ? 1 : 0);
    if (stacks[holding] == 0) stacks.erase(holding);
  }
}

}  // namespace scoresheet
