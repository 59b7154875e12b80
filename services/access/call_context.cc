#include "services/access/call_context.h"

#include <algorithm>
#include <utility>

#include "engine/core/status.h"
#include "scoresheet/v1/log_service.pb.h"
#include "scoresheet/v1/replay_service.pb.h"
#include "services/access/access_log.h"
#include "services/access/checks.h"
#include "services/access/games.h"
#include "services/base/roles.h"

namespace scoresheet {
namespace {

constexpr size_t kMaxLoggedMatches = 10'000;  // Past it, a stream logs its matches again.

// Batching must not bypass the rate limit.
uint32_t CallsIn(const v1::AppendRequest& append) {
  constexpr int kEventsPerCall = 32;
  return 1 + append.events_size() / kEventsPerCall;
}

uint32_t CallsIn(const Caller& caller, const Message& request) {
  if (caller.role == Role::kPlayer &&
      request.GetDescriptor() == v1::ImportMatchesRequest::descriptor()) {
    return std::max(1, As<v1::ImportMatchesRequest>(request).matches_size());
  }
  if (request.GetDescriptor() == v1::AppendRequest::descriptor()) {
    return CallsIn(As<v1::AppendRequest>(request));
  }
  if (request.GetDescriptor() != v1::AppendStreamRequest::descriptor()) return 1;
  uint32_t calls = 0;
  for (const auto& append : As<v1::AppendStreamRequest>(request).appends())
    calls += CallsIn(append);
  return std::max(1U, calls);
}

}  // namespace

absl::StatusOr<MatchIds> CallContext::Admit(Message& request, size_t sent_bytes) {
  const int64_t now_ms = dependencies_.now_ms();
  RETURN_IF_ERROR(token_->CheckValid(now_ms));
  uint32_t calls = CallsIn(caller(), request);
  // A long match comes in many requests, and a refusal of one would start it again.
  if (caller().role == Role::kPlayer ||
      request.GetDescriptor() != v1::ImportMatchesRequest::descriptor()) {
    calls = std::max(calls, RateLimit::CallsIn(std::max(sent_bytes, request.ByteSizeLong())));
  }
  const RateLimit::Clock::time_point now = RateLimit::Clock::now();
  if (!token_->limit.TryAcquire(calls, now)) return token_->limit.Refusal(now);
  RETURN_IF_ERROR(rule_.Apply(caller(), now_ms, request));
  if (caller().role == Role::kAnalyst) {
    if (request.GetDescriptor() == v1::ListMatchesRequest::descriptor()) {
      auto& listing = static_cast<v1::ListMatchesRequest&>(request);
      wanted_labels_ = TakeOtherLabels(dependencies_.analyst_labels, *listing.mutable_filter());
    }
    RETURN_IF_ERROR(CheckFiltersAreAnonymous(dependencies_.analyst_labels, request));
    LimitLabelAccess(dependencies_.analyst_labels, request);
  }
  MatchIds named;
  if (logged() || looks_up_games()) CollectMatchIds(request, named);
  return named;
}

void CallContext::CheckMatches(MatchIds named, const Requester& requester,
                               std::function<void(absl::Status)> then) {
  if (named.empty() || !looks_up_games()) return then(absl::OkStatus());
  dependencies_.blocking.Post(
      requester, [self = shared_from_this(), named = std::move(named), then = std::move(then)] {
        then(HoldMatchesToGames(self->caller(), self->dependencies_.repository, named));
      });
}

Reply CallContext::FilterResponse(MatchIds named, Reply reply) {
  if (caller().role == Role::kAnalyst) {
    reply = [&labels = dependencies_.analyst_labels, wanted = wanted_labels_,
             inner = std::move(reply)](absl::StatusOr<AnyMessage> answer) {
      if (answer.ok() && *answer != nullptr) {
        HideIdentities(labels, **answer);
        KeepLabelled(wanted, **answer);
      }
      inner(std::move(answer));
    };
  }
  if (!logged() && !filters_games()) return reply;
  return [self = shared_from_this(), named = std::move(named),
          reply = std::move(reply)](absl::StatusOr<AnyMessage> answer) {
    auto held = std::make_shared<absl::StatusOr<AnyMessage>>(std::move(answer));
    self->dependencies_.blocking.Post({self->tenant()}, [self, named, reply, held] {
      const absl::Status status = self->Release(named, *held);
      reply(status.ok() ? std::move(*held) : status);
    });
  };
}

bool CallContext::logged() const {
  return IsAccountable(caller().role) && rule_.scope.shows_matches();
}

// Even with every game, a spectator, an analyst or a challenge's player is kept from some matches.
bool CallContext::looks_up_games() const {
  if (!caller().challenge.empty()) return rule_.scope.kind == AccessScope::kNamed;
  const bool watches_games = (caller().role == Role::kSpectator && !caller().games.empty()) ||
                             caller().role == Role::kAnalyst;
  return (caller().confined_to_games() || watches_games) && rule_.games != GameScope::kByHandler;
}

bool CallContext::filters_games() const {
  return caller().confined_to_games() && rule_.games == GameScope::kFiltered;
}

absl::Status CallContext::Release(const MatchIds& named, const absl::StatusOr<AnyMessage>& answer) {
  if (filters_games() && answer.ok() && *answer != nullptr) {
    RETURN_IF_ERROR(HoldReplyToGames(caller(), dependencies_.repository, **answer));
  }
  return logged() ? Log(named, answer) : absl::OkStatus();
}

absl::Status CallContext::Log(MatchIds matches, const absl::StatusOr<AnyMessage>& answer) {
  // A mistyped id may be a person's name, which erasure could not reach here.
  std::erase_if(matches, [this](const std::string& id) {
    return ReasonOf(dependencies_.repository.store().GetMatch(id).status()) ==
           v1::REASON_UNKNOWN_MATCH;
  });
  if (answer.ok() && *answer != nullptr) CollectMatchIds(**answer, matches);

  const MutexLock lock(log_mutex_);
  for (auto id = matches.begin(); id != matches.end();) {
    id = matches_in_log_.contains(*id) ? matches.erase(id) : std::next(id);
  }
  if (in_log_ && matches.empty()) return absl::OkStatus();
  AccessLogEntry entry{dependencies_.now_ms(), rule_.method, std::move(matches), !answer.ok()};
  if (const absl::Status status =
          AppendToAccessLog(dependencies_.repository.store(), caller(), entry);
      !status.ok()) {
    // The call itself may have written something.
    return Refuse(v1::REASON_OUTCOME_UNKNOWN, "no answer without an entry in the access log: {}",
                  MessageOf(status));
  }
  in_log_ = true;
  if (matches_in_log_.size() >= kMaxLoggedMatches) matches_in_log_.clear();
  matches_in_log_.merge(entry.matches);
  return absl::OkStatus();
}

}  // namespace scoresheet
