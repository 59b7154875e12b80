#include "services/store/rocksdb/folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <string>
#include <system_error>
#include <utility>

#include "engine/core/status.h"
#include "services/base/files.h"

namespace scoresheet::rocks {
namespace {

namespace fs = std::filesystem;

constexpr char kFormatFile[] = "FORMAT";
constexpr char kNewFormatFile[] = "FORMAT.new";
constexpr char kRestoringFile[] = "FORMAT.restoring";
constexpr char kMigratedFile[] = "MIGRATED";
constexpr mode_t kOwnerOnly = 0700;  // The database holds the seeds of live matches.

absl::Status NoStore(const fs::path& dir) {
  return absl::NotFoundError(fmt::format("there is no store in {}", dir.string()));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Folder>> Folder::OpenAndLock(const fs::path& dir, bool create) {
  if (create) RETURN_IF_ERROR(CreateFolder(dir, kOwnerOnly));
  const int descriptor = open(dir.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return errno == ENOENT ? NoStore(dir) : FileError("open", dir);
  std::unique_ptr<Folder> folder(new Folder(dir, descriptor));

  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return FileError("lock", dir);
    return absl::FailedPreconditionError(fmt::format(
        "the store in {} is in use by another process; stop that, or reach it with --server",
        dir.string()));
  }
  return folder;
}

absl::StatusOr<std::unique_ptr<Folder>> Folder::Lock(const fs::path& dir, bool create) {
  ASSIGN_OR_RETURN(std::unique_ptr<Folder> folder, OpenAndLock(dir, create));
  if (PathExists(dir / kBackupFile).value_or(false)) {
    return absl::FailedPreconditionError(fmt::format(
        "{} is a backup; make a store from it with `scoresheet restore`", dir.string()));
  }
  if (PathExists(dir / kRestoringFile).value_or(false)) {
    return absl::FailedPreconditionError(fmt::format(
        "a restore into {} has not finished; run `scoresheet restore` again", dir.string()));
  }

  ASSIGN_OR_RETURN(const bool has_format, PathExists(dir / kFormatFile));
  ASSIGN_OR_RETURN(const bool was_being_created, PathExists(dir / kNewFormatFile));
  ASSIGN_OR_RETURN(const bool has_database, PathExists(folder->database()));
  if (has_format) {
    ASSIGN_OR_RETURN(const int64_t version, ReadFormat(dir / kFormatFile));
    if (!has_database) return Damaged("the store in {} has lost its db folder", dir.string());
    // Format 2 only adds to format 1, so all that it needs is to keep older programs out.
    if (version < kFormatVersion) {
      RETURN_IF_ERROR(
          WriteFileAtomically(dir / kFormatFile, fmt::format("{}\n", kFormatVersion), 0644));
    }
    return folder;
  }
  if (has_database && !was_being_created) {
    return absl::FailedPreconditionError(fmt::format(
        "{} has a db folder but no FORMAT file: it is not a store, or has lost that file",
        dir.string()));
  }
  if (!create) return NoStore(dir);
  folder->is_new_ = true;
  RETURN_IF_ERROR(folder->BeginCreating(kNewFormatFile));
  return folder;
}

absl::StatusOr<std::unique_ptr<Folder>> Folder::LockToRestore(const fs::path& dir) {
  ASSIGN_OR_RETURN(std::unique_ptr<Folder> folder, OpenAndLock(dir, /*create=*/true));
  ASSIGN_OR_RETURN(const bool was_interrupted, PathExists(dir / kRestoringFile));
  if (was_interrupted) folder->AbortRestore();

  std::error_code error;
  for (fs::directory_iterator it(dir, error), end; it != end; it.increment(error)) {
    if (it->path().filename() == "lost+found") continue;  // The root of a new file system has it.
    return absl::FailedPreconditionError(fmt::format(
        "{} is not empty, and a restore overwrites nothing; name a new folder", dir.string()));
  }
  if (error) return FileError("read", dir, error.value());
  RETURN_IF_ERROR(folder->BeginCreating(kRestoringFile));
  return folder;
}

void Folder::AbortRestore() {
  std::error_code error;
  // The marker is deleted last, and only if everything else was.
  for (const char* name : {"db", kSigningKeyFile, kErasuresFile, kRestoringFile}) {
    if (!error) fs::remove_all(dir_ / name, error);
  }
}

Folder::Folder(fs::path dir, int descriptor) : dir_(std::move(dir)), descriptor_(descriptor) {}

Folder::~Folder() { close(descriptor_); }

absl::StatusOr<int64_t> Folder::ReadFormat(const fs::path& path) {
  std::ifstream file(path);
  if (!file) return FileError("read", path);
  int64_t version = 0;
  if (!(file >> version) || version < 1) {
    return Damaged("{} does not hold a format version", path.string());
  }
  if (version > kFormatVersion) {
    return absl::FailedPreconditionError(
        fmt::format("the store in {} has format {}, which is newer than this program's format {}; "
                    "upgrade Scoresheet to open it",
                    path.parent_path().string(), version, kFormatVersion));
  }
  return version;
}

absl::Status Folder::MarkMigrated(const fs::path& dir, std::string_view copy) {
  return WriteFileDurably(
      dir / kMigratedFile,
      fmt::format("{}\nThis store has moved, and refuses writes while this file is here.\n", copy));
}

absl::Status Folder::CheckNotMigrated(const fs::path& dir, std::string_view unless_to) {
  ASSIGN_OR_RETURN(const bool migrated, PathExists(dir / kMigratedFile));
  if (!migrated) return absl::OkStatus();
  std::string copy;
  std::getline(std::ifstream(dir / kMigratedFile), copy);
  if (!copy.empty() && copy == unless_to) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("this store was migrated to PostgreSQL, and is read-only: use the new one. To "
                  "abandon the migration, delete {} and start again",
                  (dir / kMigratedFile).string()));
}

absl::Status Folder::BeginCreating(const char* marker) {
  marker_ = marker;
  RETURN_IF_ERROR(WriteFileDurably(dir_ / marker, fmt::format("{}\n", kFormatVersion)));
  return CreateFolder(database(), kOwnerOnly);
}

absl::Status Folder::FinishCreating() {
  if (renameat(descriptor_, marker_, descriptor_, kFormatFile) != 0) {
    return FileError("create", dir_ / kFormatFile);
  }
  is_new_ = false;
  return SyncPath(dir_);
}

}  // namespace scoresheet::rocks
