// The limits on the lists in a request. They are checked on its bytes, because a list of empty
// messages takes a hundred times more memory once it is parsed.

#pragma once

#include <cstddef>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/core/message.h"
#include "services/base/stream.h"

namespace scoresheet {

// Parses a request of `prototype`'s type, onto an arena. `items` counts the items of its lists, so
// that requests which arrive together can share one limit.
absl::StatusOr<AnyMessage> DecodeRequest(const Message& prototype, std::string_view bytes,
                                         size_t& items);

}  // namespace scoresheet
