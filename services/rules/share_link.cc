#include "services/rules/share_link.h"

#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "engine/core/bytes.h"
#include "engine/core/hash.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/rules/named_profile.h"

namespace scoresheet {
namespace {

constexpr std::string_view kLinkPrefix = "#profile=";
constexpr uint32_t kLinkVersion = 1;

std::string WriteLink(const NamedProfile& named) {
  ByteWriter out;
  out(kLinkVersion, named);
  out.Fixed64(Xxh3(out.bytes()));
  return std::string(kLinkPrefix) + absl::WebSafeBase64Escape(out.Take());
}

absl::StatusOr<NamedProfile> ReadLink(const std::string& address) {
  const size_t start = address.rfind(kLinkPrefix);
  if (start == std::string::npos) {
    return Invalid("link: {} is not a share link, which has {} in it", Quote(address), kLinkPrefix);
  }
  const absl::string_view link =
      absl::StripAsciiWhitespace(absl::string_view(address).substr(start));
  RETURN_IF_ERROR(CheckLimit("a share link", link.size(), limits::kShareLinkBytes, "bytes"));

  std::string bytes;
  const bool is_base64 = absl::WebSafeBase64Unescape(link.substr(kLinkPrefix.size()), &bytes);
  ByteReader in(bytes);
  uint32_t version = 0;
  in(version);
  if (version > kLinkVersion) {
    return Invalid("link: it is damaged, or from a newer Scoresheet: its version is {}, not {}",
                   version, kLinkVersion);
  }
  NamedProfile named;
  in(named);
  const uint64_t checksum = in.Fixed64();
  if (!is_base64 || !in.done() || version != kLinkVersion ||
      checksum != Xxh3(std::string_view{bytes}.substr(0, bytes.size() - sizeof(checksum)))) {
    return Invalid("link: it was cut short or changed on its way; copy all of it again");
  }
  return named;
}

}  // namespace

absl::StatusOr<v1::CreateShareLinkResponse> CreateShareLink(
    const Registry& registry, const v1::CreateShareLinkRequest& request) {
  ASSIGN_OR_RETURN(const NamedProfile named,
                   NamedProfile::Make(registry, request.game(), request.name(), request.profile()));
  v1::CreateShareLinkResponse response;
  response.set_link(WriteLink(named));
  if (response.link().size() > limits::kShareLinkBytes) {
    return Refuse(v1::REASON_LIMIT_EXCEEDED,
                  "a share link may have at most {} bytes, and this profile needs {}; save it in "
                  "the library, or start a match with it and send that match's invite link",
                  limits::kShareLinkBytes, response.link().size());
  }
  return response;
}

absl::StatusOr<v1::OpenShareLinkResponse> OpenShareLink(const Registry& registry,
                                                        const v1::OpenShareLinkRequest& request) {
  ASSIGN_OR_RETURN(const NamedProfile named, ReadLink(request.link()));
  v1::OpenShareLinkResponse response;
  ASSIGN_OR_RETURN(*response.mutable_profile(), named.Unpack(registry, request.form()));
  response.set_game(named.game);
  response.set_name(named.name);
  return response;
}

}  // namespace scoresheet
