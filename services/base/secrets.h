#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "engine/core/hash.h"

namespace scoresheet {

// From the system's secure generator.
std::string SecureRandomBytes(size_t size);

Bytes32 HmacSha256(std::string_view key, std::string_view message);

// Encrypts or decrypts with AES-256 in counter mode. A key may serve only one text.
std::string AesCtr(const Bytes32& key, std::string text);

}  // namespace scoresheet
