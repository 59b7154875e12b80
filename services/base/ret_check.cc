#include "services/base/ret_check.h"

#include <spdlog/spdlog.h>

namespace scoresheet {

absl::Status InvariantFailed(const char* condition, const char* file, int line) {
  const std::string message =
      fmt::format("an invariant failed at {}:{}: {}", file, line, condition);
  spdlog::error("{}", message);
  return absl::InternalError(message);
}

}  // namespace scoresheet
