// Files and folders that outlast a power cut. A failure names the path and the system's reason.

#pragma once

#include <sys/types.h>

#include <cerrno>
#include <filesystem>
#include <string_view>

#include "absl/status/statusor.h"

namespace scoresheet::rocks {

// The database holds the seeds of live matches.
inline constexpr mode_t kOwnerOnly = 0700;

absl::Status SystemError(std::string_view verb, const std::filesystem::path& path,
                         int error = errno);

absl::StatusOr<bool> Exists(const std::filesystem::path& path);

// Makes `dir` and any missing parents.
absl::Status MakeFolder(const std::filesystem::path& dir, mode_t mode);

absl::Status WriteDurably(const std::filesystem::path& path, std::string_view text);

// Flushes a file, or a folder's list of files.
absl::Status Sync(const std::filesystem::path& path);

}  // namespace scoresheet::rocks
