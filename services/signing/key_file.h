#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace scoresheet {

// Where a server's private key is.
struct KeyFile {
  std::string path;  // If empty, the key lasts only as long as the process.
  bool own = true;   // The server makes and replaces it. Otherwise it only reads it.

  // The file that was given, or else the server's own in its data folder.
  static KeyFile Choose(const std::string& given, const std::string& data_folder);

  bool Exists() const;
  absl::StatusOr<std::string> Read() const;

  // Replaces it atomically and durably, readable by its owner only.
  absl::Status Write(std::string_view pem) const;

  // Logs a warning if every user of the machine can read it.
  void WarnIfExposed() const;
};

}  // namespace scoresheet
