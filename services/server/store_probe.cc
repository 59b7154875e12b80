#include "services/server/store_probe.h"

#include <chrono>
#include <functional>
#include <stop_token>

#include "engine/core/status.h"

namespace scoresheet {
namespace {

// It deletes a row that never exists, and so changes nothing.
absl::Status WriteAndRead(Store& store) {
  const Row row{Table::kSecrets, "probe"};
  RETURN_IF_ERROR(store.CommitAndWait({.writes = {row}}));
  RETURN_IF_ERROR(store.Get(row.table, row.key).status());
  return store.CheckMatchesAreWritable();
}

}  // namespace

StoreProbe::StoreProbe(Store& store)
    : store_(store),
      task_("use the store", {.pause = std::chrono::seconds(1)},
            [this](const std::stop_token&) { return Run(); }) {}

absl::Status StoreProbe::Run() {
  constexpr std::chrono::seconds kLimit{5};
  if (!attempt_.valid()) attempt_ = std::async(std::launch::async, WriteAndRead, std::ref(store_));
  absl::Status status = absl::UnavailableError("it has not answered for 5 s");
  if (attempt_.wait_for(kLimit) == std::future_status::ready) status = attempt_.get();
  // A full queue says nothing of the store, and to leave the load balancer would overload the rest.
  if (ReasonOf(status) == v1::REASON_OVERLOADED) return absl::OkStatus();
  up_ = status.ok();
  gauge_.Set(status.ok() ? 1 : 0);
  return status;
}

}  // namespace scoresheet
