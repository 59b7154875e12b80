#pragma once

#include <memory>

#include "services/store/postgres/connection.h"

namespace scoresheet::postgres {

// Opens a session, and with it ends those that any server with this role has abandoned where none
// of PostgreSQL's timeouts runs:
//   - in mid-pipeline with the store's lock, which stops every write;
//   - in a barrier that waits for a lost standby, of which each failed read would leave one more.
// A server reconnects after each failure, so whoever such a session holds up will come here.
absl::StatusOr<std::unique_ptr<Connection>> ConnectAndEndAbandoned(
    const std::shared_ptr<Endpoint>& endpoint);

}  // namespace scoresheet::postgres
