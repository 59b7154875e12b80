// A backup's files. docs/internals/storage.md describes them.

#pragma once

#include <filesystem>

#include "absl/status/status.h"
#include "services/store/rocksdb/database.h"

namespace scoresheet::rocks {

// Adds a checkpoint to `folder`, reads it back, and last of all adds the checksums of everything in
// the folder. A store with a damaged file is DAMAGED.
absl::Status WriteBackup(Database& database, const std::filesystem::path& folder);

// Fails unless `backup` is one that was finished, in a format that this program reads.
absl::Status CheckIsBackup(const std::filesystem::path& backup);

// Copies its database and its key into `dir`. A file that has changed or gone is DAMAGED.
absl::Status CopyFromBackup(const std::filesystem::path& backup, const std::filesystem::path& dir);

}  // namespace scoresheet::rocks
