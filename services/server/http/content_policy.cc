#include "services/server/http/content_policy.h"

#include "absl/strings/str_join.h"
#include "engine/core/status.h"
#include "services/server/http/origins.h"

namespace scoresheet::http {

absl::StatusOr<ContentPolicy> ContentPolicy::Make(std::vector<std::string> embedders,
                                                  bool trusts_loopback) {
  RETURN_IF_ERROR(Within("--allow-frame", NormaliseOrigins(embedders, trusts_loopback)));
  const std::string ancestors = absl::StrJoin(embedders, " ");
  ContentPolicy policy;
  policy.console_ = {{"Content-Security-Policy",
                      "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
                      "form-action 'self'; frame-ancestors " +
                          (embedders.empty() ? "'none'" : ancestors)}};
  // A studio's page runs in a frame of this one, and inherits all of this. It cannot navigate that
  // frame either, since the parent's `frame-src` decides, and here that is 'none'.
  policy.viewer_ = {{"Content-Security-Policy",
                     "sandbox allow-scripts; default-src 'none'; "
                     "script-src 'unsafe-inline' 'unsafe-eval' data: blob:; "
                     "style-src 'unsafe-inline' data: blob:; img-src data: blob:; "
                     "font-src data: blob:; media-src data: blob:; connect-src data: blob:; "
                     "worker-src 'none'; base-uri 'none'; form-action 'none'; "
                     "frame-ancestors 'self' " +
                         ancestors},
                    // For what no directive covers: WebRTC, preconnects and DNS prefetches.
                    {"Connection-Allowlist", "(); webrtc=block"},
                    {"X-DNS-Prefetch-Control", "off"}};
  return policy;
}

const ContentPolicy::Headers& ContentPolicy::HeadersFor(std::string_view path) const {
  return path == "/sandbox.html" ? viewer_ : console_;
}

}  // namespace scoresheet::http
