#include "services/base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <system_error>
#include <utility>

#include "engine/core/status.h"

namespace scoresheet {
namespace {

namespace fs = std::filesystem;

fs::path ParentFolder(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

absl::Status WriteAndSync(const fs::path& path, std::string_view text, int flags, mode_t mode) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, mode);
  if (descriptor < 0) return FileError("create", path);
  // After a short write, it is the next one that says why.
  for (ssize_t size = 0; !text.empty() && size >= 0;) {
    size = write(descriptor, text.data(), text.size());
    if (size > 0) text.remove_prefix(size);
  }
  const bool written = text.empty() && fsync(descriptor) == 0;
  absl::Status status = written ? absl::OkStatus() : FileError("write", path);
  close(descriptor);
  return status;
}

}  // namespace

absl::Status FileError(std::string_view verb, const fs::path& path, int error) {
  return absl::FailedPreconditionError(
      fmt::format("cannot {} {}: {}", verb, path.string(), std::generic_category().message(error)));
}

absl::StatusOr<bool> PathExists(const fs::path& path) {
  std::error_code error;
  const bool found = fs::exists(path, error);
  if (error) return FileError("read", path, error.value());
  return found;
}

absl::Status CreateFolder(const fs::path& dir, mode_t mode) {
  ASSIGN_OR_RETURN(const bool found, PathExists(dir));
  if (found) return absl::OkStatus();
  if (!dir.has_filename() && dir.has_parent_path()) return CreateFolder(dir.parent_path(), mode);

  const fs::path parent = ParentFolder(dir);
  RETURN_IF_ERROR(CreateFolder(parent, 0777));
  if (mkdir(dir.c_str(), mode) != 0 && errno != EEXIST) return FileError("create", dir);
  // A folder that is writable but not readable cannot be synced.
  if (faccessat(AT_FDCWD, parent.c_str(), R_OK, AT_EACCESS) != 0) return absl::OkStatus();
  return SyncPath(parent);
}

absl::Status WriteFileDurably(const fs::path& path, std::string_view text) {
  RETURN_IF_ERROR(WriteAndSync(path, text, O_TRUNC, 0644));
  return SyncPath(ParentFolder(path));
}

absl::Status WriteFileAtomically(const fs::path& path, std::string_view text, mode_t mode) {
  const fs::path temporary = path.string() + ".new";
  unlink(temporary.c_str());  // A crash may have left one, with another mode.
  RETURN_IF_ERROR(WriteAndSync(temporary, text, O_EXCL, mode));
  if (std::rename(temporary.c_str(), path.c_str()) != 0) return FileError("create", path);
  return SyncPath(ParentFolder(path));
}

absl::Status SyncPath(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return FileError("open", path);
  absl::Status status = fsync(descriptor) == 0 ? absl::OkStatus() : FileError("sync", path);
  close(descriptor);
  return status;
}

}  // namespace scoresheet
