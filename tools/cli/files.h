#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include "absl/status/statusor.h"
#include "scoresheet/v1/event.pb.h"

namespace scoresheet::cli {

// All of a file, which is refused as `what` if it is past the limit. "-" is standard input.
absl::StatusOr<std::string> ReadSmallFile(const std::string& path, std::string_view what,
                                          size_t limit_bytes);

// The same as UTF-8 text, which it must be unless a byte order mark names another encoding.
absl::StatusOr<std::string> ReadTextFile(const std::string& path, std::string_view what,
                                         size_t limit_bytes);

// A script's source. A UTF-8 file keeps every byte, since they name its version.
absl::StatusOr<std::string> ReadScriptSource(const std::string& path);

// Whether there is nothing at `path`, or only something empty.
bool IsVacant(const std::string& path);

// A profile or a setup, from a JSON file. "-" is standard input, and no path is the empty message.
absl::StatusOr<v1::Payload> ReadPayloadFile(const std::string& path);

// Where a command's product goes: a file, or standard output for no path or "-". A file that is
// there already stays as it is until `Commit`.
class OutputFile {
 public:
  ~OutputFile();

  absl::Status Open(const std::string& path);
  absl::Status Write(std::string_view text);
  absl::Status Commit();

 private:
  std::string path_;
  std::filesystem::path target_;  // Where `path_` leads, past any links.
  std::string draft_;             // Empty when writing straight to a pipe or a device.
  std::ofstream file_;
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
