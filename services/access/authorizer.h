#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "services/access/call_context.h"
#include "services/access/key_ring.h"
#include "services/access/token_cache.h"

namespace scoresheet {

// Stands before every call of a server that has keys. Thread-safe.
class Guard {
 public:
  Guard(Visit::Surroundings around, std::string key_folder, RoleRates rates)
      : around_(around), ring_(std::move(key_folder)), badges_(ring_, std::move(rates)) {}

  KeyRing& ring() { return ring_; }

  // Fails unless the token is good, and of a kind that may call the method.
  absl::StatusOr<std::shared_ptr<Visit>> Enter(std::string_view method, std::string_view token);

  // Calls `end` once, with the reason, if the visit outlasts its token. It must not block.
  void EndWithToken(const std::shared_ptr<Visit>& visit, std::function<void(absl::Status)> end);

  // Ends such visits, and reads the keys again once a second. Call it often, from one thread.
  absl::Status Tick();

 private:
  struct Lease {
    std::weak_ptr<Visit> visit;
    std::function<void(absl::Status)> end;
  };

  void EndLapsedVisits();

  const Visit::Surroundings around_;
  KeyRing ring_;
  Badges badges_;

  std::chrono::steady_clock::time_point next_reload_;
  absl::Status last_reload_;

  std::mutex mutex_;
  std::vector<Lease> leases_;
};

}  // namespace scoresheet
