// The Store on RocksDB, in one folder. docs/internals/storage.md describes what it writes there.

#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/limits.h"
#include "services/store/store.h"

namespace rocksdb {
class Env;
}  // namespace rocksdb

namespace scoresheet {

struct RocksOptions {
  // Makes a store, and its folder, if there is none.
  bool create = true;

  // The file system, for tests to inject faults. It must outlive the store. Null is the real one.
  rocksdb::Env* env = nullptr;

  // How much may wait for the next sync. An empty queue takes a transaction of any size.
  size_t queue_bytes = 64 * limits::kMiB;

  // How much of the latest appends waits in memory, and in the journal, to be joined to its blocks.
  size_t journal_bytes = 4 * limits::kMiB;

  // Once this is requested, a compaction fails instead of finishing.
  std::stop_token shutdown;
};

// Refuses a folder that is in use or holds a newer format. It recovers from a crash by itself.
absl::StatusOr<std::unique_ptr<Store>> OpenRocksStore(const std::filesystem::path& dir,
                                                      const RocksOptions& options = {});

// From its next opening, the store refuses every write, until someone deletes the marker file.
// `copy` is the StoreIdentity of the store that replaces it.
absl::Status MarkRocksStoreMigrated(const std::filesystem::path& dir, std::string_view copy);
absl::Status CheckRocksStoreNotMigrated(const std::filesystem::path& dir,
                                        std::string_view unless_to);

// Makes a store in `dir`, which must be new or empty, from what Store::Backup wrote. It refuses
// the old store's cursors. Nobody else can open it until `check` has passed it, and a failure
// leaves `dir` empty.
absl::Status RestoreRocksStore(const std::filesystem::path& backup,
                               const std::filesystem::path& dir,
                               const std::function<absl::Status(Store&)>& check);

}  // namespace scoresheet
