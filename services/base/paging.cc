#include "services/base/paging.h"

#include <charconv>

#include "engine/core/status.h"

namespace scoresheet {

std::string Cursor::ToText() const { return fmt::format("{}~{}", done, store); }

absl::StatusOr<Cursor> Cursor::Parse(std::string_view text) {
  Cursor cursor;
  if (text.empty()) return cursor;
  const char* const end = text.data() + text.size();
  const auto [separator, error] = std::from_chars(text.data(), end, cursor.done);
  if (error != std::errc() || separator == end || *separator != '~') {
    return Refuse(v1::REASON_INVALID_CURSOR, "{} is not a cursor that this call gave out",
                  Quote(text));
  }
  cursor.store.assign(separator + 1, end);
  return cursor;
}

}  // namespace scoresheet
