// The Connect protocol's bytes: https://connectrpc.com/docs/protocol

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/core/message.h"
#include "services/base/stream.h"

namespace scoresheet::http {

// How a request's messages are written, and so those of its response.
struct Codec {
  bool json = true;
  bool enveloped = false;  // Each message has a prefix, as streaming calls need.

  // Empty if the type is none of Connect's.
  static std::optional<Codec> FromContentType(std::string_view content_type);
  const char* content_type() const;

  absl::StatusOr<std::vector<AnyMessage>> Decode(const Message& prototype,
                                                 std::string_view body) const;
  std::string Encode(const Message& message) const;
};

inline constexpr char kReasonHeader[] = "scoresheet-reason";

// The body and the HTTP status of a unary call that failed.
std::string ErrorBody(const absl::Status& status);
unsigned HttpStatusOf(const absl::Status& status);

// The last envelope of a stream, which says how it ended.
std::string EndOfStream(const absl::Status& status);

}  // namespace scoresheet::http
