#include "engine/core/payload.h"

#include <nlohmann/json.hpp>

#include "engine/core/document.h"
#include "engine/core/json.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "google/protobuf/unknown_field_set.h"

namespace scoresheet {

namespace {

// An empty message takes two bytes to send, and hundreds once it is parsed and validated.
size_t CountMessages(std::string_view bytes, const google::protobuf::Descriptor& type, int depth) {
  google::protobuf::UnknownFieldSet fields;
  if (depth > limits::kJsonNesting ||
      !fields.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return 0;  // The parser will say what is wrong.
  }
  size_t count = 1;
  for (int i = 0; i < fields.field_count() && count <= limits::kPayloadObjects; ++i) {
    const google::protobuf::UnknownField& value = fields.field(i);
    const auto* field = type.FindFieldByNumber(value.number());
    if (field != nullptr && field->message_type() != nullptr &&
        value.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED) {
      count += CountMessages(value.length_delimited(), *field->message_type(), depth + 1);
    }
  }
  return count;
}

size_t CountObjects(const nlohmann::json& json) {
  if (!json.is_structured()) return 0;
  size_t count = 1;
  for (const nlohmann::json& item : json) count += CountObjects(item);
  return count;
}

absl::Status CheckObjects(std::string_view name, size_t count) {
  if (count <= limits::kPayloadObjects) return absl::OkStatus();
  return Refuse(v1::REASON_LIMIT_EXCEEDED, "the {} may have at most {} objects and lists", name,
                limits::kPayloadObjects);
}

}  // namespace

absl::StatusOr<MessagePtr> ReadPayload(const v1::Payload& payload, const Message& prototype,
                                       std::string_view name, size_t limit_bytes) {
  const std::string& bytes = payload.has_json() ? payload.json() : payload.proto();
  if (bytes.size() > limit_bytes) {
    return CheckLimit(fmt::format("the {}", name), bytes.size(), limit_bytes, "bytes");
  }
  const bool may_have_too_many = bytes.size() > limits::kPayloadObjects && !IsDocument(prototype);
  if (!payload.has_json()) {
    if (may_have_too_many) {
      RETURN_IF_ERROR(CheckObjects(name, CountMessages(bytes, *prototype.GetDescriptor(), 0)));
    }
    absl::StatusOr<MessagePtr> message = ParseMessage(prototype, bytes);
    return message.ok() ? std::move(message) : Within(name, message.status());
  }
  const absl::StatusOr<nlohmann::json> json = ParseJson(bytes);
  if (!json.ok()) return Within(name, json.status());
  if (may_have_too_many) RETURN_IF_ERROR(CheckObjects(name, CountObjects(*json)));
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
