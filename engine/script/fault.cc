#include "engine/script/fault.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "engine/core/status.h"

namespace scoresheet::script {

absl::Status Fault(std::string_view message) { return MakeError(v1::REASON_SCRIPT_FAULT, message); }

std::string Printable(std::string_view text) {
  constexpr size_t kShownBytes = 1'000;
  std::string shown(Utf8Prefix(text, kShownBytes));
  if (!IsUtf8(shown)) {
    shown = absl::CHexEscape(shown);
  } else if (std::ranges::any_of(shown, absl::ascii_iscntrl)) {
    shown = absl::Utf8SafeCHexEscape(shown);
  }
  return text.size() > kShownBytes ? shown + "..." : shown;
}

}  // namespace scoresheet::script
