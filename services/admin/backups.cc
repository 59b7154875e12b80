#include "services/admin/backups.h"

#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <cerrno>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "engine/core/status.h"
#include "services/base/metrics.h"
#include "services/signing/ed25519.h"

namespace scoresheet {
namespace {

namespace fs = std::filesystem;

absl::Status CannotBackUp(const fs::path& folder, std::string_view why) {
  return absl::FailedPreconditionError(
      fmt::format("cannot write a backup to {}: {}", folder.string(), why));
}

// Leaves an empty folder that only its owner can open, and returns whether it is new.
absl::StatusOr<bool> PrepareFolder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder.parent_path(), error);
  if (error) return CannotBackUp(folder, error.message());
  if (mkdir(folder.c_str(), S_IRWXU) == 0) return true;
  if (errno != EEXIST) return CannotBackUp(folder, std::generic_category().message(errno));
  if (!fs::is_directory(folder, error) || !fs::is_empty(folder, error)) {
    return CannotBackUp(folder, "something is there already, and a backup overwrites nothing");
  }
  fs::permissions(folder, fs::perms::owner_all, error);
  if (error) return CannotBackUp(folder, error.message());
  return false;
}

void CleanUpFolder(const fs::path& folder, bool was_new) {
  std::error_code ignored;
  for (fs::directory_iterator it(folder, ignored), end; it != end; it.increment(ignored)) {
    fs::remove_all(it->path(), ignored);
  }
  if (was_new) fs::remove(folder, ignored);
}

uint64_t BytesUnder(const fs::path& folder) {
  uint64_t bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator it(folder, error), end; it != end; it.increment(error)) {
    if (const uint64_t size = it->file_size(error); !error) bytes += size;
  }
  return bytes;
}

}  // namespace

absl::StatusOr<v1::BackupResponse> Backups::Write(const v1::BackupRequest& request) {
  ASSIGN_OR_RETURN(const fs::path folder, ResolveFolder(request.folder()));
  if (writing_.exchange(true))
    return Refuse(v1::REASON_OVERLOADED, "another backup is being written");
  const absl::Cleanup done = [this] { writing_ = false; };
  ASSIGN_OR_RETURN(const bool is_new, PrepareFolder(folder));
  absl::StatusOr<v1::BackupResponse> response = WriteFiles(folder);
  if (!response.ok()) {
    CleanUpFolder(folder, is_new);
    if (absl::IsDataLoss(response.status())) return Within("no backup was made", response.status());
    return CannotBackUp(folder, MessageOf(response.status()));
  }
  metrics::GaugeOf("last_backup_timestamp_seconds", "When this process last finished a backup.")
      .SetToCurrentTime();
  spdlog::info("backup finished bytes={}", response->bytes());
  return response;
}

absl::StatusOr<fs::path> Backups::ResolveFolder(const std::string& folder) const {
  if (policy_.folder.empty() && !policy_.anywhere) {
    return Refuse(v1::REASON_NOT_ALLOWED,
                  "this server has no place for backups: start it with --backups DIR");
  }
  if (!folder.starts_with('/') || folder.find('\0') != std::string::npos) {
    return Invalid("folder: expected an absolute path, found {}", Quote(folder));
  }
  std::error_code error;
  fs::path path = fs::weakly_canonical(folder, error);  // So that no link or ".." leads out.
  if (!path.has_filename()) path = path.parent_path();
  if (!policy_.folder.empty() && !fs::equivalent(path.parent_path(), policy_.folder, error)) {
    return Refuse(v1::REASON_NOT_ALLOWED, "this server writes backups only directly inside {}",
                  policy_.folder);
  }
  if (error) return CannotBackUp(folder, error.message());
  return path;
}

absl::StatusOr<v1::BackupResponse> Backups::WriteFiles(const fs::path& folder) {
  v1::BackupResponse response;
  response.set_has_signing_key(key_.own && !key_.path.empty());
  if (response.has_signing_key()) {
    ASSIGN_OR_RETURN(const std::string pem, key_.Read());
    if (const absl::Status parsed = KeyPair::FromPem(pem).status(); !parsed.ok()) {
      return Damaged("the signing key {} is damaged: {}", key_.path, MessageOf(parsed));
    }
    RETURN_IF_ERROR(KeyFile::Choose("", folder.string()).Write(pem));
  }
  RETURN_IF_ERROR(erasures_.AddToBackup(folder));
  RETURN_IF_ERROR(store_.Backup(folder.string()));
  response.set_bytes(BytesUnder(folder));
  return response;
}

}  // namespace scoresheet
