#pragma once

#include "absl/status/status.h"

// Checks an invariant, in release builds too. A failure is logged, and fails the enclosing function
// as INTERNAL: a bug then costs one call, and not the server or the log.
#define RET_CHECK(condition)                                                     \
  do {                                                                           \
    if (!(condition)) [[unlikely]] {                                             \
      return ::scoresheet::InvariantFailed(#condition, __FILE_NAME__, __LINE__); \
    }                                                                            \
  } while (false)

namespace scoresheet {

absl::Status InvariantFailed(const char* condition, const char* file, int line);

}  // namespace scoresheet
