#include "services/matches/write/idle.h"

#include "engine/core/status.h"

namespace scoresheet {
namespace {

constexpr char kWatchedUpToKey[] = "i";

Row ActivityRow(int64_t active_ms, std::string_view match) {
  return {Table::kDeadlines, kActivityPrefix + DeadlineKey(active_ms, match), ""};
}

// Empty if that was no later than `cutoff_ms`.
absl::StatusOr<Time> LastActiveMs(const Store& store, const MatchRecord& match, int64_t cutoff_ms) {
  for (uint32_t index = match.events == 0 ? 0 : BlockOf(match.events) + 1; index-- > 0;) {
    ASSIGN_OR_RETURN(const std::vector<Block> blocks, store.ReadBlocks(match.id, index, 1));
    if (blocks.empty()) return Damaged("match {} has lost events", Quote(match.id));
    const std::vector<Event>& events = blocks.front().events;
    for (size_t i = events.size(); i-- > 0;) {
      if (events[i].at_ms <= cutoff_ms) return Time();
      if (events[i].sender != Sender::kServer) return events[i].at_ms;
    }
  }
  return Time();
}

}  // namespace

absl::Status WatchNewMatches(Store& store) {
  constexpr size_t kMatchesPerRead = 2048;
  ASSIGN_OR_RETURN(const auto cursor, store.Get(Table::kDeadlines, kWatchedUpToKey));
  auto matches = store.ListMatches(cursor.value_or(""), kMatchesPerRead);
  if (ReasonOf(matches.status()) == v1::REASON_INVALID_CURSOR) {
    matches = store.ListMatches("", kMatchesPerRead);  // The store was restored or migrated.
  }
  if (!matches.ok() || matches->empty()) return matches.status();

  Transaction transaction{.conditions = {{Table::kDeadlines, kWatchedUpToKey, cursor}},
                          .writes = {{Table::kDeadlines, kWatchedUpToKey, matches->back().cursor}}};
  for (const StoredMatch& stored : *matches) {
    const absl::StatusOr<MatchRecord> match = MatchRecord::Parse(stored);
    if (!match.ok() || match->finished() || match->header.origin() != v1::ORIGIN_LIVE) continue;
    transaction.writes.push_back(ActivityRow(match->header.created_at_ms(), match->id));
  }
  const absl::Status status = store.CommitAndWait(std::move(transaction));
  return IsConflict(status) ? absl::OkStatus() : status;  // Another server has done it.
}

absl::StatusOr<std::vector<Row>> MoveActivityRow(const MatchRepository& repository,
                                                 const MatchRecord& match, const std::string& key,
                                                 int64_t cutoff_ms) {
  const Row deletion{Table::kDeadlines, key};
  if (match.finished()) return std::vector{deletion};
  ASSIGN_OR_RETURN(const Time active_ms, LastActiveMs(repository.store(), match, cutoff_ms));
  if (!active_ms) return std::vector<Row>();
  return std::vector{deletion, ActivityRow(*active_ms, match.id)};
}

absl::Status DraftAbandonment(Draft& draft, const std::string& key, int64_t cutoff_ms) {
  ASSIGN_OR_RETURN(std::vector<Row> writes,
                   MoveActivityRow(draft.repository(), draft.match()->record, key, cutoff_ms));
  for (Row& row : writes) draft.Write(std::move(row));
  if (!writes.empty()) return absl::OkStatus();
  draft.Write({Table::kDeadlines, key});
  v1::NewEvent ending;
  ending.set_sender(v1::SENDER_SERVER);
  ending.mutable_end()->set_reason(v1::END_REASON_ABANDONED);
  return draft.AddLive(ending).status();
}

}  // namespace scoresheet
