#include "services/access/service.h"

#include <algorithm>

#include "scoresheet/v1/access_service.pb.h"
#include "services/access/runs.h"
#include "services/access/table.h"
#include "services/access/token.h"
#include "services/base/roles.h"
#include "services/matches/challenges/challenge.h"
#include "services/matches/open_seeds.h"
#include "services/matches/present.h"

namespace scoresheet {
namespace {

struct Issuer {
  const ServiceContext& context;
  const KeyRing* ring;
};

// The shared secret whose file name sorts last. Null if there is none.
std::shared_ptr<const TokenKey> SigningSecret(const KeyRing* ring) {
  if (ring == nullptr) return nullptr;
  const KeyRing::Keys keys = ring->keys();
  const auto secret = std::ranges::find_if(keys, &TokenKey::is_secret);
  return secret == keys.end() ? nullptr : *secret;
}

absl::StatusOr<v1::GetCallerResponse> GetCaller(const Issuer& issuer, const Caller& caller,
                                                const v1::GetCallerRequest& /*request*/) {
  v1::GetCallerResponse response;
  response.set_has_keys(issuer.ring != nullptr);
  response.set_role(ToProto(caller.role));
  response.set_subject(caller.subject);
  response.set_match(caller.match);
  response.set_challenge(caller.challenge);
  response.mutable_games()->Add(caller.games.begin(), caller.games.end());
  response.set_read_only(caller.read_only);
  if (caller.seat) response.set_seat(*caller.seat);
  if (issuer.ring != nullptr) *response.mutable_expires_at() = ToTimestamp(caller.expires_ms);
  for (const AccessRule& rule : AccessTable()) {
    if (rule.Admits(caller)) response.add_methods(std::string(rule.method));
  }
  response.set_issues_tokens(FindAccessRule("IssueToken")->Admits(caller) &&
                             SigningSecret(issuer.ring));
  return response;
}

// Gives the response its `token` and `expires_at`.
absl::Status Sign(const Issuer& issuer, const Caller& holder, auto& response) {
  const std::shared_ptr<const TokenKey> secret = SigningSecret(issuer.ring);
  if (secret == nullptr) {
    return Invalid("this server cannot sign tokens: it has no .secret among its --token-keys");
  }
  ASSIGN_OR_RETURN(*response.mutable_token(),
                   SignToken({.caller = holder}, *secret, issuer.ring->policy().audiences.front()));
  *response.mutable_expires_at() = ToTimestamp(holder.expires_ms);
  return absl::OkStatus();
}

absl::StatusOr<Caller> HolderInMatch(const Issuer& issuer, const Caller& caller,
                                     const v1::IssueTokenRequest& request) {
  ASSIGN_OR_RETURN(const MatchRecord match, issuer.context.repository.Find(request.match()));
  Caller holder{.role = Role::kSpectator, .subject = request.subject(), .match = match.id};
  RETURN_IF_ERROR(CheckCoversMatch(caller, match.id, match.header.game()));
  if (request.has_seat()) {
    if (request.seat() >= match.header.seats()) {
      return Invalid("seat: there is no seat {}: this match has {}, from 0", request.seat(),
                     match.header.seats());
    }
    holder.role = Role::kPlayer;
    holder.seat = request.seat();
  }
  return holder;
}

absl::StatusOr<Caller> HolderInChallenge(const Issuer& issuer, const Caller& caller,
                                         const v1::IssueTokenRequest& request) {
  if (!request.match().empty() || request.has_seat()) {
    return Invalid("challenge: it takes the place of match and seat");
  }
  ASSIGN_OR_RETURN(const auto challenge,
                   StoredChallenge::Read(issuer.context.repository.store(), request.challenge()));
  if (!caller.Covers(challenge.terms.game())) {
    return Refuse(v1::REASON_NOT_ALLOWED, "the token is not for the game of challenge {}",
                  Quote(request.challenge()));
  }
  return Caller{
      .role = Role::kPlayer, .subject = request.subject(), .challenge = request.challenge()};
}

absl::StatusOr<v1::IssueTokenResponse> IssueToken(const Issuer& issuer, const Caller& caller,
                                                  const v1::IssueTokenRequest& request) {
  constexpr int64_t kDefaultLifetimeS = 3600;
  ASSIGN_OR_RETURN(Caller holder, request.challenge().empty()
                                      ? HolderInMatch(issuer, caller, request)
                                      : HolderInChallenge(issuer, caller, request));
  const int64_t lifetime_s = request.lifetime_s() > 0 ? request.lifetime_s() : kDefaultLifetimeS;
  holder.expires_ms =
      std::min(issuer.context.now_ms() / 1000 + lifetime_s, caller.expires_ms / 1000) * 1000;
  holder.games = caller.games;
  v1::IssueTokenResponse response;
  RETURN_IF_ERROR(Sign(issuer, holder, response));
  return response;
}

// It may outlast its caller's token, since it shows only a match that nobody can play any more.
absl::StatusOr<v1::CreateReplayLinkResponse> CreateReplayLink(
    const Issuer& issuer, const Caller& caller, const v1::CreateReplayLinkRequest& request) {
  constexpr int64_t kDayS = int64_t{24} * 3600;
  const int64_t lifetime_s = request.lifetime_s() > 0 ? request.lifetime_s() : 7 * kDayS;
  RETURN_IF_ERROR(CheckLimit("a link", (lifetime_s - 1) / kDayS + 1, 90, "days to live"));
  const MatchRepository& repository = issuer.context.repository;
  ASSIGN_OR_RETURN(const MatchRecord match, repository.Find(request.match()));
  if (caller.role == Role::kPlayer) RETURN_IF_ERROR(CheckOwnRun(repository, caller, match));
  if (!match.play_is_over()) {
    return Refuse(v1::REASON_NOT_ALLOWED, "match {} is still being played", Quote(match.id));
  }
  if (match.secrets_in_play()) {
    return Refuse(v1::REASON_NOT_ALLOWED, "a link would show how to play {}, which is still open",
                  SeedHolderText(match.seed_shared_with));
  }
  const Caller holder{.role = Role::kSpectator,
                      .match = match.id,
                      .expires_ms = (issuer.context.now_ms() / 1000 + lifetime_s) * 1000,
                      .games = caller.games};
  v1::CreateReplayLinkResponse response;
  RETURN_IF_ERROR(Sign(issuer, holder, response));
  response.set_fragment(fmt::format("#/matches/{}?token={}", match.id, response.token()));
  return response;
}

}  // namespace

void RegisterAccessService(ServiceContext& context, const KeyRing* ring) {
  Routes& routes = context.routes;
  const Issuer& issuer = context.Make<Issuer>(context, ring);
  routes.Read<v1::GetCallerRequest>(issuer, GetCaller);
  routes.Read<v1::IssueTokenRequest>(issuer, IssueToken);
  routes.Read<v1::CreateReplayLinkRequest>(issuer, CreateReplayLink);
}

}  // namespace scoresheet
