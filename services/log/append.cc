#include "services/log/append.h"

#include <optional>

#include "engine/core/chain.h"
#include "engine/core/status.h"
#include "services/base/ret_check.h"
#include "services/matches/playback.h"
#include "services/matches/present.h"
#include "services/matches/write/reports.h"

namespace scoresheet {
namespace {

Sender LiveSender(const v1::NewEvent& request) {
  return request.sender() == v1::SENDER_REFEREE ? Sender::kReferee : Sender::kSeat;
}

std::string SenderName(const v1::NewEvent& request) {
  return LiveSender(request) == Sender::kReferee ? "the referee"
                                                 : fmt::format("seat {}", request.seat());
}

uint32_t NextNumber(const Fold& fold, const v1::NewEvent& request) {
  return fold.tally().SentBy(LiveSender(request), request.seat()) + 1;
}

// What holds for a live event whatever the state.
absl::Status CheckLive(const v1::NewEvent& request, uint32_t seats) {
  if (request.seat() >= seats) {
    return Invalid("there is no seat {}: this match has {}, from 0", request.seat(), seats);
  }
  if (request.number() == 0) return Invalid("number: each sender numbers its events from 1");
  if (request.has_at())
    return Invalid("at: the server stamps live events; only an import has times");
  if (request.sender() == v1::SENDER_SERVER) {
    return Refuse(v1::REASON_NOT_ALLOWED, "only the server may send as the server");
  }
  if ((request.has_approve() && request.approve().proposal() == 0) ||
      (request.has_reject() && request.reject().proposal() == 0)) {
    return Invalid("proposal: an answer must name the proposal that it answers");
  }
  return absl::OkStatus();
}

absl::Status NumberConflict(const v1::NewEvent& request) {
  return Refuse(v1::REASON_NUMBER_CONFLICT, "{} already used number {} for another event",
                SenderName(request), request.number());
}

absl::Status CheckNumber(const Fold& fold, const v1::NewEvent& request) {
  const uint32_t next = NextNumber(fold, request);
  // That the match is over matters more, and the fold will say so.
  if (request.number() == next || fold.finished()) return absl::OkStatus();
  if (request.number() < next) return NumberConflict(request);
  v1::Error error = ToError(Refuse(v1::REASON_NUMBER_GAP, "the next number for {} is {}, not {}",
                                   SenderName(request), next, request.number()));
  error.set_next_number(next);
  return FromError(error);
}

absl::Status CheckExpectedEvents(const v1::AppendRequest& request, uint32_t repeated,
                                 uint32_t events) {
  if (!request.has_expected_events() || request.expected_events() + repeated == events) {
    return absl::OkStatus();
  }
  v1::Error error =
      ToError(Refuse(v1::REASON_STALE_STATE, "the match has {} events, not the {} expected", events,
                     request.expected_events() + repeated));
  error.set_events(events);
  return FromError(error);
}

// Finds the events that retries repeat. "Nf3" means something else at another turn, so a retry is
// resolved in the state where the first attempt stood.
class RetryChecker {
 public:
  RetryChecker(const MatchRepository& repository, const MatchRecord& match)
      : repository_(repository), match_(match) {}

  absl::StatusOr<Event> FindFirstAttempt(const v1::NewEvent& request) {
    // Past the batch's event before, which is folded only now that another follows it.
    if (past_) RETURN_IF_ERROR(past_->Advance(match_.events).status());
    ASSIGN_OR_RETURN(Event first, Locate(request));
    const uint32_t before = first.sequence - 1;
    if (past_ && before < past_->events()) {
      return Invalid("number: this event was sent before the one that it now follows");
    }
    if (!past_ || LastSnapshotTurn(match_, first.turn) > past_->fold().turn() + 1) {
      ASSIGN_OR_RETURN(past_, Playback::AfterEvents(repository_, match_, before));
    }
    RETURN_IF_ERROR(past_->AdvanceTo(before));
    const absl::StatusOr<Event> again = past_->fold().Resolve(request);
    if (!again.ok() || !again->SameContent(first)) return NumberConflict(request);
    return first;
  }

