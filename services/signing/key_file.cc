#include "services/signing/key_file.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

#include "engine/core/limits.h"

namespace scoresheet {
namespace {

absl::Status KeyFileError(std::string_view verb, std::string_view path) {
  return absl::FailedPreconditionError(fmt::format("cannot {} the signing key {}: {}", verb, path,
                                                   std::generic_category().message(errno)));
}

bool SyncAndClose(int descriptor) {
  const bool synced = descriptor >= 0 && fsync(descriptor) == 0;
  if (descriptor >= 0) close(descriptor);
  return synced;
}

}  // namespace

KeyFile KeyFile::Choose(const std::string& given, const std::string& data_folder) {
  if (!given.empty()) return {.path = given, .own = false};
  return {.path = (std::filesystem::path(data_folder) / "signing-key.pem").string()};
}

// If it cannot be told, it may exist, and must not be written over.
bool KeyFile::Exists() const {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 || errno != ENOENT;
}

absl::StatusOr<std::string> KeyFile::Read() const {
  std::ifstream file(path, std::ios::binary);
  std::string pem(16 * limits::kKiB, '\0');
  file.read(pem.data(), static_cast<std::streamsize>(pem.size()));
  if (!file.is_open() || file.bad()) return KeyFileError("read", path);
  pem.resize(file.gcount());
  return pem;
}

absl::Status KeyFile::Write(std::string_view pem) const {
  const std::string draft = path + ".new";
  unlink(draft.c_str());  // What a crash left.
  const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  const bool whole = file >= 0 && std::cmp_equal(write(file, pem.data(), pem.size()), pem.size());
  const std::string folder = std::filesystem::path(path).replace_filename(".").string();
  if (!SyncAndClose(file) || !whole || rename(draft.c_str(), path.c_str()) != 0 ||
      !SyncAndClose(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC))) {
    return KeyFileError("write", path);
  }
  return absl::OkStatus();
}

void KeyFile::WarnIfExposed() const {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0 && (status.st_mode & S_IROTH) != 0) {
    spdlog::warn("the signing key {} can be read by every user; chmod 600 it", path);
  }
}

}  // namespace scoresheet
