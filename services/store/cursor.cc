#include "services/store/cursor.h"

#include <fmt/compile.h>

#include <charconv>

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

std::string WriteCursor(CursorKind kind, uint64_t epoch, CursorPlace place) {
  return fmt::format(FMT_COMPILE("{}{:x}-{:x}-{:x}"), static_cast<char>(kind), epoch, place.number,
                     place.entries);
}

absl::StatusOr<CursorPlace> ReadCursor(CursorKind kind, uint64_t epoch, std::string_view text) {
  CursorPlace place;
  if (text.empty()) return place;

  uint64_t its_epoch = 0;
  std::string_view rest = text;
  TakeNumber(rest, its_epoch);
  TakeNumber(rest, place.number);
  TakeNumber(rest, place.entries);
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
