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
void TakeNumber(std::string_view& text, auto& number) {
  if (text.empty()) return;
  const char* end = std::from_chars(text.data() + 1, text.data() + text.size(), number, 16).ptr;
  text.remove_prefix(end - text.data());
}

}  // namespace

uint32_t DrawNonce() {
  // Not a seeded generator, which would repeat itself in a machine restored from a snapshot.
  thread_local std::random_device entropy;
  return std::uniform_int_distribution<uint32_t>(1, std::numeric_limits<int32_t>::max())(entropy);
}

uint32_t NonceOfMatch(std::string_view header) { return static_cast<uint32_t>(Xxh3(header)); }

absl::Status CursorRewound() {
  return Refuse(v1::REASON_INVALID_CURSOR,
                "the cursor is past all that this store holds of what was read: a restore or a "
                "failover has rewound it; start again without the cursor");
}

std::string WriteCursor(CursorKind kind, uint64_t epoch, CursorPlace place) {
  std::string text = fmt::format(FMT_COMPILE("{}{:x}-{:x}-{:x}"), static_cast<char>(kind), epoch,
                                 place.number, place.entries);
  if (place.nonce != 0) text += fmt::format(FMT_COMPILE("-{:x}"), place.nonce);
  return text;
}

absl::StatusOr<CursorPlace> ReadCursor(CursorKind kind, uint64_t epoch, std::string_view text) {
  CursorPlace place;
  if (text.empty()) return place;

  uint64_t its_epoch = 0;
  std::string_view rest = text;
  TakeNumber(rest, its_epoch);
  TakeNumber(rest, place.number);
  TakeNumber(rest, place.entries);
  TakeNumber(rest, place.nonce);
  if (text != WriteCursor(kind, its_epoch, place) || place.number == 0) {
    return Refuse(v1::REASON_INVALID_CURSOR, "{} is not a cursor of {}", Quote(text),
                  kind == CursorKind::kFeed ? "the feed" : "the list of matches");
  }
  if (its_epoch != epoch) {
    return Refuse(v1::REASON_INVALID_CURSOR,
                  "the cursor {} belongs to another store, or is from before a restore; start "
                  "again without it",
                  Quote(text));
  }
  return place;
}

}  // namespace scoresheet
