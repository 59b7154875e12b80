#include "tools/cli/failure.h"

#include <cerrno>
#include <cstring>

#include "engine/core/status.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {

bool IsFinding(const absl::Status& failure) {
  const v1::Reason reason = ReasonOf(failure);
  return reason != v1::REASON_UNSPECIFIED && reason != v1::REASON_OVERLOADED &&
         reason != v1::REASON_OUTCOME_UNKNOWN && !absl::IsUnauthenticated(failure);
}

absl::Status CouldNotRun(std::string_view message) {
  return absl::FailedPreconditionError(std::string(message));
}

absl::Status CouldNot(std::string_view verb, std::string_view path) {
  return CouldNotRun(fmt::format("cannot {} {}: {}", verb, path, std::strerror(errno)));
}

absl::Status CheckOutput() {
  const int error = FlushOutput();
  if (error == 0) return absl::OkStatus();
  return CouldNotRun(fmt::format("cannot write the output: {}", std::strerror(error)));
}

Exit Report(const absl::Status& failure) {
  Remark("scoresheet: {}", MessageOf(failure));
  return IsFinding(failure) ? Exit::kFinding : Exit::kCouldNotRun;
}

}  // namespace scoresheet::cli
