#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"

namespace scoresheet::rocks {

inline constexpr int kFormatVersion = 2;
inline constexpr char kBackupFile[] = "BACKUP";  // A backup has it in place of FORMAT.
inline constexpr char kSigningKeyFile[] = "signing-key.pem";
inline constexpr char kErasuresFile[] = "ERASURES";
inline constexpr char kErasuresPathFile[] = "ERASURES.path";  // Only in a backup.

// A store's folder, locked against other users for as long as this object lives.
//
// A new store has FORMAT.new until its database is complete, and FORMAT from then on. That tells a
// creation which a crash interrupted from a store that has lost a file.
class Folder {
 public:
  static absl::StatusOr<std::unique_ptr<Folder>> Lock(const std::filesystem::path& dir,
                                                      bool create);

  // Takes a folder that is new, empty, or left by an interrupted restore. Nothing opens it as
  // a store before FinishCreating, and AbortRestore empties it again.
  static absl::StatusOr<std::unique_ptr<Folder>> LockToRestore(const std::filesystem::path& dir);
  void AbortRestore();

  // The version that the file holds. It fails unless this program reads it.
  static absl::StatusOr<int64_t> ReadFormat(const std::filesystem::path& path);

  // Writes the marker file that makes a store read-only once `copy` has replaced it.
  static absl::Status MarkMigrated(const std::filesystem::path& dir, std::string_view copy);
  static absl::Status CheckNotMigrated(const std::filesystem::path& dir,
                                       std::string_view unless_to = "");

  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  const std::filesystem::path& dir() const { return dir_; }
  std::filesystem::path database() const { return dir_ / "db"; }

  // If so, the caller makes the database and then calls FinishCreating.
  bool is_new() const { return is_new_; }
  absl::Status FinishCreating();

 private:
  Folder(std::filesystem::path dir, int descriptor);

  static absl::StatusOr<std::unique_ptr<Folder>> OpenAndLock(const std::filesystem::path& dir,
                                                             bool create);
  absl::Status BeginCreating(const char* marker);

  const std::filesystem::path dir_;
  const int descriptor_;  // Of the folder itself. It holds the lock.
  bool is_new_ = false;
  const char* marker_ = nullptr;  // The file that becomes FORMAT.
};

}  // namespace scoresheet::rocks
