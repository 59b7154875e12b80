#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "scoresheet/v1/event.pb.h"
#include "scoresheet/v1/ruleset.pb.h"

namespace scoresheet::cli {

// All of a file, which is refused as `what` if it is past the limit. "-" is standard input.
absl::StatusOr<std::string> ReadSmallFile(const std::string& path, std::string_view what,
                                          size_t limit_bytes);

// The same as UTF-8 text, which it must be unless a byte order mark names another encoding.
absl::StatusOr<std::string> ReadTextFile(const std::string& path, std::string_view what,
                                         size_t limit_bytes);

// A script's source. A UTF-8 file keeps every byte, since they name its version.
absl::StatusOr<std::string> ReadScriptSource(const std::string& path);

// By its extension. Unspecified for any other, which as a script is Lua.
v1::Language LanguageOfFile(const std::string& path);

// Whether there is nothing at `path`, or only something empty.
bool IsMissingOrEmpty(const std::string& path);

// A profile or a setup, from a JSON file. "-" is standard input, and no path is the empty message.
absl::StatusOr<v1::Payload> ReadPayloadFile(const std::string& path);

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

// Where a command's product goes: a file, or standard output for no path or "-". The file may hold
// secrets, so only its owner can read it. It has no name until `Commit`, so a command that dies
// leaves nothing behind, and a file that is there already stays as it is.
class OutputFile {
 public:
  absl::Status Open(const std::string& path);
  absl::Status Write(std::string_view text);
  absl::Status Commit();

  // Starts a file, but not a pipe, with a byte order mark. Without one, Excel garbles accents.
  absl::Status MarkAsUtf8();

  // Whether it is a file, and whether that would replace another.
  bool is_file() const { return !target_.empty(); }
  bool replaces() const { return replaces_; }

 private:
  std::string path_;
  std::filesystem::path
      target_;  // Where `path_` leads, past any links. Empty for a pipe or device.
  bool replaces_ = false;
  File file_;
};

// Text that must wait before it is written: in memory, or past a mebibyte in a temporary file.
class Spool {
 public:
  absl::Status Write(std::string_view text);
  absl::Status CopyTo(OutputFile& output) const;

 private:
  std::string tail_;
  File file_;  // What came before `tail_`.
};

// A new folder under the system's temporary one, deleted with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder() = default;
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  absl::Status Create();
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace scoresheet::cli
