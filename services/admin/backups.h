#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "scoresheet/v1/admin_service.pb.h"
#include "services/admin/backup_policy.h"
#include "services/matches/people/erasure_log.h"
#include "services/signing/key_file.h"
#include "services/store/store.h"

namespace scoresheet {

// Thread-safe. It writes one backup at a time.
class Backups {
 public:
  Backups(Store& store, ErasureLog& erasures, KeyFile key, BackupPolicy policy)
      : store_(store), erasures_(erasures), key_(std::move(key)), policy_(std::move(policy)) {}

  absl::StatusOr<v1::BackupResponse> Write(const v1::BackupRequest& request);

 private:
  absl::StatusOr<std::filesystem::path> ResolveFolder(const std::string& folder) const;
  absl::StatusOr<v1::BackupResponse> WriteFiles(const std::filesystem::path& folder);

  Store& store_;
  ErasureLog& erasures_;
  const KeyFile key_;
  const BackupPolicy policy_;
  std::atomic<bool> writing_ = false;
};

}  // namespace scoresheet
