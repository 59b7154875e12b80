#include "services/server/http/origins.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "engine/core/status.h"
#include "services/base/address.h"

namespace scoresheet::http {
namespace {

// What follows the scheme. Empty if `origin` is not an origin.
std::string_view AuthorityOf(std::string_view origin) {
  const size_t mark = origin.find("://");
  if (mark == 0 || mark == std::string_view::npos) return {};
  const std::string_view authority = origin.substr(mark + 3);
  return authority.find_first_of("/?#@* ") == std::string_view::npos ? authority : "";
}

bool NamesLoopback(const std::string& host) {
  return IsLoopbackAddress(host) || IsLoopbackAddress(host + ":80");
}

}  // namespace

absl::Status NormaliseOrigins(std::vector<std::string>& origins, bool trusts_loopback) {
  // An origin may go in a header, where anything else could add a directive.
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || std::string_view("+-._:/[]").find(c) != std::string_view::npos;
  };
  for (std::string& origin : origins) {
    if (origin == "*") {
      if (!trusts_loopback) continue;
      return Invalid("a server without keys cannot allow every origin: any site could use it");
    }
    if (origin.ends_with('/')) origin.pop_back();
    if (AuthorityOf(origin).empty() || !std::ranges::all_of(origin, is_plain)) {
      return Invalid("{} is not an origin, such as https://game.example:8443", Quote(origin));
    }
    absl::AsciiStrToLower(&origin);
  }
  return absl::OkStatus();
}

absl::StatusOr<Origins> Origins::Allow(std::vector<std::string> allowed, bool trusts_loopback) {
  RETURN_IF_ERROR(NormaliseOrigins(allowed, trusts_loopback));
  Origins origins;
  origins.allowed_ = std::move(allowed);
  origins.trusts_loopback_ = trusts_loopback;
  return origins;
}

absl::Status Origins::Check(std::string_view host, std::string_view origin) const {
  const std::string own = absl::AsciiStrToLower(std::string(host));
  // A foreign name can be pointed at loopback, and its pages are then of the server's own origin.
  if (trusts_loopback_ && !NamesLoopback(own)) {
    return Refuse(v1::REASON_NOT_ALLOWED,
                  "a server without keys answers only to localhost and loopback addresses, not {}",
                  Quote(host));
  }
  const auto allows = [&](const std::string& allowed) {
    return allowed == "*" || allowed == origin;
  };
  if (origin.empty() || (!own.empty() && AuthorityOf(origin) == own) ||
      std::ranges::any_of(allowed_, allows)) {
    return absl::OkStatus();
  }
  return Refuse(v1::REASON_NOT_ALLOWED,
                "pages from {} may not call this server; see `serve --allow-origin`",
                Quote(origin));
}

}  // namespace scoresheet::http
