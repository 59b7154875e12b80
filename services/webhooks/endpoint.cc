#include "services/webhooks/endpoint.h"

#include <curl/curl.h>

#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/core/bytes.h"
#include "engine/core/status.h"
#include "services/base/address.h"
#include "services/base/secrets.h"

namespace scoresheet {
namespace {

std::string UrlPart(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  curl_url_get(url, part, &text, 0);
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text == nullptr ? "" : text;
}

}  // namespace

absl::Status WebhookEndpoint::SetUrl(const std::string& text, bool plaintext) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  const CURLUcode problem = curl_url_set(parsed.get(), CURLUPART_URL, text.c_str(), 0);
  const std::string scheme = UrlPart(parsed.get(), CURLUPART_SCHEME);
  if (problem != CURLUE_OK || (scheme != "https" && scheme != "http")) {
    return Invalid("expected a URL such as https://game.example/hooks");
  }
  on_loopback = IsLoopbackAddress(UrlPart(parsed.get(), CURLUPART_HOST) + ":80");
  if (scheme == "http" && !on_loopback && !plaintext) {
    return Invalid(
        "players' ids would cross the network unencrypted: use https, or say --plaintext");
  }
  url = text;
  return absl::OkStatus();
}

absl::Status WebhookEndpoint::SetSecrets(std::string_view text) {
  constexpr size_t kFewestBytes = 24;
  constexpr size_t kMostBytes = 64;
  constexpr std::string_view kHowToMake = "make one with `echo whsec_$(openssl rand -base64 32)`";
  keys.clear();
  int number = 0;
  for (absl::string_view line : absl::StrSplit(std::string(text), absl::ByChar('\n'))) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    if (line.empty()) continue;
    std::string& key = keys.emplace_back();
    if (!absl::ConsumePrefix(&line, "whsec_") || !absl::Base64Unescape(line, &key) ||
        key.size() < kFewestBytes || key.size() > kMostBytes) {
      return Invalid("line {}: expected whsec_ and {} to {} bytes in base64; {}", number,
                     kFewestBytes, kMostBytes, kHowToMake);
    }
  }
  return keys.empty() ? Invalid("it holds no secret; {}", kHowToMake) : absl::OkStatus();
}

std::string WebhookEndpoint::Sign(std::string_view id, std::string_view timestamp,
                                  std::string_view body) const {
  const std::string content = fmt::format("{}.{}.{}", id, timestamp, body);
  return absl::StrJoin(keys, " ", [&content](std::string* out, const std::string& key) {
    *out += "v1," + absl::Base64Escape(std::string(AsBytes(HmacSha256(key, content))));
  });
}

}  // namespace scoresheet