 private:
  absl::StatusOr<Event> Locate(const v1::NewEvent& request) {
    // In a retried batch, each event follows the one before.
    if (past_ && past_->events() < match_.events) {
      ASSIGN_OR_RETURN(const Event* next, past_->Peek(match_.events));
      if (next->sender == LiveSender(request) && next->seat == request.seat() &&
          next->number == request.number()) {
        return *next;
      }
    }
    return repository_.FindSent(match_, LiveSender(request), request.seat(), request.number());
  }

  const MatchRepository& repository_;
  const MatchRecord& match_;
  std::optional<Playback> past_;
};

// A receipt is a function of the log alone, so a retry gets the same one at any later time.
void Acknowledge(const MatchRecord& match, const Event& event, const Bytes32& chain,
                 v1::AppendResponse& response) {
  response.Clear();
  v1::Receipt& receipt = *response.mutable_receipt();
  receipt.set_match(match.id);
  receipt.set_events(event.sequence);
  receipt.set_turn(event.turn);
  if (event.at_ms) *receipt.mutable_at() = ToTimestamp(*event.at_ms);
  receipt.set_chain_hash(std::string(AsBytes(ReceiptHash(chain))));
  receipt.set_finished(match.finished() && event.sequence == match.events);
}

}  // namespace

absl::StatusOr<v1::CreateMatchResponse> DraftCreate(Draft& draft,
                                                    const v1::CreateMatchRequest& request) {
  RETURN_IF_ERROR(draft.CreateOrConfirm(request.spec(), v1::ORIGIN_LIVE));
  const LiveMatch& match = *draft.match();
  if (match.record.header.origin() != v1::ORIGIN_LIVE) {
    return Refuse(v1::REASON_MATCH_CONFLICT, "match {} already exists, and was not played live",
                  Quote(draft.id()));
  }
  ASSIGN_OR_RETURN(const Identities identities, ReadIdentities(request.spec()));
  v1::CreateMatchResponse response;
  response.set_duplicate(!draft.changed());
  *response.mutable_match() = PresentMatch(match.record, identities, SpectatorViewer());
  RETURN_IF_ERROR(PresentTerms(match.fold.terms(), {Viewer::Spectator(), request.form()},
                               *response.mutable_match()));
  return response;
}

absl::Status DraftAppend(Draft& draft, const v1::AppendRequest& request,
                         v1::AppendResponse& response) {
  if (draft.match() == nullptr) {
    return Refuse(v1::REASON_UNKNOWN_MATCH, "there is no match {}", Quote(draft.id()));
  }
  const LiveMatch& match = *draft.match();
  const auto& events = request.events();
  if (events.empty()) return Invalid("events: an append needs at least one");
  for (int i = 0; i < events.size(); ++i) {
    RETURN_IF_ERROR(AtEvent(i, CheckLive(events[i], match.fold.terms().seats)));
  }

  int index = 0;
  ReportWriter reports(draft, ReportWriter::OnConflict::kIgnore);
  RetryChecker retries(draft.repository(), match.record);
  while (events[index].number() < NextNumber(match.fold, events[index])) {
    const absl::StatusOr<Event> first = retries.FindFirstAttempt(events[index]);
    RETURN_IF_ERROR(AtEvent(index, first.status()));
    RETURN_IF_ERROR(AtEvent(index, reports.Add(events[index], first->turn)));
    if (++index < events.size()) continue;
    reports.Finish();
    ASSIGN_OR_RETURN(const Bytes32 chain,
                     draft.repository().ChainAfter(match.record, first->sequence));
    Acknowledge(match.record, *first, chain, response);
    response.set_duplicate(true);
    return absl::OkStatus();
  }

  if (!match.fold.finished()) {
    RETURN_IF_ERROR(CheckExpectedEvents(request, index, match.record.events));
  }
  absl::StatusOr<const Event*> added = nullptr;
  for (; index < events.size(); ++index) {
    RETURN_IF_ERROR(AtEvent(index, CheckNumber(match.fold, events[index])));
    added = draft.AddLive(events[index]);
    RETURN_IF_ERROR(AtEvent(index, added.status()));
    RET_CHECK((*added)->number == events[index].number());  // A retry finds the event by it.
    RETURN_IF_ERROR(AtEvent(index, reports.Add(events[index], match.record.turns)));
  }
  reports.Finish();
  Acknowledge(match.record, **added, match.chain, response);
  return absl::OkStatus();
}

}  // namespace scoresheet
