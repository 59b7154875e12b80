#pragma once

#include <memory>

#include "engine/core/ruleset.h"
#include "scoresheet/runes/v1/profile.pb.h"
#include "scoresheet/runes/v1/runes.pb.h"

namespace scoresheet::runes {

// One descent, from the first floor to the last or to death.
absl::StatusOr<std::unique_ptr<Game>> StartRun(const v1::Setup& setup, const v1::Profile& profile,
                                               Context& context);

}  // namespace scoresheet::runes
