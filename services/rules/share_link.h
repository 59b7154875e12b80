// A share link is "#profile=" and then, in unpadded base64url: the link's version, a NamedProfile,
// and the XXH3 of both, all in the canonical encoding. It is a fragment, so it can end the address
// of any console, and a browser does not send it along.

#pragma once

#include "absl/status/statusor.h"
#include "engine/core/registry.h"
#include "scoresheet/v1/library_service.pb.h"

namespace scoresheet {

absl::StatusOr<v1::CreateShareLinkResponse> CreateShareLink(
    const Registry& registry, const v1::CreateShareLinkRequest& request);

absl::StatusOr<v1::OpenShareLinkResponse> OpenShareLink(const Registry& registry,
                                                        const v1::OpenShareLinkRequest& request);

}  // namespace scoresheet
