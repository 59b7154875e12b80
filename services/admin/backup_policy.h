#pragma once

#include <string>

namespace scoresheet {

// Where callers may have backups written. A backup holds every secret, and a token must not allow
// writing anywhere on the server's machine.
struct BackupPolicy {
  std::string folder;     // Directly inside this.
  bool anywhere = false;  // If there is no such folder.
};

}  // namespace scoresheet
