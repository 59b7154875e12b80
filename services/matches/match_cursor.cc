#include "services/matches/match_cursor.h"

#include "absl/strings/escaping.h"
#include "engine/core/bytes.h"
#include "engine/core/chain.h"
#include "engine/core/status.h"
#include "services/base/paging.h"

namespace scoresheet {
namespace {

absl::Status MatchRewound(std::string_view id) {
  return Refuse(v1::REASON_INVALID_CURSOR,
                "match {} does not start with the events that were read: a restore or a failover "
                "has rewound it, or the cursor is another match's; read it again from the start",
                Quote(id));
}

}  // namespace

absl::StatusOr<std::string> WriteMatchCursor(const MatchRepository& repository,
                                             const MatchRecord& match, uint32_t events) {
  constexpr size_t kHashBytes = 8;
  ASSIGN_OR_RETURN(const Bytes32 chain, repository.ChainAfter(match, events));
  const Bytes32 hash = ReceiptHash(chain);  // The chain itself would help to guess hidden events.
  return Cursor{absl::BytesToHexString(std::string(AsBytes(hash).substr(0, kHashBytes))), events}
      .ToText();
}

absl::StatusOr<MatchPlace> FindMatchPlace(const MatchRepository& repository, std::string_view id,
                                          std::string_view cursor, uint32_t after) {
  absl::StatusOr<MatchRecord> match = repository.Find(id);
  if (!cursor.empty() && ReasonOf(match.status()) == v1::REASON_UNKNOWN_MATCH) {
    return MatchRewound(id);
  }
  RETURN_IF_ERROR(match.status());
  if (cursor.empty()) return MatchPlace{*std::move(match), after};

  ASSIGN_OR_RETURN(const Cursor parsed, Cursor::Parse(cursor));
  if (parsed.done > match->events) return MatchRewound(id);
  ASSIGN_OR_RETURN(const std::string stored, WriteMatchCursor(repository, *match, parsed.done));
  if (stored != cursor) return MatchRewound(id);
  return MatchPlace{*std::move(match), parsed.done};
}

}  // namespace scoresheet
