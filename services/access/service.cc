#include "services/access/service.h"

#include <algorithm>

#include "engine/core/status.h"
#include "services/access/table.h"
#include "services/access/token.h"
#include "services/base/roles.h"
#include "services/matches/present.h"

namespace scoresheet {

absl::StatusOr<v1::GetCallerResponse> AccessService::GetCaller(
    const Caller& caller, const v1::GetCallerRequest& /*request*/) const {
  v1::GetCallerResponse response;
  response.set_has_keys(ring_ != nullptr);
  response.set_role(ToProto(caller.role));
  response.set_subject(caller.subject);
  response.set_match(caller.match);
  response.mutable_games()->Add(caller.games.begin(), caller.games.end());
  if (caller.seat) response.set_seat(*caller.seat);
  if (ring_ != nullptr) *response.mutable_expires_at() = ToTimestamp(caller.expires_ms);
  for (const AccessRule& rule : AccessTable()) {
    if (rule.Admits(caller)) response.add_methods(std::string(rule.method));
  }
  response.set_issues_tokens(FindAccessRule("IssueToken")->Admits(caller) && SigningSecret());
  return response;
}

absl::StatusOr<v1::IssueTokenResponse> AccessService::IssueToken(
    const Caller& caller, const v1::IssueTokenRequest& request) const {
  constexpr int64_t kDefaultLifetimeS = 3600;
  const std::shared_ptr<const TokenKey> secret = SigningSecret();
  if (secret == nullptr) {
    return Invalid("this server cannot sign tokens: it has no .secret among its --token-keys");
  }
  ASSIGN_OR_RETURN(const MatchRecord match, repository_.Find(request.match()));
  Caller holder{.role = Role::kSpectator, .subject = request.subject(), .match = match.id};
  if (request.has_seat()) {
    if (request.seat() >= match.header.seats()) {
      return Invalid("seat: there is no seat {}: this match has {}, from 0", request.seat(),
                     match.header.seats());
    }
    holder.role = Role::kPlayer;
    holder.seat = request.seat();
  }
  const int64_t lifetime_s = request.lifetime_s() > 0 ? request.lifetime_s() : kDefaultLifetimeS;
  holder.expires_ms = std::min(now_ms_() / 1000 + lifetime_s, caller.expires_ms / 1000) * 1000;

  v1::IssueTokenResponse response;
  ASSIGN_OR_RETURN(*response.mutable_token(), SignToken({.caller = holder}, *secret));
  *response.mutable_expires_at() = ToTimestamp(holder.expires_ms);
  return response;
}

std::shared_ptr<const TokenKey> AccessService::SigningSecret() const {
  if (ring_ == nullptr) return nullptr;
  const KeyRing::Keys keys = ring_->keys();
  const auto secret = std::ranges::find_if(keys, &TokenKey::is_secret);
  return secret == keys.end() ? nullptr : *secret;
}

}  // namespace scoresheet
