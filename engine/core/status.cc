#include "engine/core/status.h"

#include <unicode/utf8.h>

#include <algorithm>

#include "absl/strings/cord.h"
#include "absl/strings/escaping.h"

namespace scoresheet {
namespace {

constexpr char kErrorTypeUrl[] = "type.googleapis.com/scoresheet.v1.Error";

absl::StatusCode CodeOf(v1::Reason reason) {
  switch (reason) {
    case v1::REASON_INVALID_REQUEST:
    case v1::REASON_INVALID_PROFILE:
    case v1::REASON_INVALID_CURSOR:
      return absl::StatusCode::kInvalidArgument;
    case v1::REASON_UNKNOWN_GAME:
    case v1::REASON_UNKNOWN_MATCH:
    case v1::REASON_UNKNOWN_NAME:
    case v1::REASON_MATCH_PRUNED:
      return absl::StatusCode::kNotFound;
    case v1::REASON_PAST_THE_END:
      return absl::StatusCode::kOutOfRange;
    case v1::REASON_MATCH_CONFLICT:
    case v1::REASON_NUMBER_CONFLICT:
    case v1::REASON_DISPUTE_CONFLICT:
      return absl::StatusCode::kAlreadyExists;
    case v1::REASON_NUMBER_GAP:
    case v1::REASON_ILLEGAL_EVENT:
    case v1::REASON_MATCH_FINISHED:
    case v1::REASON_SCRIPT_FAULT:
      return absl::StatusCode::kFailedPrecondition;
    case v1::REASON_STALE_STATE:
      return absl::StatusCode::kAborted;
    case v1::REASON_BAD_TOKEN:
    case v1::REASON_TOKEN_EXPIRED:
      return absl::StatusCode::kUnauthenticated;
    case v1::REASON_NOT_ALLOWED:
      return absl::StatusCode::kPermissionDenied;
    case v1::REASON_LIMIT_EXCEEDED:
    case v1::REASON_OVERLOADED:
      return absl::StatusCode::kResourceExhausted;
    case v1::REASON_OUTCOME_UNKNOWN:
      return absl::StatusCode::kUnavailable;
    case v1::REASON_DAMAGED:
      return absl::StatusCode::kDataLoss;
    default:
      return absl::StatusCode::kUnknown;
  }
}

// U+0080 to U+009F, which some terminals obey as they do escape sequences.
bool HasWideControl(std::string_view utf8) {
  return std::adjacent_find(utf8.begin(), utf8.end(), [](uint8_t first, uint8_t second) {
           return first == 0xC2 && second < 0xA0;
         }) != utf8.end();
}

}  // namespace

absl::Status MakeError(v1::Reason reason, std::string_view message) {
  v1::Error error;
  error.set_code(static_cast<int>(CodeOf(reason)));
  error.set_reason(reason);
  error.set_message(std::string(message));
  return FromError(error);
}

absl::Status PastLimit(std::string_view what, size_t amount, size_t limit, std::string_view unit) {
  return Refuse(v1::REASON_LIMIT_EXCEEDED, "{} may have at most {} {}, and this has {}", what,
                limit, unit, amount);
}

v1::Error ToError(const absl::Status& status) {
  v1::Error error;
  if (const auto payload = status.GetPayload(kErrorTypeUrl)) {
    error.ParseFromString(static_cast<std::string>(*payload));
  }
  error.set_code(static_cast<int>(status.code()));
  const std::string message(status.message());
  error.set_message(IsUtf8(message) ? message : absl::CHexEscape(message));
  return error;
}

absl::Status FromError(const v1::Error& error) {
  const auto code = static_cast<absl::StatusCode>(error.code());
  absl::Status status(code == absl::StatusCode::kOk ? absl::StatusCode::kUnknown : code,
                      error.message());
  v1::Error details = error;
  details.clear_message();
  status.SetPayload(kErrorTypeUrl, absl::Cord(details.SerializeAsString()));
  return status;
}

v1::Reason ReasonOf(const absl::Status& status) { return ToError(status).reason(); }

std::string_view MessageOf(const absl::Status& status) {
  return {status.message().data(), status.message().size()};
}

absl::Status Within(std::string_view place, const absl::Status& status) {
  if (status.ok()) return status;
  v1::Error error = ToError(status);
  error.set_message(fmt::format("{}: {}", place, error.message()));
  return FromError(error);
}

bool IsUtf8(std::string_view text) {
  UChar32 code = 0;
  for (size_t at = 0; at < text.size() && code >= 0;) U8_NEXT(text, at, text.size(), code);
  return code >= 0;
}

std::string_view Utf8Prefix(std::string_view text, size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  while (max_bytes > 0 && U8_IS_TRAIL(text[max_bytes])) --max_bytes;
  return text.substr(0, max_bytes);
}

std::string Truncate(std::string_view text, size_t max_bytes, std::string_view ellipsis) {
  return std::string(Utf8Prefix(text, max_bytes)).append(text.size() > max_bytes ? ellipsis : "");
}

std::string Quote(std::string_view text) {
  constexpr size_t kShownBytes = 80;
  const std::string shown(Utf8Prefix(text, kShownBytes));
  const bool letters_are_safe = IsUtf8(shown) && !HasWideControl(shown);
  return fmt::format("\"{}{}\"",
                     letters_are_safe ? absl::Utf8SafeCHexEscape(shown) : absl::CHexEscape(shown),
                     shown.size() < text.size() ? "..." : "");
}

}  // namespace scoresheet
