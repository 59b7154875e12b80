// Errors are absl::Status values that also carry a v1::Error, so that the machine-readable reason
// travels from the rule that refused to the client that asked.

#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "scoresheet/v1/error.pb.h"

namespace scoresheet {

// A failure with the status code that belongs to `reason`.
absl::Status MakeError(v1::Reason reason, std::string_view message);

template <typename... Args>
absl::Status Refuse(v1::Reason reason, fmt::format_string<Args...> format, Args&&... args) {
  return MakeError(reason, fmt::format(format, std::forward<Args>(args)...));
}

// The request is malformed, whatever the state of the match.
template <typename... Args>
absl::Status Invalid(fmt::format_string<Args...> format, Args&&... args) {
  return Refuse(v1::REASON_INVALID_REQUEST, format, std::forward<Args>(args)...);
}

// The rules refuse the event. A player will read the message.
template <typename... Args>
absl::Status Illegal(fmt::format_string<Args...> format, Args&&... args) {
  return Refuse(v1::REASON_ILLEGAL_EVENT, format, std::forward<Args>(args)...);
}

// What was stored cannot be trusted.
template <typename... Args>
absl::Status Damaged(fmt::format_string<Args...> format, Args&&... args) {
  return Refuse(v1::REASON_DAMAGED, format, std::forward<Args>(args)...);
}

absl::Status PastLimit(std::string_view what, size_t amount, size_t limit, std::string_view unit);

// Fails, naming the limit, if `amount` is past it: CheckLimit("an action", 70000, 65536, "bytes").
inline absl::Status CheckLimit(std::string_view what, size_t amount, size_t limit,
                               std::string_view unit) {
  return amount <= limit ? absl::OkStatus() : PastLimit(what, amount, limit, unit);
}

v1::Error ToError(const absl::Status& status);
absl::Status FromError(const v1::Error& error);
v1::Reason ReasonOf(const absl::Status& status);
std::string_view MessageOf(const absl::Status& status);

// The same failure, with "`place`: " before its message.
absl::Status Within(std::string_view place, const absl::Status& status);

bool IsUtf8(std::string_view text);

// The longest start of `text` that fits in `max_bytes` and does not end inside a character.
std::string_view Utf8Prefix(std::string_view text, size_t max_bytes);

// The same, followed by `ellipsis` if anything was cut.
std::string Truncate(std::string_view text, size_t max_bytes, std::string_view ellipsis = "...");

// A user's text, quoted, escaped and cut short, so that it is safe in a message or on a terminal.
std::string Quote(std::string_view text);

}  // namespace scoresheet

#define RETURN_IF_ERROR(expression)                                           \
  do {                                                                        \
    if (absl::Status returned_status = (expression); !returned_status.ok()) { \
      return returned_status;                                                 \
    }                                                                         \
  } while (false)

#define SCORESHEET_JOIN_TOKENS(a, b) a##b
#define SCORESHEET_JOIN(a, b) SCORESHEET_JOIN_TOKENS(a, b)
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define SCORESHEET_ASSIGN_OR_RETURN(result, target, ...) \
  auto result = (__VA_ARGS__);                           \
  if (!result.ok()) return std::move(result).status();   \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define ASSIGN_OR_RETURN(target, ...) \
  SCORESHEET_ASSIGN_OR_RETURN(SCORESHEET_JOIN(result_, __LINE__), target, __VA_ARGS__)
