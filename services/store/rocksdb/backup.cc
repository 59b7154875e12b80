#include "services/store/rocksdb/backup.h"

#include <openssl/evp.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "engine/core/bytes.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/base/files.h"
#include "services/store/rocksdb/folder.h"

namespace scoresheet::rocks {
namespace {

namespace fs = std::filesystem;

// As sha256sum writes it: the hash in hex, two spaces, and the path.
constexpr char kChecksumsFile[] = "SHA256SUMS";
constexpr size_t kChecksumDigits = 64;

absl::StatusOr<std::string> FileChecksum(const fs::path& path) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(),
                                                                     EVP_MD_CTX_free);
  EVP_DigestInit_ex(hash.get(), EVP_sha256(), nullptr);
  std::ifstream file(path, std::ios::binary);
  std::string buffer(limits::kMiB, '\0');
  while (file.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
    EVP_DigestUpdate(hash.get(), buffer.data(), file.gcount());
  }
  if (!file.is_open() || file.bad()) return FileError("read", path);
  Bytes32 sum{};
  EVP_DigestFinal_ex(hash.get(), sum.data(), nullptr);
  return absl::BytesToHexString(std::string(AsBytes(sum)));
}

bool StaysInBackup(std::string_view name) {
  return name == kBackupFile || name == kErasuresPathFile;
}

// Prevents path traversal through a name in the list of checksums.
bool IsBackupFileName(std::string_view name) {
  if (!name.starts_with("db/")) {
    return StaysInBackup(name) || name == kSigningKeyFile || name == kErasuresFile;
  }
  name.remove_prefix(3);
  const auto plain = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '.'; };
  return !name.empty() && name.front() != '.' && std::ranges::all_of(name, plain);
}

absl::Status CopyFile(const fs::path& from, const fs::path& to) {
  std::error_code error;
  if (fs::copy_file(from, to, error)) return absl::OkStatus();
  // libstdc++ reports a full disk as EIO.
  std::error_code ignored;
  const bool full = fs::space(to.parent_path(), ignored).available < fs::file_size(from, ignored);
  return FileError(fmt::format("copy {} to", from.string()), to,
                   error.value() == EIO && full ? ENOSPC : error.value());
}

// A checkpoint on the store's file system shares its files, and would share damage to them.
absl::Status ReplaceLinksWithCopies(const fs::path& dir) {
  std::error_code error;
  std::vector<fs::path> links;
  uint64_t bytes = 0;
  for (fs::directory_iterator it(dir, error), end; it != end; it.increment(error)) {
    if (it->hard_link_count(error) == 1) continue;
    links.push_back(it->path());
    bytes += it->file_size(error);
  }
  if (error) return FileError("read", dir, error.value());
  // Filling the store's own disk would stop play.
  const uint64_t needed = bytes + std::min<uint64_t>(bytes, 256 * limits::kMiB);
  if (const uint64_t available = fs::space(dir, error).available; available < needed) {
    return absl::FailedPreconditionError(fmt::format(
        "it needs {} free bytes on the disk that it shares with the store, and there are {}",
        needed, available));
  }
  const fs::path copy = dir / "copy.new";
  for (const fs::path& link : links) {
    RETURN_IF_ERROR(CopyFile(link, copy));
    fs::rename(copy, link, error);
    if (error) return FileError("copy", link, error.value());
    RETURN_IF_ERROR(SyncPath(link));
  }
  return absl::OkStatus();
}

// Verifies the copy and not the source, since that is what will be used.
absl::Status CopyAndVerify(const fs::path& from, const fs::path& to, std::string_view sum) {
  ASSIGN_OR_RETURN(const bool found, PathExists(from));
  if (!found) return Damaged("the backup has lost {}", from.string());
  RETURN_IF_ERROR(CopyFile(from, to));
  std::error_code error;
  fs::permissions(to, fs::perms::owner_read | fs::perms::owner_write, error);
  if (error) return FileError(fmt::format("copy {} to", from.string()), to, error.value());
  ASSIGN_OR_RETURN(const std::string copied, FileChecksum(to));
  if (copied != sum) return Damaged("{} has changed since the backup was made", from.string());
  return SyncPath(to);
}

}  // namespace

absl::Status WriteBackup(Database& database, const fs::path& folder) {
  RETURN_IF_ERROR(WriteFileDurably(folder / kBackupFile, fmt::format("{}\n", kFormatVersion)));
  RETURN_IF_ERROR(database.Checkpoint(folder / "db"));
  RETURN_IF_ERROR(ReplaceLinksWithCopies(folder / "db"));
  RETURN_IF_ERROR(Database::VerifyCheckpoint(folder / "db"));
  RETURN_IF_ERROR(SyncPath(folder / "db"));

  std::string sums;
  std::error_code error;
  for (fs::recursive_directory_iterator it(folder, error), end; it != end; it.increment(error)) {
    const std::string name = it->path().lexically_relative(folder).string();
    if (!IsBackupFileName(name)) continue;
    ASSIGN_OR_RETURN(const std::string sum, FileChecksum(it->path()));
    sums += fmt::format("{}  {}\n", sum, name);
  }
  if (error) return FileError("read", folder, error.value());

  RETURN_IF_ERROR(WriteFileAtomically(folder / kChecksumsFile, sums));
  return SyncPath(folder / "..");
}

absl::Status CheckIsBackup(const fs::path& backup) {
  ASSIGN_OR_RETURN(const bool begun, PathExists(backup / kBackupFile));
  if (!begun) {
    return absl::NotFoundError(fmt::format("there is no backup in {}: it has no file called {}",
                                           backup.string(), kBackupFile));
  }
  ASSIGN_OR_RETURN(const bool finished, PathExists(backup / kChecksumsFile));
  if (!finished) {
    return Damaged("the backup in {} was never finished, or has lost {}", backup.string(),
                   kChecksumsFile);
  }
  return Folder::ReadFormat(backup / kBackupFile).status();
}

absl::Status CopyFromBackup(const fs::path& backup, const fs::path& dir) {
  const fs::path list = backup / kChecksumsFile;
  std::ifstream sums(list);
  if (!sums) return FileError("read", list);
  int number = 1;
  for (std::string line; std::getline(sums, line); ++number) {
    absl::StripTrailingAsciiWhitespace(&line);
    if (line.empty()) continue;
    const std::string name = line.substr(std::min(line.size(), kChecksumDigits + 2));
    if (!IsBackupFileName(name)) {
      return Damaged("{}:{}: expected the checksum of a backup's file", list.string(), number);
    }
    if (StaysInBackup(name)) continue;
    RETURN_IF_ERROR(CopyAndVerify(backup / name, dir / name, line.substr(0, kChecksumDigits)));
  }

  // A list that lost a line could leave out the newest writes, and RocksDB would not notice.
  std::error_code error;
  for (fs::recursive_directory_iterator it(backup, error), end; it != end; it.increment(error)) {
    const std::string name = it->path().lexically_relative(backup).string();
    if (IsBackupFileName(name) && !StaysInBackup(name) && !PathExists(dir / name).value_or(false)) {
      return Damaged("{} has no checksum for {}", list.string(), name);
    }
  }
  if (error) return FileError("read", backup, error.value());
  RETURN_IF_ERROR(SyncPath(dir / "db"));
  return SyncPath(dir);
}

}  // namespace scoresheet::rocks
