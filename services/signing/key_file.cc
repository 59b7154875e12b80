#include "services/signing/key_file.h"

#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <fstream>

#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/base/files.h"

namespace scoresheet {

KeyFile KeyFile::Choose(const std::string& given, const std::string& data_folder) {
  if (!given.empty()) return {.path = given, .own = false};
  return {.path = (std::filesystem::path(data_folder) / "signing-key.pem").string()};
}

// Any other error counts as existing, so that a key is never overwritten.
bool KeyFile::Exists() const {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 || errno != ENOENT;
}

absl::StatusOr<std::string> KeyFile::Read() const {
  std::ifstream file(path, std::ios::binary);
  std::string pem(16 * limits::kKiB, '\0');
  file.read(pem.data(), static_cast<std::streamsize>(pem.size()));
  if (!file.is_open() || file.bad()) return FileError("read the signing key", path);
  pem.resize(file.gcount());
  return pem;
}

absl::Status KeyFile::Write(std::string_view pem) const {
  return Within("the signing key", WriteFileAtomically(path, pem, S_IRUSR | S_IWUSR));
}

void KeyFile::WarnIfExposed() const {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0 && (status.st_mode & S_IROTH) != 0) {
    spdlog::warn("the signing key {} can be read by every user; chmod 600 it", path);
  }
}

}  // namespace scoresheet
