#include "services/server/http/connect.h"

#include <array>
#include <cstdint>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "engine/core/json.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/base/request_limits.h"

namespace scoresheet::http {
namespace {

constexpr size_t kPrefixBytes = 5;  // The flags, then the size, big-endian.
constexpr char kEndFlag = 2;

struct Code {
  const char* name;
  unsigned http_status;
};

// By gRPC's number for each.
constexpr std::array<Code, 17> kCodes = {{
    {"ok", 200},
    {"canceled", 499},
    {"unknown", 500},
    {"invalid_argument", 400},
    {"deadline_exceeded", 504},
    {"not_found", 404},
    {"already_exists", 409},
    {"permission_denied", 403},
    {"resource_exhausted", 429},
    {"failed_precondition", 400},
    {"aborted", 409},
    {"out_of_range", 400},
    {"unimplemented", 501},
    {"internal", 500},
    {"unavailable", 503},
    {"data_loss", 500},
    {"unauthenticated", 401},
}};

const Code& CodeOf(const absl::Status& status) {
  return kCodes.at(static_cast<size_t>(status.code()));
}

std::string Envelope(char flags, std::string_view bytes) {
  std::string envelope(1, flags);
  for (int shift = 24; shift >= 0; shift -= 8) envelope += static_cast<char>(bytes.size() >> shift);
  return envelope.append(bytes);
}

absl::StatusOr<std::string_view> TakeEnvelope(std::string_view& body) {
  if (body.size() < kPrefixBytes) return Invalid("the body ends inside an envelope's prefix");
  if (body[0] != 0) {
    return Invalid("an envelope must start with a zero byte and its size, and not be compressed");
  }
  size_t size = 0;
  for (const char byte : body.substr(1, 4)) size = size << 8 | static_cast<uint8_t>(byte);
  body.remove_prefix(kPrefixBytes);
  if (size > body.size()) {
    return Invalid("an envelope promises {} bytes, and {} follow", size, body.size());
  }
  const std::string_view bytes = body.substr(0, size);
  body.remove_prefix(size);
  return bytes;
}

absl::StatusOr<AnyMessage> ReadRequest(bool json, const Message& prototype, std::string_view bytes,
                                       size_t& items) {
  if (!json) return DecodeRequest(prototype, bytes, items);
  std::string binary;
  {
    ASSIGN_OR_RETURN(const nlohmann::json parsed, ParseJson(bytes, limits::kRequestJsonValues));
    const std::unique_ptr<Message> request(prototype.New());
    RETURN_IF_ERROR(ReadJson(parsed, "request", *request));
    binary = request->SerializeAsString();
  }
  return DecodeRequest(prototype, binary, items);  // For its limits.
}

nlohmann::json ErrorJson(const absl::Status& status) {
  const v1::Error error = ToError(status);
  std::string packed = absl::Base64Escape(error.SerializeAsString());
  std::erase(packed, '=');
  const nlohmann::json detail = {{"type", error.GetTypeName()},
                                 {"value", packed},
                                 {"debug", nlohmann::json::parse(ToJson(error), nullptr, false)}};
  return {{"code", CodeOf(status).name},
          {"message", error.message()},
          {"details", nlohmann::json::array({detail})}};
}

std::string Dump(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

std::optional<Codec> Codec::FromContentType(std::string_view content_type) {
  std::string type(content_type.substr(0, content_type.find(';')));
  absl::StripAsciiWhitespace(&type);
  absl::AsciiStrToLower(&type);
  for (const bool json : {true, false}) {
    for (const bool enveloped : {true, false}) {
      if (const Codec codec{json, enveloped}; type == codec.content_type()) return codec;
    }
  }
  return std::nullopt;
}

const char* Codec::content_type() const {
  if (enveloped) return json ? "application/connect+json" : "application/connect+proto";
  return json ? "application/json" : "application/proto";
}

absl::StatusOr<std::vector<AnyMessage>> Codec::Decode(const Message& prototype,
                                                      std::string_view body) const {
  std::vector<AnyMessage> messages;
  size_t items = 0;
  if (!enveloped) {
    ASSIGN_OR_RETURN(messages.emplace_back(), ReadRequest(json, prototype, body, items));
    return messages;
  }
  while (!body.empty()) {
    constexpr size_t kMostEnvelopes = 1024;
    RETURN_IF_ERROR(CheckLimit("a request", messages.size() + 1, kMostEnvelopes, "envelopes"));
    ASSIGN_OR_RETURN(const std::string_view bytes, TakeEnvelope(body));
    ASSIGN_OR_RETURN(messages.emplace_back(), ReadRequest(json, prototype, bytes, items));
  }
  return messages;
}

std::string Codec::Encode(const Message& message) const {
  std::string bytes = json ? ToJson(message) : message.SerializeAsString();
  return enveloped ? Envelope(0, bytes) : bytes;
}

std::string ErrorBody(const absl::Status& status) { return Dump(ErrorJson(status)); }

unsigned HttpStatusOf(const absl::Status& status) { return CodeOf(status).http_status; }

std::string EndOfStream(const absl::Status& status) {
  if (status.ok()) return Envelope(kEndFlag, "{}");
  nlohmann::json end = {{"error", ErrorJson(status)}};
  end["metadata"][kReasonHeader].push_back(v1::Reason_Name(ReasonOf(status)));
  return Envelope(kEndFlag, Dump(end));
}

}  // namespace scoresheet::http
