// What the engine does with a game's protobuf messages, whatever their type.

#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "google/protobuf/message.h"

namespace scoresheet {

using Message = google::protobuf::Message;
using MessagePtr = std::unique_ptr<Message>;

// A message that the caller knows to be a T, because it was made from T's prototype.
template <typename T>
const T& As(const Message& message) {
  return static_cast<const T&>(message);
}

// The one encoding of `message` that may be hashed or compared. It is valid protobuf, but written
// here, because protobuf's own output may change between builds: present fields in order of number,
// nothing packed, map entries sorted. Floating-point fields have no place in a game's own
// messages, and are left out of them.
std::string CanonicalBytes(const Message& message);

// Parses a message of `prototype`'s type. A field or enum value that the type lacks is an error,
// since dropping it would silently change what the sender meant.
absl::StatusOr<MessagePtr> ParseMessage(const Message& prototype, std::string_view bytes);

// Merges `patch` into `base`, which has the same type. A field that is present replaces the base's,
// a list as a whole; messages, and maps by key, are merged recursively.
void Overlay(const Message& patch, Message& base);

}  // namespace scoresheet
