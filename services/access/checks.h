// What the access table asks of a request, beyond its caller's role and match. Each fails as
// NOT_ALLOWED. What a seat may do once it is known to be that seat is checked by the fold.

#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "absl/status/status.h"
#include "engine/core/message.h"
#include "scoresheet/v1/match.pb.h"
#include "services/base/caller.h"

namespace scoresheet {

// For a caller who is not an auditor. A request for an auditor's view, or for none, gets the
// caller's own. One for another seat's is refused.
absl::Status NarrowViewer(const Caller& caller, Message& request);

// The private labels that analysts may see.
using LabelNames = std::set<std::string, std::less<>>;

// A filter by player or label would reveal who played, even if the response omits it.
absl::Status CheckFiltersAreAnonymous(const LabelNames& allowed, Message& request);

// A listing may still choose by a public label. The labels that are not `allowed` are taken out of
// its filter, and applied to each page once that shows only what an analyst may see, so neither the
// search nor its cursors depend on a private one.
using LabelValues = std::map<std::string, std::string>;
LabelValues TakeOtherLabels(const LabelNames& allowed, v1::MatchFilter& filter);
void KeepLabelled(const LabelValues& wanted, Message& response);

// Makes the segments, conditions and tables of a request see no other private labels.
void LimitLabelAccess(const LabelNames& allowed, Message& request);

// Takes the players and the other private labels out of a reply.
void HideIdentities(const LabelNames& allowed, Message& response);

// A player sends only for its own seat, and never as the referee.
absl::Status CheckAppendSeats(const Caller& caller, int64_t now_ms, Message& request);
absl::Status CheckStreamSeats(const Caller& caller, int64_t now_ms, Message& request);
absl::Status CheckReportSeats(const Caller& caller, int64_t now_ms, Message& request);

// A player's run comes in one piece: the memory in which chunks are joined is shared by all
// callers.
absl::Status CheckRunsAreWhole(const Caller& caller, int64_t now_ms, Message& request);

// A long poll waits no longer than its token lasts.
absl::Status CapWaitAtTokenExpiry(const Caller& caller, int64_t now_ms, Message& request);

// A library is its token's subject's. Only a backend or an admin may name another, which is a
// player's unless the request says `staff`.
absl::Status SetLibraryOwner(const Caller& caller, int64_t now_ms, Message& request);

}  // namespace scoresheet
