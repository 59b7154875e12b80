// Holds a call to its token's `games`, in three steps. Each finds games and matches by the names of
// their fields, so a new call needs only a GameScope in its row.

#pragma once

#include "absl/status/status.h"
#include "engine/core/message.h"
#include "services/access/fields.h"
#include "services/access/table.h"
#include "services/base/caller.h"
#include "services/matches/repository.h"

namespace scoresheet {

// Checks the games that the request names. A filter that must name one, and does not, is given the
// token's if it has only one.
absl::Status HoldRequestToGames(const Caller& caller, const AccessRule& rule, Message& request);

// Checks the matches that it names, before it is handled, and with that the other limits on which
// matches a token may name. It reads the store.
absl::Status HoldMatchesToGames(const Caller& caller, const MatchRepository& repository,
                                const MatchIds& named);

// Takes other games' items out of the reply's lists. It may read the store.
absl::Status HoldReplyToGames(const Caller& caller, const MatchRepository& repository,
                              Message& reply);

}  // namespace scoresheet
