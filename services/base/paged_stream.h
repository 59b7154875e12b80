#pragma once

#include <memory>
#include <optional>
#include <string>

#include "services/base/executor.h"
#include "services/base/paging.h"
#include "services/base/stream.h"
#include "services/base/watchers.h"

namespace scoresheet {

// Runs a pager on an executor, until the requester goes. While it has no news, it waits for
// `match`, or for any match if that is empty, and fails at `deadline`.
AnyStream StreamPages(std::unique_ptr<AnyPager> pager, Executor& executor, Requester requester,
                      Watchers& watchers, const std::string& match,
                      std::optional<Watchers::Deadline> deadline = std::nullopt);

}  // namespace scoresheet
