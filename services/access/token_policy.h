#pragma once

#include <string>
#include <vector>

namespace scoresheet {

// A studio's key may also sign tokens for its other services, with roles of their own.
inline constexpr char kDefaultAudience[] = "scoresheet";

// What a server requires of a token that one of its keys signed.
struct TokenPolicy {
  // `aud` must hold one of them. Never empty. The server's own tokens get the first.
  std::vector<std::string> audiences = {kDefaultAudience};

  // If there are any, an `iss` must be one of them, and a provider's token must have one.
  std::vector<std::string> issuers;

  // Where a provider's token has its role: a claim's name, or a path such as /outer/inner.
  std::string role_claim = "role";
};

}  // namespace scoresheet
