#include "services/server/grpc/failure.h"

#include <cstddef>
#include <string>

#include "engine/core/status.h"

namespace scoresheet {
namespace {

// Clients take 8 KB of trailers. The message travels twice: percent-encoded, at up to three times
// its size, and in base64.
constexpr size_t kTrailerMessageBytes = 1500;

}  // namespace

v1::Error ToTrailerError(const absl::Status& status) {
  v1::Error error = ToError(status);
  error.set_message(Truncate(error.message(), kTrailerMessageBytes));
  return error;
}

}  // namespace scoresheet
