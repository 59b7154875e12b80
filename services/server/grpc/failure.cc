#include "services/server/grpc/failure.h"

#include <cstddef>
#include <string>

#include "engine/core/status.h"

namespace scoresheet {
namespace {

// Clients take 8 KB of trailers. The message travels twice: percent-encoded, at up to three times
// its size, and in base64.
constexpr size_t kTrailerMessageBytes = 1500;

bool ContinuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

}  // namespace

v1::Error ToTrailerError(const absl::Status& status) {
  v1::Error error = ToError(status);
  std::string& message = *error.mutable_message();
  if (message.size() > kTrailerMessageBytes) {
    size_t size = kTrailerMessageBytes;
    while (size > 0 && ContinuesCharacter(message[size])) --size;
    message.resize(size);
    message += "...";
  }
  return error;
}

}  // namespace scoresheet
