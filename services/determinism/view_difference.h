#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "scoresheet/v1/determinism_service.pb.h"

namespace scoresheet {

// Says in `desync` how two views in canonical JSON differ. Lists are compared place by place.
absl::Status CompareViews(std::string_view reported, std::string_view expected, v1::Desync& desync);

}  // namespace scoresheet
