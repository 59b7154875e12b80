// What a file's bytes are, and how they become UTF-8.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace scoresheet::formats {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// kBytes is UTF-8 or Windows-1252, which only each line can tell.
enum class Encoding { kBytes, kUtf16Little, kUtf16Big };

// Judges a file by its first bytes. If it is not text, the error says what it is.
absl::StatusOr<Encoding> DetectEncoding(std::string_view head);

// Appends the whole characters among `bytes` to `out`, and returns how many bytes they took.
// Half a surrogate pair becomes U+FFFD.
size_t DecodeUtf16(std::string_view bytes, Encoding encoding, std::string& out);

// Windows-1252 has every letter of Latin-1 in the same place, so this reads both.
std::string DecodeWindows1252(std::string_view bytes);

}  // namespace scoresheet::formats
