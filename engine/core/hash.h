// The two hashes: SHA-256 where somebody may cheat, XXH3 where only bugs and bit rot may.

#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace scoresheet {

// A hash, a seed, a salt or a key.
using Bytes32 = std::array<uint8_t, 32>;

// The hash of the parts, one after another.
Bytes32 Sha256(std::initializer_list<std::string_view> parts);

uint64_t Xxh3(std::string_view bytes);

// Empty unless there are exactly 32 bytes.
std::optional<Bytes32> ToBytes32(std::string_view bytes);

// A state digest as users see it: 16 hex digits.
std::string DigestText(uint64_t digest);

}  // namespace scoresheet
