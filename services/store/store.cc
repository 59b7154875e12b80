#include "services/store/store.h"

#include <future>
#include <memory>
#include <utility>

#include "engine/core/status.h"

namespace scoresheet {

absl::Status MatchPruned(std::string_view id) {
  return Refuse(v1::REASON_MATCH_PRUNED, "match {} was pruned: only its tombstone is left",
                Quote(id));
}

bool IsPruned(const absl::Status& status) {
  return absl::IsNotFound(status) && ReasonOf(status) == v1::REASON_MATCH_PRUNED;
}

absl::Status Store::CommitAndWait(Transaction transaction) {
  // Shared, because this thread may wake and return while the other is still inside set_value.
  const auto promise = std::make_shared<std::promise<absl::Status>>();
  std::future<absl::Status> outcome = promise->get_future();
  Commit(std::move(transaction),
         [promise](absl::Status status) { promise->set_value(std::move(status)); });
  return outcome.get();
}

}  // namespace scoresheet
