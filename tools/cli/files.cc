#include "tools/cli/files.h"

#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "absl/strings/str_split.h"
#include "engine/core/limits.h"
#include "engine/core/payload.h"
#include "engine/core/status.h"
#include "tools/cli/failure.h"
#include "tools/formats/encoding.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {

namespace {

namespace fs = std::filesystem;

absl::StatusOr<std::string> ReadDecoded(const std::string& path, std::string_view what,
                                        size_t limit_bytes) {
  ASSIGN_OR_RETURN(std::string bytes, ReadSmallFile(path, what, limit_bytes));
  constexpr size_t kHeadBytes = 8;
  auto decoder = formats::Decoder::Open(std::string_view(bytes).substr(0, kHeadBytes), "");
  RETURN_IF_ERROR(Within(path, decoder.status()));
  return decoder->Decode(bytes, /*last=*/true);
}

}  // namespace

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

absl::StatusOr<std::string> ReadTextFile(const std::string& path, std::string_view what,
                                         size_t limit_bytes) {
  ASSIGN_OR_RETURN(std::string text, ReadDecoded(path, what, limit_bytes));
  if (text.starts_with(formats::kByteOrderMark)) text.erase(0, formats::kByteOrderMark.size());
  size_t number = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    if (!IsUtf8({line.data(), line.size()})) {
      return Invalid("{}: line {} is not UTF-8 text; save the file as UTF-8", path, number);
    }
  }
  return text;
}

absl::StatusOr<std::string> ReadScriptSource(const std::string& path) {
  return ReadDecoded(path, "a script", limits::kScriptBytes);
}

bool IsVacant(const std::string& path) {
  std::error_code error;
  return fs::status(path, error).type() == fs::file_type::not_found || fs::is_empty(path, error);
}

absl::StatusOr<v1::Payload> ReadPayloadFile(const std::string& path) {
  if (path.empty()) return v1::Payload();
  ASSIGN_OR_RETURN(const std::string text,
                   ReadTextFile(path, "a profile or a setup", limits::kProfileBytes));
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
