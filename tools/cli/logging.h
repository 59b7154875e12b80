// The service's log, on standard error. docs/reference/server.md says what may be in it.
//
// A message may end in fields, as in "call method=Append ms=0.4", which JSON gives as members.

#pragma once

#include <string>

namespace scoresheet::cli {

struct LogOptions {
  std::string level = "warning";  // The least that is logged: debug, info, warning or error.
  std::string format = "text";    // Or json.
};

void StartLogging(const LogOptions& options);

}  // namespace scoresheet::cli
