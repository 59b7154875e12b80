// A game's messages on their way in and out of the API.

#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/message.h"
#include "scoresheet/v1/event.pb.h"

namespace scoresheet {

// Reads either form as a message of `prototype`'s type. `name` is what errors call it.
absl::StatusOr<MessagePtr> ReadPayload(const v1::Payload& payload, const Message& prototype,
                                       std::string_view name, size_t limit_bytes);

v1::Payload ToPayload(const Message& message, v1::PayloadForm form = v1::PAYLOAD_FORM_PROTO);

v1::Payload JsonPayload(std::string_view json);

}  // namespace scoresheet
