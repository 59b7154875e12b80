// The part of a restore that keeps erased players from coming back.

#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "services/store/store.h"

namespace scoresheet::cli {

struct RepeatedErasures {
  uint64_t count = 0;
  std::string doubt;  // Why there may have been more, if there is a reason.
};

// Repeats, in the store that was restored into `data`, the erasures and redactions made since the
// backup. They come from `given_log`, or else from every log that can be found.
absl::StatusOr<RepeatedErasures> RepeatErasures(Store& store, const std::filesystem::path& backup,
                                                const std::filesystem::path& data,
                                                const std::filesystem::path& given_log);

}  // namespace scoresheet::cli
