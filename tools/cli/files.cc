#include "tools/cli/files.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "engine/core/limits.h"
#include "engine/core/payload.h"
#include "engine/core/status.h"
#include "tools/cli/failure.h"
#include "tools/cli/interrupt_guard.h"
#include "tools/formats/encoding.h"
#include "tools/formats/file_reader.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {

namespace {

namespace fs = std::filesystem;

absl::Status TooLarge(const std::string& path, std::string_view what, size_t limit_bytes) {
  return Refuse(v1::REASON_LIMIT_EXCEEDED, "{}: {} may have at most {} bytes", path, what,
                limit_bytes);
}

// The limit holds for the file, and again for what it unpacks to.
absl::StatusOr<std::string> ReadUnpacked(const std::string& path, std::string_view what,
                                         size_t limit_bytes) {
  ASSIGN_OR_RETURN(const std::string packed, ReadSmallFile(path, what, limit_bytes));
  const auto file = formats::FileReader::FromBytes(packed);
  RETURN_IF_ERROR(Within(path, file.status()));
  std::string bytes;
  absl::StatusOr<bool> more = true;
  while (more.value_or(false) && bytes.size() <= limit_bytes) more = (*file)->Read(bytes);
  if (bytes.size() > limit_bytes) return TooLarge(path, what, limit_bytes);
  RETURN_IF_ERROR(Within(path, more.ok() ? (*file)->ExpectEnd() : more.status()));
  return bytes;
}

absl::StatusOr<std::string> ReadDecoded(const std::string& path, std::string_view what,
                                        size_t limit_bytes) {
  ASSIGN_OR_RETURN(std::string bytes, ReadUnpacked(path, what, limit_bytes));
  constexpr size_t kHeadBytes = 8;
  auto decoder = formats::Decoder::Open(std::string_view(bytes).substr(0, kHeadBytes), "");
  RETURN_IF_ERROR(Within(path, decoder.status()));
  return decoder->Decode(bytes, /*last=*/true);
}

std::string DraftName(const fs::path& target) {
  return target.parent_path() / fmt::format(".scoresheet-{}.part", getpid());
}

int CreatePrivate(const std::string& path) {
  return open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

// A private file with no name, in the target's folder.
int OpenUnnamed(const fs::path& target) {
  const fs::path folder = target.parent_path() / ".";
  int descriptor = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor >= 0 || errno != EOPNOTSUPP) return descriptor;
  const std::string draft = DraftName(target);  // Some file systems, such as NFS, lack O_TMPFILE.
  descriptor = CreatePrivate(draft);
  if (descriptor >= 0) unlink(draft.c_str());
  return descriptor;
}

// Links the file to `name`, or copies it there if it cannot be linked.
bool GiveName(int descriptor, const std::string& name) {
  const std::string self = fmt::format("/proc/self/fd/{}", descriptor);
  if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0) return true;
  const int copy = CreatePrivate(name);
  if (copy < 0) return false;
  off_t offset = 0;
  ssize_t sent = 1;
  while (sent > 0) sent = sendfile(copy, descriptor, &offset, limits::kMiB);
  const bool whole = sent == 0 && fsync(copy) == 0;
  return close(copy) == 0 && whole;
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
  if (bytes.size() > limit_bytes) return TooLarge(path, what, limit_bytes);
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

v1::Language LanguageOfFile(const std::string& path) {
  const std::string extension = absl::AsciiStrToLower(fs::path(path).extension().string());
  for (const char* packed : {".gz", ".zst", ".bz2", ".xz", ".zip"}) {
    if (extension == packed) return LanguageOfFile(fs::path(path).stem());
  }
  if (extension == ".lua") return v1::LANGUAGE_LUA;
  if (extension == ".wasm") return v1::LANGUAGE_WASM;
  return extension == ".js" || extension == ".mjs" ? v1::LANGUAGE_JAVASCRIPT
                                                   : v1::LANGUAGE_UNSPECIFIED;
}

absl::StatusOr<std::string> ReadScriptSource(const std::string& path) {
  for (const char* extension : {".ts", ".mts", ".cts", ".tsx", ".cjs"}) {
    if (!absl::EndsWithIgnoreCase(path, extension)) continue;
    return Invalid("{}: bundle it first, with `npx scoresheet-rules build`", path);
  }
  const auto read = LanguageOfFile(path) == v1::LANGUAGE_WASM ? ReadUnpacked : ReadDecoded;
  return read(path, "a script", limits::kScriptBytes);
}

bool IsMissingOrEmpty(const std::string& path) {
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

absl::Status OutputFile::Open(const std::string& path) {
  if (path.empty() || path == "-") return absl::OkStatus();
  for (const char* packed : {".gz", ".zst", ".bz2", ".xz", ".zip"}) {
    if (!path.ends_with(packed)) continue;
    return CouldNotRun(fmt::format("{}: output is not compressed; pipe it to a compressor", path));
  }
  path_ = path;
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  replaces_ = fs::is_regular_file(status);
  if (fs::exists(status) && !replaces_) {
    file_.reset(std::fopen(path.c_str(), "we"));
  } else {
    target_ = replaces_ ? fs::canonical(path, error) : fs::path(path);
    if (const int descriptor = OpenUnnamed(target_); descriptor >= 0) {
      file_.reset(fdopen(descriptor, "w"));
    }
  }
  return file_ ? absl::OkStatus() : CouldNot("write", path);
}

absl::Status OutputFile::Write(std::string_view text) {
  if (path_.empty()) {
    scoresheet::Write(isatty(STDOUT_FILENO) != 0 ? Indented(text, 0) : text);
    if (std::ferror(stdout) != 0) return CheckOutput();
  } else if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) {
    return CouldNot("write", path_);
  }
  return absl::OkStatus();
}

absl::Status OutputFile::MarkAsUtf8() {
  return is_file() ? Write(formats::kByteOrderMark) : absl::OkStatus();
}

absl::Status OutputFile::Commit() {
  if (path_.empty()) return absl::OkStatus();
  if (std::fflush(file_.get()) != 0) return CouldNot("write", path_);
  if (!is_file()) return absl::OkStatus();
  if (fsync(fileno(file_.get())) != 0) return CouldNot("write", path_);

  // Only a rename can replace a file in one step, and that takes a name.
  const InterruptGuard too_late;
  const std::string draft = DraftName(target_);
  if (GiveName(fileno(file_.get()), draft) && std::rename(draft.c_str(), target_.c_str()) == 0) {
    return absl::OkStatus();
  }
  absl::Status failure = CouldNot("write", path_);
  unlink(draft.c_str());
  return failure;
}

absl::Status Spool::Write(std::string_view text) {
  tail_ += text;
  if (tail_.size() < limits::kMiB) return absl::OkStatus();
  if (file_ == nullptr) {
    std::string path = fmt::format("{}/scoresheet-XXXXXX", formats::TemporaryFolder());
    const int descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) return absl::OkStatus();  // As in a read-only container: memory must do.
    unlink(path.c_str());
    file_.reset(fdopen(descriptor, "w+"));
  }
  if (file_ == nullptr || std::fwrite(tail_.data(), 1, tail_.size(), file_.get()) != tail_.size() ||
      std::fflush(file_.get()) != 0) {
    return CouldNot("write a temporary file in", formats::TemporaryFolder());
  }
  tail_.clear();
  return absl::OkStatus();
}

absl::Status Spool::CopyTo(OutputFile& output) const {
  std::string text;
  if (file_ != nullptr) {
    if (std::fseek(file_.get(), 0, SEEK_SET) != 0) {
      return CouldNot("read a temporary file in", formats::TemporaryFolder());
    }
    std::string part(limits::kMiB, '\0');
    while (const size_t size = std::fread(part.data(), 1, part.size(), file_.get())) {
      // Whole lines, since a terminal's output is escaped a character at a time.
      text.append(part, 0, size);
      const size_t lines = text.rfind('\n') + 1;
      RETURN_IF_ERROR(output.Write(std::string_view(text).substr(0, lines)));
      text.erase(0, lines);
    }
    if (std::ferror(file_.get()) != 0)
      return CouldNot("read a temporary file in", formats::TemporaryFolder());
  }
  return output.Write(text + tail_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(path_, ignored);
}

absl::Status ScratchFolder::Create() {
  const char* parent = formats::TemporaryFolder();
  std::string path = fmt::format("{}/scoresheet-XXXXXX", parent);
  if (mkdtemp(path.data()) == nullptr) return CouldNot("make a folder in", parent);
  path_ = path;
  return absl::OkStatus();
}

}  // namespace scoresheet::cli
