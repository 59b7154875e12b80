#include "engine/core/payload.h"

#include <nlohmann/json.hpp>

#include "engine/core/json.h"
#include "engine/core/status.h"

namespace scoresheet {

absl::StatusOr<MessagePtr> ReadPayload(const v1::Payload& payload, const Message& prototype,
                                       std::string_view name, size_t limit_bytes) {
  const std::string& bytes = payload.has_json() ? payload.json() : payload.proto();
  if (bytes.size() > limit_bytes) {
    return CheckLimit(fmt::format("the {}", name), bytes.size(), limit_bytes, "bytes");
  }
  if (!payload.has_json()) {
    absl::StatusOr<MessagePtr> message = ParseMessage(prototype, bytes);
    return message.ok() ? std::move(message) : Within(name, message.status());
  }
  const absl::StatusOr<nlohmann::json> json = ParseJson(bytes);
  if (!json.ok()) return Within(name, json.status());
  MessagePtr message(prototype.New());
  RETURN_IF_ERROR(ReadJson(*json, name, *message));
  return message;
}

v1::Payload ToPayload(const Message& message, v1::PayloadForm form) {
  v1::Payload payload;
  if (form == v1::PAYLOAD_FORM_PROTO) {
    message.SerializeToString(payload.mutable_proto());
  } else {
    payload.set_json(ToJson(message));
  }
  return payload;
}

v1::Payload JsonPayload(std::string_view json) {
  v1::Payload payload;
  payload.set_json(std::string(json));
  return payload;
}

}  // namespace scoresheet
