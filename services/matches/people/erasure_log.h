// What was erased or redacted, kept beside the store so that a restore can do it again.
//
// The log must not give the names away, so it is forward-secure: each entry is encrypted with a key
// that the store then replaces by its hash. A backup holds an earlier key, and so can read the
// entries that follow it. The store itself can read none.

#pragma once

#include <filesystem>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/message.h"
#include "engine/core/mutex.h"
#include "google/protobuf/any.pb.h"
#include "services/store/store.h"

namespace scoresheet {

inline constexpr char kErasureLogFile[] = "ERASURES";
inline constexpr char kErasureLogPathFile[] = "ERASURES.path";  // In a backup: the store's own log.

// Thread-safe.
class ErasureLog {
 public:
  // With no folder, as on PostgreSQL, it keeps nothing.
  ErasureLog(Store& store, std::filesystem::path folder)
      : store_(store), folder_(std::move(folder)) {}

  // Logs a request that has just been carried out. Until the first backup there is no need to.
  absl::Status Append(const Message& request);

  // To be called before the store is copied there.
  absl::Status AddToBackup(const std::filesystem::path& backup);

 private:
  Store& store_;
  const std::filesystem::path folder_;
  Mutex mutex_;  // Of the file and the key.
};

// Whether the store is a backup of one that kept a log.
absl::StatusOr<bool> ReadsErasureLogs(const Store& restored);

// The requests in these logs that came after the backup, in order. Other stores' are passed over.
absl::StatusOr<std::vector<google::protobuf::Any>> LaterErasures(
    const Store& restored, std::span<const std::filesystem::path> logs);

}  // namespace scoresheet
