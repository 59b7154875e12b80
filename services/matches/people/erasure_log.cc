#include "services/matches/people/erasure_log.h"

#include <sys/stat.h>

#include <fstream>
#include <iterator>
#include <map>
#include <set>
#include <string>

#include "engine/core/bytes.h"
#include "engine/core/status.h"
#include "services/base/files.h"
#include "services/base/secrets.h"

namespace scoresheet {
namespace {

namespace fs = std::filesystem;

// docs/internals/storage.md describes the log.
constexpr char kErasureLogKey[] = "erasure-log-key";
constexpr size_t kNonceBytes = 16;

std::string DeriveKey(std::string_view key, std::string_view purpose) {
  return std::string(AsBytes(HmacSha256(key, purpose)));
}

// It both encrypts and decrypts.
std::string CipherEntry(std::string_view key, const std::string& nonce, std::string text) {
  return AesCtr(HmacSha256(key, "cipher" + nonce), std::move(text));
}

absl::StatusOr<std::string> ReadLog(const fs::path& path) {
  ASSIGN_OR_RETURN(const bool exists, PathExists(path));
  if (!exists) return "";
  std::ifstream file(path, std::ios::binary);
  if (!file) return FileError("read", path);
  return std::string(std::istreambuf_iterator<char>(file), {});
}

// Adds to the log in `from`, and writes the result to the one in `to`.
absl::Status WriteLog(const fs::path& from, const fs::path& to, const std::string& more = "") {
  ASSIGN_OR_RETURN(const std::string log, ReadLog(from / kErasureLogFile));
  return WriteFileAtomically(to / kErasureLogFile, log + more, S_IRUSR | S_IWUSR);
}

}  // namespace

absl::Status ErasureLog::Append(const Message& request) {
  if (folder_.empty()) return absl::OkStatus();
  const MutexLock lock(mutex_);
  ASSIGN_OR_RETURN(const auto key, store_.Get(Table::kSecrets, kErasureLogKey));
  if (!key) return absl::OkStatus();
  google::protobuf::Any any;
  any.PackFrom(request);
  const std::string nonce = SecureRandomBytes(kNonceBytes);
  const std::string entry =
      Encode(DeriveKey(*key, "id"), nonce, CipherEntry(*key, nonce, any.SerializeAsString()));
  RETURN_IF_ERROR(WriteLog(folder_, folder_, Encode(entry, Xxh3(entry))));
  return store_.CommitAndWait(
      {.writes = {{Table::kSecrets, kErasureLogKey, DeriveKey(*key, "next")}}});
}

absl::Status ErasureLog::AddToBackup(const fs::path& backup) {
  if (folder_.empty()) return absl::OkStatus();
  const MutexLock lock(mutex_);
  ASSIGN_OR_RETURN(const auto key, store_.Get(Table::kSecrets, kErasureLogKey));
  if (!key) {
    absl::Status begun = WriteLog(folder_, folder_);
    if (begun.ok()) {
      begun = store_.CommitAndWait(
          {.writes = {{Table::kSecrets, kErasureLogKey, SecureRandomBytes(32)}}});
    }
    // A store that cannot be written needs its backup all the more, and `restore` says what it
    // lacks.
    if (!begun.ok()) return absl::OkStatus();
  }
  RETURN_IF_ERROR(WriteLog(folder_, backup));
  std::error_code ignored;
  return WriteFileDurably(backup / kErasureLogPathFile,
                          fs::absolute(folder_ / kErasureLogFile, ignored).string());
}

absl::StatusOr<bool> ReadsErasureLogs(const Store& restored) {
  ASSIGN_OR_RETURN(const auto key, restored.Get(Table::kSecrets, kErasureLogKey));
  return key.has_value();
}

absl::StatusOr<std::vector<google::protobuf::Any>> LaterErasures(const Store& restored,
                                                                 std::span<const fs::path> logs) {
  std::map<std::string, std::set<std::pair<std::string, std::string>>> entries;  // By key's id.
  for (const fs::path& path : logs) {
    ASSIGN_OR_RETURN(const std::string log, ReadLog(path));
    for (ByteReader in(log); !in.empty();) {
      std::string entry;
      uint64_t checksum = 0;
      in(entry, checksum);
      std::string id;
      std::pair<std::string, std::string> sealed;
      if (checksum != Xxh3(entry) || !Decode(entry, id, sealed.first, sealed.second)) {
        return Damaged("the erasure log {} is damaged", path.string());
      }
      entries[id].insert(std::move(sealed));
    }
  }

  std::vector<google::protobuf::Any> requests;
  ASSIGN_OR_RETURN(auto key, restored.Get(Table::kSecrets, kErasureLogKey));
  for (; key && entries.contains(DeriveKey(*key, "id")); key = DeriveKey(*key, "next")) {
    for (const auto& [nonce, text] : entries[DeriveKey(*key, "id")]) {
      requests.emplace_back().ParseFromString(CipherEntry(*key, nonce, text));
    }
  }
  return requests;
}

}  // namespace scoresheet
