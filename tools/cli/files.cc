#include "tools/cli/files.h"

#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "engine/core/limits.h"
#include "engine/core/payload.h"
#include "engine/core/status.h"
#include "tools/cli/failure.h"
#include "tools/formats/encoding.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {

namespace fs = std::filesystem;

absl::StatusOr<std::string> ReadSmallFile(const std::string& path, std::string_view what,
                                          size_t limit_bytes) {
  std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  std::string bytes;
  for (std::string part(64 * limits::kKiB, '\0'); file && bytes.size() <= limit_bytes;) {
    file.read(part.data(), static_cast<std::streamsize>(part.size()));
    bytes.append(part, 0, file.gcount());
  }
  if (!file.is_open() || file.bad()) return CouldNot("read", path);
  if (bytes.size() > limit_bytes) {
    return Refuse(v1::REASON_LIMIT_EXCEEDED, "{}: {} may have at most {} bytes", path, what,
                  limit_bytes);
  }
  return bytes;
}

bool IsVacant(const std::string& path) {
  std::error_code error;
  return fs::status(path, error).type() == fs::file_type::not_found || fs::is_empty(path, error);
}

absl::StatusOr<v1::Payload> ReadPayloadFile(const std::string& path) {
  if (path.empty()) return v1::Payload();
  ASSIGN_OR_RETURN(std::string text,
                   ReadSmallFile(path, "a profile or a setup", limits::kProfileBytes));
  const absl::StatusOr<formats::Encoding> encoding = formats::DetectEncoding(text);
  RETURN_IF_ERROR(Within(path, encoding.status()));
  if (*encoding != formats::Encoding::kBytes) {
    const std::string bytes = std::exchange(text, {});
    if (formats::DecodeUtf16(bytes, *encoding, text) != bytes.size()) {
      return Invalid("{}: it is UTF-16, and ends in the middle of a character", path);
    }
  }
  if (text.starts_with(formats::kByteOrderMark)) text.erase(0, formats::kByteOrderMark.size());
  if (!IsUtf8(text)) return Invalid("{}: it is not UTF-8 text; save it as UTF-8", path);
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) {
    return Invalid("{}: it is empty; expected a JSON object", path);
  }
  return JsonPayload(text);
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

absl::Status OutputFile::Open(const std::string& path) {
  if (path.empty() || path == "-") return absl::OkStatus();
  path_ = path;
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::exists(status) || fs::is_regular_file(status)) {
    target_ = fs::exists(status) ? fs::canonical(path, error) : fs::path(path);
    draft_ = fmt::format("{}.{}.part", target_.string(), getpid());
  }
  file_.open(draft_.empty() ? path : draft_, std::ios::binary);
  if (!file_) return CouldNot("write", path);
  // An export holds secrets, so a file that was private stays private.
  if (fs::is_regular_file(status)) fs::permissions(draft_, status.permissions(), error);
  return absl::OkStatus();
}

absl::Status OutputFile::Write(std::string_view text) {
  if (path_.empty()) {
    scoresheet::Write(isatty(STDOUT_FILENO) != 0 ? Indented(text, 0) : text);
  } else if (!(file_ << text)) {
    return CouldNot("write", path_);
  }
  return absl::OkStatus();
}

absl::Status OutputFile::Commit() {
  if (path_.empty()) return absl::OkStatus();
  file_.close();
  if (!file_ || (!draft_.empty() && std::rename(draft_.c_str(), target_.c_str()) != 0)) {
    return CouldNot("write", path_);
  }
  draft_.clear();
  return absl::OkStatus();
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(path_, ignored);
}

absl::Status ScratchFolder::Create() {
  const char* parent = std::getenv("TMPDIR");
  if (parent == nullptr || *parent == '\0') parent = "/tmp";
  std::string path = fmt::format("{}/scoresheet-XXXXXX", parent);
  if (mkdtemp(path.data()) == nullptr) return CouldNot("make a folder in", parent);
  path_ = path;
  return absl::OkStatus();
}

}  // namespace scoresheet::cli
