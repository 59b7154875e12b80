#pragma once

#include <memory>

#include "tools/client/client.h"

namespace scoresheet {
class Api;
}

namespace scoresheet::cli {

// An import into a service in this process, which takes the matches where they lie in memory.
// Those that a request only borrows must last until they are answered, or the call is destroyed.
std::unique_ptr<ImportCall> OpenLocalImport(Api& api);

}  // namespace scoresheet::cli
