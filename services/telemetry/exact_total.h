#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <limits>

#include "absl/numeric/int128.h"

namespace scoresheet {

// What the 64-bit field `name` of `message` can hold of `total`. If that is not all of it, the true
// value goes in the message's `exact_totals`.
int64_t SaturateTotal(absl::int128 total, const char* name, auto& message) {
  using Limits = std::numeric_limits<int64_t>;
  const absl::int128 held = std::clamp<absl::int128>(total, Limits::min(), Limits::max());
  if (held != total) {
    (*message.mutable_exact_totals())[name] = fmt::to_string(static_cast<__int128_t>(total));
  }
  return static_cast<int64_t>(held);
}

}  // namespace scoresheet
