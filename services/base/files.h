// Durable files and folders: what these write survives a power cut. A failure is
// FAILED_PRECONDITION, and names the path and the system's reason.

#pragma once

#include <sys/types.h>

#include <cerrno>
#include <filesystem>
#include <string_view>

#include "absl/status/statusor.h"

namespace scoresheet {

// "cannot <verb> <path>: <reason>".
absl::Status FileError(std::string_view verb, const std::filesystem::path& path, int error = errno);

absl::StatusOr<bool> PathExists(const std::filesystem::path& path);

// Creates `dir` and any missing parents.
absl::Status CreateFolder(const std::filesystem::path& dir, mode_t mode);

// Writes in place, so a crash during the call may leave a part of `text`.
absl::Status WriteFileDurably(const std::filesystem::path& path, std::string_view text);

// Writes PATH.new and renames it, so a crash leaves either the old file or all of the new one.
absl::Status WriteFileAtomically(const std::filesystem::path& path, std::string_view text,
                                 mode_t mode = 0644);

// Flushes a file, or a folder's list of files.
absl::Status SyncPath(const std::filesystem::path& path);

}  // namespace scoresheet
