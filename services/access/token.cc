#include "services/access/token.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "engine/core/json.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "services/access/jose.h"
#include "services/base/roles.h"
#include "services/base/secrets.h"
#include "services/matches/write/draft.h"

namespace scoresheet {
namespace {

constexpr size_t kTokenBytes = 4 * limits::kKiB;

absl::Status BadToken(std::string_view why) { return MakeError(v1::REASON_BAD_TOKEN, why); }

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

absl::StatusOr<bool> FlagClaim(const nlohmann::json& json, const char* name) {
  const nlohmann::json claim = json.value(name, nlohmann::json(false));
  if (!claim.is_boolean()) return BadClaim(name, "must be true or false");
  return claim.get<bool>();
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

absl::Status NotOneOf(std::string_view name, const std::vector<std::string>& values) {
  return BadClaim(name, fmt::format("must be \"{}\"", fmt::join(values, "\" or \"")));
}

bool IsOneOf(const nlohmann::json& value, const auto& texts) {
  return value.is_string() && std::ranges::count(texts, value.get<std::string>()) > 0;
}

absl::Status CheckAudience(const nlohmann::json& json, const TokenPolicy& policy) {
  // A value that is not a list iterates as a list of one.
  for (const nlohmann::json& audience : json.value("aud", nlohmann::json())) {
    if (IsOneOf(audience, policy.audiences)) return absl::OkStatus();
  }
  return NotOneOf("aud", policy.audiences);
}

absl::Status CheckIssuer(const nlohmann::json& json, const TokenKey& key,
                         const TokenPolicy& policy) {
  if (!key.of_provider && (policy.issuers.empty() || !json.contains("iss")))
    return absl::OkStatus();
  const nlohmann::json issuer = json.value("iss", nlohmann::json());
  if (IsOneOf(issuer, policy.issuers)) return absl::OkStatus();
  return NotOneOf("iss", policy.issuers);
}

// A provider lists all of a user's roles, those in other services too.
absl::StatusOr<Role> RoleClaim(const nlohmann::json& json, const std::string& name) {
  std::vector<std::string> path = {name};
  if (name.starts_with('/')) path = absl::StrSplit(name.substr(1), '/');
  nlohmann::json claim = json;
  for (const std::string& step : path)
    claim = claim.contains(step) ? claim[step] : nlohmann::json();

  std::set<Role> roles;
  for (const nlohmann::json& item : claim) {
    if (claim.is_object() || !item.is_string()) continue;
    if (const std::optional<Role> role = ParseRole(item.get<std::string>())) roles.insert(*role);
  }
  if (roles.size() == 1) return *roles.begin();
  return BadClaim(name,
                  "must name just one of player, spectator, backend, analyst, support and admin");
}

absl::Status CheckClaimsForRole(const Caller& caller) {
  if (!caller.challenge.empty()) {
    if (caller.role != Role::kPlayer) return BadClaim("challenge", "is only for a player");
    if (!caller.match.empty() || caller.seat) {
      return BadClaim("challenge", "takes the place of `match` and `seat`");
    }
    if (caller.subject.empty()) return BadClaim("sub", "is required with `challenge`");
  }
  const bool plays = caller.role == Role::kPlayer && caller.challenge.empty();
  if (plays && caller.match.empty()) {
    return BadClaim("match", "is required of a player, unless there is a `challenge`");
  }
  if (plays != caller.seat.has_value()) {
    return BadClaim("seat", plays ? "is required of a player" : "is only for a player");
  }
  const bool watches = caller.role == Role::kSpectator;
  if (watches && caller.match.empty() && caller.games.empty()) {
    return BadClaim("match", R"(or `games` is required of a spectator; "games": ["*"] is all)");
  }
  if (IsAccountable(caller.role) && caller.subject.empty()) {
    return BadClaim("sub", "is required of support and admin, for the access log");
  }
  if (!caller.match.empty() && !CheckMatchId(caller.match).ok()) {
    return BadClaim("match", "is not a match's id");
  }
  return absl::OkStatus();
}

nlohmann::json ClaimsJson(const Claims& claims, const std::string& audience) {
  const Caller& caller = claims.caller;
  nlohmann::json json = {{"aud", audience},
                         {"exp", caller.expires_ms / 1000},
                         {"role", RoleName(caller.role)},
                         // Otherwise two tokens could be identical, and share a rate limit.
                         {"jti", DigestText(Xxh3(SecureRandomBytes(8)))}};
  if (!caller.subject.empty()) json["sub"] = caller.subject;
  if (!caller.match.empty()) json["match"] = caller.match;
  if (!caller.games.empty()) json["games"] = caller.games;
  if (!caller.challenge.empty()) json["challenge"] = caller.challenge;
  if (caller.read_only) json["read_only"] = true;
  if (caller.seat) json["seat"] = *caller.seat;
  if (claims.not_before_ms > 0) json["nbf"] = claims.not_before_ms / 1000;
  if (claims.rate) json["rate"] = *claims.rate;
  return json;
}

absl::StatusOr<Claims> ParseClaims(const nlohmann::json& json, const TokenKey& key,
                                   const TokenPolicy& policy) {
  RETURN_IF_ERROR(CheckIssuer(json, key, policy));
  RETURN_IF_ERROR(CheckAudience(json, policy));
  Claims claims;
  ASSIGN_OR_RETURN(claims.caller.role,
                   RoleClaim(json, key.of_provider ? policy.role_claim : "role"));
  ASSIGN_OR_RETURN(claims.caller.subject, TextClaim(json, "sub"));
  ASSIGN_OR_RETURN(claims.caller.match, TextClaim(json, "match"));
  ASSIGN_OR_RETURN(claims.caller.challenge, TextClaim(json, "challenge"));
  ASSIGN_OR_RETURN(claims.caller.games, GamesClaim(json));
  ASSIGN_OR_RETURN(claims.caller.read_only, FlagClaim(json, "read_only"));
  ASSIGN_OR_RETURN(claims.caller.seat, NumberClaim(json, "seat", 0, limits::kSeats - 1));
  ASSIGN_OR_RETURN(claims.caller.expires_ms, TimeClaimMs(json, "exp"));
  ASSIGN_OR_RETURN(claims.rate, NumberClaim(json, "rate", 1, UINT32_MAX));
  if (json.contains("nbf")) {
    ASSIGN_OR_RETURN(claims.not_before_ms, TimeClaimMs(json, "nbf"));
  }
  RETURN_IF_ERROR(CheckClaimsForRole(claims.caller));
  if (!claims.caller.challenge.empty()) claims.caller.seat = 0;  // A run has no other.
  return claims;
}

absl::StatusOr<Jws> SplitToken(std::string_view token) {
  if (token.empty()) return BadToken("this server needs a token, as `authorization: Bearer TOKEN`");
  if (token.size() > kTokenBytes) return BadToken("the token is longer than 4 KiB");
  const std::vector<std::string> parts = absl::StrSplit(std::string(token), '.');
  const auto fits = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  if (parts.size() != 3 || !std::ranges::all_of(token, fits))
    return BadToken("the token is not a JWT");
  if (parts[2].empty()) return BadToken("the token is not signed");
  return Jws{parts[0], parts[1], parts[2]};
}

absl::StatusOr<nlohmann::json> DecodePart(const std::string& part, std::string_view name) {
  if (std::string text; absl::WebSafeBase64Unescape(part, &text)) {
    if (auto json = ParseJson(text); json.ok() && json->is_object()) return json;
  }
  return BadToken(fmt::format("the token's {} is not a JSON object with distinct names", name));
}

absl::Status CheckHeader(const nlohmann::json& header) {
  const nlohmann::json algorithm = header.value("alg", nlohmann::json());
  if (!IsOneOf(algorithm, kTokenAlgorithms)) {
    return BadClaim("alg", fmt::format("must be one of {}", fmt::join(kTokenAlgorithms, ", ")));
  }
  // RFC 7515, section 4.1.11.
  if (header.contains("crit"))
    return BadClaim("crit", "requires an extension that this server lacks");
  // RFC 9068 adds at+jwt. Another type, such as logout+jwt, is not meant to give access.
  const nlohmann::json named = header.value("typ", nlohmann::json("JWT"));
  const std::string media_type =
      named.is_string() ? absl::AsciiStrToLower(named.get<std::string>()) : "";
  const absl::string_view type = absl::StripPrefix(media_type, "application/");
  if (type != "jwt" && type != "at+jwt") return BadClaim("typ", "must be JWT or at+jwt");
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> SignToken(const Claims& claims, const TokenKey& key,
                                      const std::string& audience) {
  if (!key.signs) return Invalid("a public key cannot sign; give the private one");
  const Caller& caller = claims.caller;
  if (!IsUtf8(caller.subject) || !IsUtf8(caller.match) || !IsUtf8(audience) ||
      !IsUtf8(caller.challenge) || !std::ranges::all_of(caller.games, IsUtf8)) {
    return Invalid("a token's subject, match, challenge, games and audience must be UTF-8");
  }
  const nlohmann::json json = ClaimsJson(claims, audience);
  if (const auto parsed = ParseClaims(json, key, {.audiences = {audience}}); !parsed.ok()) {
    return Invalid("{}", MessageOf(parsed.status()));
  }
  const nlohmann::json header = {{"alg", key.algorithm}, {"typ", "JWT"}};
  ASSIGN_OR_RETURN(const Jws jws, Jws::Sign(header.dump(), json.dump(), key.jwk));
  return fmt::format("{}.{}.{}", jws.header, jws.payload, jws.signature);
}

absl::StatusOr<SignedClaims> VerifyToken(std::string_view token, const KeyRing& ring) {
  ASSIGN_OR_RETURN(const Jws jws, SplitToken(token));
  ASSIGN_OR_RETURN(const nlohmann::json header, DecodePart(jws.header, "header"));
  RETURN_IF_ERROR(CheckHeader(header));
  const std::string algorithm = header["alg"];
  bool tried = false;
  for (const auto& key : ring.keys()) {
    if (key->algorithm != algorithm) continue;
    tried = true;
    if (!jws.IsSignedBy(key->jwk)) continue;
    ASSIGN_OR_RETURN(const nlohmann::json payload, DecodePart(jws.payload, "payload"));
    ASSIGN_OR_RETURN(Claims claims, ParseClaims(payload, *key, ring.policy()));
    return SignedClaims{std::move(claims), key};
  }
  if (!tried)
    return BadClaim("alg", fmt::format("is {}, and this server has no such key", algorithm));
  return BadToken("the token was altered, or is not signed by any of this server's keys");
}

}  // namespace scoresheet
