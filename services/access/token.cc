#include "services/access/token.h"

#include <jwt.h>
#include <openssl/err.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <nlohmann/json.hpp>

#include "engine/core/json.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/base/roles.h"
#include "services/base/secrets.h"
#include "services/matches/write/draft.h"

namespace scoresheet {
namespace {

// A studio's key may also sign tokens for its other services, with roles of their own.
constexpr char kAudience[] = "scoresheet";

using Jwt = std::unique_ptr<jwt_t, decltype(&jwt_free)>;
using JwtText = std::unique_ptr<char, decltype(&std::free)>;

jwt_alg_t JwtAlgorithm(const TokenKey& key) {
  if (key.is_secret()) return JWT_ALG_HS256;
  return key.algorithm == TokenKey::Algorithm::kRs256 ? JWT_ALG_RS256 : JWT_ALG_ES256;
}

const unsigned char* KeyData(const TokenKey& key) {
  return reinterpret_cast<const unsigned char*>(key.bytes.data());
}

absl::Status BadClaim(std::string_view name, std::string_view problem) {
  return Refuse(v1::REASON_BAD_TOKEN, "the token's `{}` {}", name, problem);
}

// Empty if it is absent. An empty string is an error: it must not mean "any match".
absl::StatusOr<std::string> TextClaim(const nlohmann::json& json, const char* name) {
  const auto claim = json.find(name);
  if (claim == json.end()) return "";
  std::string text = claim->is_string() ? claim->get<std::string>() : "";
  if (text.empty() || text.size() > limits::kNameBytes) {
    return BadClaim(name, fmt::format("must be text of 1 to {} bytes", limits::kNameBytes));
  }
  return text;
}

absl::StatusOr<std::vector<std::string>> GamesClaim(const nlohmann::json& json) {
  const auto claim = json.find("games");
  if (claim == json.end()) return std::vector<std::string>();
  const auto is_name = [](const nlohmann::json& game) {
    return game.is_string() && !game.get<std::string>().empty();
  };
  if (claim->empty() || claim->is_object() || !std::all_of(claim->begin(), claim->end(), is_name)) {
    return BadClaim("games", R"(must be a list of games' names, or "*")");
  }
  return std::vector<std::string>(claim->begin(), claim->end());
}

absl::StatusOr<std::optional<uint32_t>> NumberClaim(const nlohmann::json& json, const char* name,
                                                    uint32_t min, uint32_t max) {
  const auto claim = json.find(name);
  if (claim == json.end()) return std::nullopt;
  if (!claim->is_number_unsigned() || *claim < min || *claim > max) {
    return BadClaim(name, fmt::format("must be a whole number from {} to {}", min, max));
  }
  return claim->get<uint32_t>();
}

absl::StatusOr<int64_t> TimeClaimMs(const nlohmann::json& json, const char* name) {
  constexpr double kYear10000 = 253'402'300'800;  // A time in milliseconds lies beyond it.
  const auto claim = json.find(name);
  const double seconds = claim != json.end() && claim->is_number() ? claim->get<double>() : -1;
  if (seconds < 0 || seconds >= kYear10000) return BadClaim(name, "must be in seconds since 1970");
  return static_cast<int64_t>(seconds * 1000);
}

absl::Status CheckAudience(const nlohmann::json& json) {
  // A value that is not a list iterates as a list of one.
  const auto claim = json.find("aud");
  if (claim != json.end() && std::find(claim->begin(), claim->end(), kAudience) != claim->end()) {
    return absl::OkStatus();
  }
  return BadClaim("aud", fmt::format("must be \"{}\"", kAudience));
}

absl::Status CheckClaimsForRole(const Caller& caller) {
  const bool plays = caller.role == Role::kPlayer;
  if (plays && caller.match.empty()) return BadClaim("match", "is required of a player");
  if (plays != caller.seat.has_value()) {
    return BadClaim("seat", plays ? "is required of a player" : "is only for a player");
  }
  const bool watches = caller.role == Role::kSpectator;
  if (watches && caller.match.empty() && caller.games.empty()) {
    return BadClaim("match", R"(or `games` is required of a spectator; "games": ["*"] is all)");
  }
  if (!watches && !caller.games.empty()) return BadClaim("games", "is only for a spectator");
  if (IsAccountable(caller.role) && caller.subject.empty()) {
    return BadClaim("sub", "is required of support and admin, for the access log");
  }
  if (!caller.match.empty() && !CheckMatchId(caller.match).ok()) {
    return BadClaim("match", "is not a match's id");
  }
  return absl::OkStatus();
}

std::string ClaimsJson(const Claims& claims) {
  const Caller& caller = claims.caller;
  nlohmann::json json = {{"aud", kAudience},
                         {"exp", caller.expires_ms / 1000},
                         {"role", RoleName(caller.role)},
                         // Otherwise two tokens could be identical, and share a rate limit.
                         {"jti", DigestText(Xxh3(SecureRandomBytes(8)))}};
  if (!caller.subject.empty()) json["sub"] = caller.subject;
  if (!caller.match.empty()) json["match"] = caller.match;
  if (!caller.games.empty()) json["games"] = caller.games;
  if (caller.seat) json["seat"] = *caller.seat;
  if (claims.not_before_ms > 0) json["nbf"] = claims.not_before_ms / 1000;
  if (claims.rate) json["rate"] = *claims.rate;
  return json.dump();
}

}  // namespace

absl::StatusOr<std::string> SignToken(const Claims& claims, const TokenKey& key) {
  if (!key.signs) return Invalid("a public key cannot sign; give the private one");
  if (!IsUtf8(claims.caller.subject) || !IsUtf8(claims.caller.match)) {
    return Invalid("a token's subject and match must be UTF-8");
  }
  const std::string json = ClaimsJson(claims);
  if (const auto parsed = ParseClaims(json); !parsed.ok()) {
    return Invalid("{}", MessageOf(parsed.status()));
  }

  jwt_t* made = nullptr;
  if (jwt_new(&made) != 0) return absl::InternalError("cannot make a token");
  const Jwt jwt(made, jwt_free);
  if (jwt_add_grants_json(made, json.c_str()) != 0) return Invalid("a claim holds a null byte");
  const bool keyed =
      jwt_set_alg(made, JwtAlgorithm(key), KeyData(key), static_cast<int>(key.bytes.size())) == 0;
  const JwtText token(keyed ? jwt_encode_str(made) : nullptr, std::free);
  if (token == nullptr) return absl::InternalError("cannot sign a token");
  return token.get();
}

std::optional<std::string> VerifyToken(const std::string& token, const TokenKey& key) {
  jwt_t* decoded = nullptr;
  const int failed =
      jwt_decode(&decoded, token.c_str(), KeyData(key), static_cast<int>(key.bytes.size()));
  ERR_clear_error();  // This thread may go on to TLS, which would report these errors.
  if (failed != 0) return std::nullopt;
  const Jwt jwt(decoded, jwt_free);
  // libjwt obeys the token's header, so it would take a public key for an HS256 secret.
  if (jwt_get_alg(decoded) != JwtAlgorithm(key)) return std::nullopt;
  const JwtText json(jwt_get_grants_json(decoded, nullptr), std::free);
  return json == nullptr ? std::nullopt : std::optional<std::string>(json.get());
}

absl::StatusOr<Claims> ParseClaims(const std::string& json) {
  const absl::StatusOr<nlohmann::json> parsed = ParseJson(json);
  if (!parsed.ok() || !parsed->is_object()) {
    return Refuse(v1::REASON_BAD_TOKEN, "the token's claims are not a JSON object");
  }
  RETURN_IF_ERROR(CheckAudience(*parsed));
  const std::optional<Role> role = ParseRole(TextClaim(*parsed, "role").value_or(""));
  if (!role)
    return BadClaim("role", "must be player, spectator, backend, analyst, support or admin");

  Claims claims{.caller = {.role = *role}};
  ASSIGN_OR_RETURN(claims.caller.subject, TextClaim(*parsed, "sub"));
  ASSIGN_OR_RETURN(claims.caller.match, TextClaim(*parsed, "match"));
  ASSIGN_OR_RETURN(claims.caller.games, GamesClaim(*parsed));
  ASSIGN_OR_RETURN(claims.caller.seat, NumberClaim(*parsed, "seat", 0, limits::kSeats - 1));
  ASSIGN_OR_RETURN(claims.caller.expires_ms, TimeClaimMs(*parsed, "exp"));
  ASSIGN_OR_RETURN(claims.rate, NumberClaim(*parsed, "rate", 1, UINT32_MAX));
  if (parsed->contains("nbf")) {
    ASSIGN_OR_RETURN(claims.not_before_ms, TimeClaimMs(*parsed, "nbf"));
  }
  RETURN_IF_ERROR(CheckClaimsForRole(claims.caller));
  return claims;
}

}  // namespace scoresheet
