#include "services/base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "engine/core/status.h"

namespace scoresheet::rocks {

namespace fs = std::filesystem;

absl::Status SystemError(std::string_view verb, const fs::path& path, int error) {
  return absl::FailedPreconditionError(
      fmt::format("cannot {} {}: {}", verb, path.string(), std::generic_category().message(error)));
}

absl::StatusOr<bool> Exists(const fs::path& path) {
  std::error_code error;
  const bool found = fs::exists(path, error);
  if (error) return SystemError("read", path, error.value());
  return found;
}

absl::Status MakeFolder(const fs::path& dir, mode_t mode) {
  ASSIGN_OR_RETURN(const bool found, Exists(dir));
  if (found) return absl::OkStatus();
  if (!dir.has_filename() && dir.has_parent_path()) return MakeFolder(dir.parent_path(), mode);

  const fs::path parent = dir.has_parent_path() ? dir.parent_path() : ".";
  RETURN_IF_ERROR(MakeFolder(parent, 0777));
  if (mkdir(dir.c_str(), mode) != 0 && errno != EEXIST) return SystemError("create", dir);

  const int descriptor = open(parent.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return absl::OkStatus();  // We may write there, but not read.
  absl::Status status = fsync(descriptor) == 0 ? absl::OkStatus() : SystemError("sync", parent);
  close(descriptor);
  return status;
}

absl::Status WriteDurably(const fs::path& path, std::string_view text) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
  if (descriptor < 0) return SystemError("create", path);
  const bool written = std::cmp_equal(write(descriptor, text.data(), text.size()), text.size()) &&
                       fsync(descriptor) == 0;
  absl::Status status = written ? absl::OkStatus() : SystemError("write", path);
  close(descriptor);
  return status;
}

absl::Status Sync(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return SystemError("open", path);
  absl::Status status = fsync(descriptor) == 0 ? absl::OkStatus() : SystemError("sync", path);
  close(descriptor);
  return status;
}

}  // namespace scoresheet::rocks
