#include "services/store/cursor.h"

#include <fmt/compile.h>

#include <charconv>
#include <limits>
#include <random>

#include "engine/core/hash.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

// Skips one character and takes the hex number after it, if there is one.
void ConsumeNumber(std::string_view& text, auto& number) {
  if (text.empty()) return;
  const char* end = std::from_chars(text.data() + 1, text.data() + text.size(), number, 16).ptr;
  text.remove_prefix(end - text.data());
}

}  // namespace

uint32_t RandomNonce() {
  // Not a seeded generator, which would repeat itself in a machine restored from a snapshot.
  thread_local std::random_device entropy;
  return std::uniform_int_distribution<uint32_t>(1, std::numeric_limits<int32_t>::max())(entropy);
}

uint32_t NonceOfMatch(std::string_view header) { return static_cast<uint32_t>(Xxh3(header)); }

absl::Status CursorRewound() {
  return Refuse(v1::REASON_INVALID_CURSOR,
                "the cursor points to data that this store no longer has: a restore or a "
                "failover has rewound it; start again without the cursor");
}

std::string FormatCursor(CursorKind kind, uint64_t epoch, CursorPosition position) {
  std::string text = fmt::format(FMT_COMPILE("{}{:x}-{:x}-{:x}"), static_cast<char>(kind), epoch,
                                 position.number, position.entries);
  if (position.nonce != 0) text += fmt::format(FMT_COMPILE("-{:x}"), position.nonce);
  return text;
}

absl::StatusOr<CursorPosition> ParseCursor(CursorKind kind, uint64_t epoch, std::string_view text) {
  CursorPosition position;
  if (text.empty()) return position;

  uint64_t cursor_epoch = 0;
  std::string_view rest = text;
  ConsumeNumber(rest, cursor_epoch);
  ConsumeNumber(rest, position.number);
  ConsumeNumber(rest, position.entries);
  ConsumeNumber(rest, position.nonce);
  if (text != FormatCursor(kind, cursor_epoch, position) || position.number == 0) {
    return Refuse(v1::REASON_INVALID_CURSOR, "{} is not a cursor of {}", Quote(text),
                  kind == CursorKind::kFeed ? "the feed" : "the list of matches");
  }
  if (cursor_epoch != epoch) {
    return Refuse(v1::REASON_INVALID_CURSOR,
                  "the cursor {} belongs to another store, or is from before a restore; start "
                  "again without it",
                  Quote(text));
  }
  return position;
}

}  // namespace scoresheet
