#include "services/challenges/service.h"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "services/base/paging.h"
#include "services/base/roles.h"
#include "services/challenges/create.h"
#include "services/matches/challenges/board.h"
#include "services/matches/challenges/challenge.h"
#include "services/matches/open_seeds.h"

namespace scoresheet {
namespace {

absl::Status CheckCoversGame(const Caller& caller, const v1::Challenge& terms) {
  if (caller.Covers(terms.game())) return absl::OkStatus();
  return Refuse(v1::REASON_NOT_ALLOWED, "the token is not for the game of challenge {}",
                Quote(terms.challenge()));
}

absl::StatusOr<StoredChallenge> ReadFor(const ServiceContext& context, const Caller& caller,
                                        const std::string& named) {
  ASSIGN_OR_RETURN(const std::string id, caller.ChallengeFor(named));
  ASSIGN_OR_RETURN(StoredChallenge challenge,
                   StoredChallenge::Read(context.repository.store(), id));
  RETURN_IF_ERROR(CheckCoversGame(caller, challenge.terms));
  return challenge;
}

v1::Challenge WithoutSecrets(const StoredChallenge& challenge, int64_t now_ms) {
  v1::Challenge shown = challenge.terms;
  shown.set_state(challenge.StateAt(now_ms));
  shown.clear_seed();
  shown.clear_setup();
  shown.clear_profile();
  return shown;
}

// Once it has closed, its seed may be in play again elsewhere.
absl::StatusOr<bool> PlayersSeeSecrets(Store& store, const v1::Challenge& terms,
                                       v1::ChallengeState state) {
  if (state != v1::CHALLENGE_STATE_CLOSED) return state == v1::CHALLENGE_STATE_OPEN;
  if (!terms.has_seed()) return true;
  ASSIGN_OR_RETURN(const std::string holder,
                   FindOpenMatchWithSeed(store, SeedKey(AsBytes(Sha256({terms.seed()})))));
  return holder.empty();
}

absl::StatusOr<v1::CreateChallengeResponse> CreateChallenge(
    const ServiceContext& context, const Caller& caller,
    const v1::CreateChallengeRequest& request) {
  RETURN_IF_ERROR(CheckCoversGame(caller, request.challenge()));
  return StoreChallenge(context.repository, request.challenge(), context.now_ms());
}

absl::StatusOr<v1::GetChallengeResponse> GetChallenge(const ServiceContext& context,
                                                      const Caller& caller,
                                                      const v1::GetChallengeRequest& request) {
  ASSIGN_OR_RETURN(const StoredChallenge challenge, ReadFor(context, caller, request.challenge()));
  const int64_t now_ms = context.now_ms();
  const bool plays = caller.role == Role::kPlayer;
  v1::GetChallengeResponse response;
  v1::Challenge& shown = *response.mutable_challenge() = WithoutSecrets(challenge, now_ms);
  bool sees_secrets = IsAuditor(caller.role);
  if (plays) {
    ASSIGN_OR_RETURN(sees_secrets,
                     PlayersSeeSecrets(context.repository.store(), challenge.terms, shown.state()));
  }
  if (sees_secrets) {
    shown = challenge.terms;
    shown.set_state(challenge.StateAt(now_ms));
  }
  if (plays && shown.tries() > 0) {
    ASSIGN_OR_RETURN(const uint32_t used,
                     TriesUsed(context.repository.store(), shown.challenge(), caller.subject));
    response.set_tries_left(shown.tries() - std::min(used, shown.tries()));
  }
  return response;
}

absl::StatusOr<v1::ListChallengesResponse> ListChallenges(
    const ServiceContext& context, const Caller& caller, const v1::ListChallengesRequest& request) {
  constexpr size_t kRowsAtOnce = 16;  // Each may hold a large setup.
  v1::ListChallengesResponse page;
  std::string last = request.cursor();
  for (size_t bytes = 0; !PageIsFull(bytes);) {
    ASSIGN_OR_RETURN(auto rows, context.repository.store().Scan(
                                    Table::kChallenges, ChallengeRow(last + '\0').key,
                                    ChallengeRow("\xff").key, kRowsAtOnce));
    if (rows.empty()) return page;
    for (Row& row : rows) {
      bytes += row.value.value_or("").size();
      ASSIGN_OR_RETURN(const StoredChallenge challenge, StoredChallenge::Parse(std::move(row)));
      last = challenge.terms.challenge();
      const std::string& game = challenge.terms.game();
      if (!caller.Covers(game) || (!request.game().empty() && game != request.game())) continue;
      *page.add_challenges() = WithoutSecrets(challenge, context.now_ms());
    }
  }
  page.set_next_cursor(last);
  return page;
}

absl::StatusOr<v1::CloseChallengeResponse> CloseChallenge(
    const ServiceContext& context, const Caller& caller, const v1::CloseChallengeRequest& request) {
  return RetryOnConflict([&]() -> absl::StatusOr<v1::CloseChallengeResponse> {
    ASSIGN_OR_RETURN(StoredChallenge challenge, ReadFor(context, caller, request.challenge()));
    const int64_t now_ms = context.now_ms();
    RETURN_IF_ERROR(context.repository.store().CommitAndWait(challenge.DraftClose(now_ms)));
    v1::CloseChallengeResponse response;
    *response.mutable_challenge() = WithoutSecrets(challenge, now_ms);
    return response;
  });
}

absl::StatusOr<v1::GetLeaderboardResponse> GetLeaderboard(const ServiceContext& context,
                                                          const Caller& caller,
                                                          v1::GetLeaderboardRequest request) {
  constexpr uint32_t kUsualPlaces = 10;
  constexpr uint32_t kMostPlaces = 1000;
  RETURN_IF_ERROR(CheckLimit("a page of a leaderboard", request.limit(), kMostPlaces, "places"));
  ASSIGN_OR_RETURN(const StoredChallenge challenge, ReadFor(context, caller, request.challenge()));
  request.set_challenge(challenge.terms.challenge());
  if (request.limit() == 0) request.set_limit(kUsualPlaces);
  v1::GetLeaderboardResponse response;
  *response.mutable_challenge() = WithoutSecrets(challenge, context.now_ms());
  RETURN_IF_ERROR(ReadBoard(context.repository.store(), request, IsAuditor(caller.role), response));
  return response;
}

}  // namespace

void RegisterChallengeService(ServiceContext& context) {
  Routes& routes = context.routes;
  Store& store = context.repository.store();
  routes.Job<v1::CreateChallengeRequest>(context, CreateChallenge);
  routes.Read<v1::GetChallengeRequest>(context, GetChallenge);
  routes.Read<v1::ListChallengesRequest>(context, ListChallenges);
  routes.Write<v1::CloseChallengeRequest>(context, CloseChallenge);
  routes.Read<v1::GetLeaderboardRequest>(context, GetLeaderboard);
  context.Repeat("close challenges", [&] { return CloseDueChallenges(store, context.now_ms()); });
  context.erasers.emplace_back(std::bind_front(EraseFromBoards, std::ref(store)));
}

}  // namespace scoresheet
