#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "engine/core/hash.h"

namespace scoresheet {

// From the system's secure generator.
std::string SecureRandomBytes(size_t size);

Bytes32 HmacSha256(std::string_view key, std::string_view message);

}  // namespace scoresheet
