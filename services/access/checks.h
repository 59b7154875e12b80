// What the access table asks of a request, beyond its caller's role and match. Each fails as
// NOT_ALLOWED. What a seat may do once it is known to be that seat is the fold's business.

#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "engine/core/message.h"
#include "services/base/caller.h"

namespace scoresheet {

// For a caller who is no auditor. A request for an auditor's view, or for none, gets the caller's
// own: its seat's, or a spectator's. One for another seat's is refused.
absl::Status NarrowViewer(const Caller& caller, Message& request);

// A filter by player or label would tell who played, however little the answer shows.
absl::Status CheckFiltersNameNobody(Message& request);

// Takes the players and labels out of a reply.
void HideIdentities(Message& response);

// A player sends only for its own seat, and never as the referee.
absl::Status CheckAppendSeats(const Caller& caller, int64_t now_ms, Message& request);
absl::Status CheckStreamSeats(const Caller& caller, int64_t now_ms, Message& request);
absl::Status CheckReportSeats(const Caller& caller, int64_t now_ms, Message& request);

// A long poll waits no longer than its token lasts.
absl::Status EndWaitWithToken(const Caller& caller, int64_t now_ms, Message& request);

// A library is its token's subject's. Only a backend or an admin may name another.
absl::Status SetLibraryOwner(const Caller& caller, int64_t now_ms, Message& request);

}  // namespace scoresheet
