// A v1::Document stands in for the messages of a game that has no proto of its own. The functions
// of message.h, json.h and payload.h treat it as the JSON object that it holds.

#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/message.h"
#include "scoresheet/v1/document.pb.h"

namespace scoresheet {

inline bool IsDocument(const Message& message) {
  return message.GetDescriptor() == v1::Document::descriptor();
}

// The text of the object in `document`, which must be a v1::Document.
std::string_view DocumentText(const Message& document);

// Fails unless the text is a JSON object.
absl::StatusOr<nlohmann::json> ReadDocument(const Message& document);

// Stores `object` in normal form, so that equal objects are equal bytes: compact, with its keys
// sorted and 5.0 written as 5.
void WriteDocument(nlohmann::json object, Message& document);

// Objects are merged by key, null changes nothing, and any other value replaces the base's.
void OverlayDocument(const Message& patch, Message& base);

}  // namespace scoresheet
