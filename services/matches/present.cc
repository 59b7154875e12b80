#include "services/matches/present.h"

#include <fmt/format.h>

#include "absl/strings/str_join.h"
#include "engine/core/chain.h"
#include "engine/core/json.h"
#include "engine/core/payload.h"
#include "engine/core/status.h"
#include "google/protobuf/util/time_util.h"
#include "services/base/requester.h"

namespace scoresheet {
namespace {

absl::Status PresentBytes(const Message& prototype, std::string_view bytes, v1::PayloadForm form,
                          v1::Payload& payload) {
  ASSIGN_OR_RETURN(const MessagePtr message, ParseMessage(prototype, bytes));
  payload = ToPayload(*message, form);
  return absl::OkStatus();
}

absl::Status PresentAnswer(const Event& event, v1::Answer& answer) {
  uint32_t proposal = 0;
  if (!Decode(event.body, proposal)) return Invalid("it names no proposal");
  answer.set_proposal(proposal);
  return absl::OkStatus();
}

// Empty if it is hidden.
std::string SeenTimerName(const Event& event, Viewer viewer) {
  const std::optional<Timer> timer = Timer::FromBody(event.body);
  return timer && timer->audience.Includes(viewer) ? timer->name : "";
}

absl::Status PresentBody(const Ruleset& ruleset, const Event& event, ViewOptions options,
                         v1::Event& shown) {
  switch (event.kind) {
    case EventKind::kAction: {
      v1::Payload& payload = *shown.mutable_action();
      ASSIGN_OR_RETURN(const MessagePtr action,
                       ruleset.ViewAction(event.seat, event.body, options.viewer));
      if (action != nullptr) payload = ToPayload(*action, options.form);
      return absl::OkStatus();
    }
    case EventKind::kPropose:
      return PresentBytes(*ruleset.info().default_profile, event.body, options.form,
                          *shown.mutable_propose()->mutable_profile());
    case EventKind::kApprove:
      return PresentAnswer(event, *shown.mutable_approve());
    case EventKind::kReject:
      return PresentAnswer(event, *shown.mutable_reject());
    case EventKind::kLapse:
      return PresentAnswer(event, *shown.mutable_lapse());
    case EventKind::kTimer:
    case EventKind::kTimerDropped:
      shown.mutable_timer()->set_name(SeenTimerName(event, options.viewer));
      shown.mutable_timer()->set_dropped(event.kind == EventKind::kTimerDropped);
      return absl::OkStatus();
    case EventKind::kLeave: {
      ASSIGN_OR_RETURN(const v1::EndReason reason, ReadLeave(event));
      shown.mutable_leave()->set_reason(reason);
      return absl::OkStatus();
    }
    case EventKind::kEnd:
      if (shown.mutable_end()->ParseFromString(event.body)) return absl::OkStatus();
  }
  return Invalid("it is no kind of event");
}

std::string DescribeEnding(const Fold& before, const Event& event) {
  v1::Ending ending;
  ending.ParseFromString(event.body);
  const std::string places = DescribePlaces(ending.ranks(), ending.scores());
  std::string verdict = "won by seat " + absl::StrJoin(ending.winners(), " and seat ");
  if (ending.winners().empty()) verdict = "nobody wins";
  verdict += places;
  switch (ending.reason()) {
    case v1::END_REASON_RESIGNED:
      return fmt::format("seat {} resigns{}", event.seat, places);
    case v1::END_REASON_AGREED:
      if (event.sender != Sender::kSeat) return "drawn by agreement" + places;
      return fmt::format("seat {} {} a draw", event.seat, before.agreed() ? "agrees to" : "offers");
    case v1::END_REASON_TIMEOUT:
      return "time runs out: " + verdict;
    case v1::END_REASON_ABANDONED:
      return "the match is abandoned: " + verdict;
    default:
      return fmt::format("{} declares the result: {}",
                         event.sender == Sender::kServer ? "support" : "the referee", verdict);
  }
}

std::string DescribeTimer(const Event& event, Viewer viewer) {
  const std::string name = SeenTimerName(event, viewer);
  return fmt::format("{} {}", name.empty() ? "a timer" : "timer " + Quote(name),
                     event.kind == EventKind::kTimer ? "runs out" : "is dropped: the rules failed");
}

std::string DescribeLeave(const Event& event) {
  const v1::EndReason reason = ReadLeave(event).value_or(v1::END_REASON_ABANDONED);
  return fmt::format("seat {} {}", event.seat,
                     reason == v1::END_REASON_RESIGNED  ? "resigns"
                     : reason == v1::END_REASON_TIMEOUT ? "runs out of time"
                                                        : "abandons the match");
}

void AddSeats(SeatSet seats, google::protobuf::RepeatedField<uint32_t>& list) {
  for (const Seat seat : SeatsIn(seats)) list.Add(seat);
}

}  // namespace

v1::Match PresentMatch(const MatchRecord& match, const Identities& identities,
                       const v1::Viewer& viewer) {
  const storage::v1::MatchHeader& header = match.header;
  v1::Match shown;
  shown.set_match(match.id);
  shown.set_game(header.game());
  shown.set_version(header.version());
  shown.set_seats(header.seats());
  ShowIdentities(identities, SeesPrivateLabels(viewer), shown);
  shown.set_swaps(header.swaps());
  shown.set_solo(header.solo());
  shown.set_origin(header.origin());
  *shown.mutable_created_at() = ToTimestamp(header.created_at_ms());
  if (header.has_started_at_ms()) *shown.mutable_started_at() = ToTimestamp(header.started_at_ms());
  shown.set_seed_source(header.seed_source());
  shown.set_seed_commitment(std::string(AsBytes(SeedCommitment(header.salt(), header.seed()))));
  if (SeesSeed(viewer, match)) {
    shown.set_raw_seed(header.seed());
    shown.set_salt(header.salt());
  }
  shown.set_events(match.events);
  shown.set_turns(match.turns);
  shown.set_finished(match.finished());
  if (match.finished()) *shown.mutable_outcome() = match.summary.outcome();
  shown.set_swapped(match.summary.swapped());
  shown.set_voided(match.summary.voided());
  if (header.has_parent()) *shown.mutable_parent() = header.parent();
  shown.set_reveal(header.reveal());
  shown.set_from_pgn(header.from_pgn());
  shown.set_revealed(match.revealed());
  return shown;
}

absl::Status PresentTerms(const Terms& terms, ViewOptions options, v1::Match& match) {
  const RulesetInfo& info = terms.ruleset->info();
  if (info.public_setup || options.viewer.is_auditor()) {
    RETURN_IF_ERROR(PresentBytes(*info.setup, terms.setup, options.form, *match.mutable_setup()));
  }
  return PresentBytes(*info.default_profile, terms.profile, options.form, *match.mutable_profile());
}

absl::StatusOr<v1::Event> PresentEvent(const Ruleset& ruleset, const Event& event,
                                       ViewOptions options, OnScriptFault on_fault) {
  v1::Event shown;
  shown.set_sequence(event.sequence);
  shown.set_turn(event.turn);
  shown.set_seat(event.seat);
  shown.set_sender(event.sender == Sender::kSeat      ? v1::SENDER_SEAT
                   : event.sender == Sender::kReferee ? v1::SENDER_REFEREE
                                                      : v1::SENDER_SERVER);
  shown.set_number(event.number);
  if (event.at_ms) *shown.mutable_at() = ToTimestamp(*event.at_ms);
  if (options.viewer.is_auditor()) {
    shown.set_digest(DigestText(event.digest));
    if (options.form == v1::PAYLOAD_FORM_PROTO) shown.set_stored_body(event.body);
  }
  if (absl::Status status = PresentBody(ruleset, event, options, shown); !status.ok()) {
    if (ReasonOf(status) != v1::REASON_SCRIPT_FAULT) {
      return Damaged("event {} does not decode: {}", event.sequence, MessageOf(status));
    }
    if (on_fault == OnScriptFault::kFail) return status;
  }
  return shown;
}

std::string DescribeEvent(const Fold& before, const Event& event, Viewer viewer) {
  std::optional<std::string> hidden = DescribeIfHidden(before.ruleset(), event, viewer);
  return hidden ? *std::move(hidden) : DescribeInFull(before, event);
}

std::optional<std::string> DescribeIfHidden(const Ruleset& ruleset, const Event& event,
                                            Viewer viewer) {
  if (event.kind == EventKind::kTimer || event.kind == EventKind::kTimerDropped) {
    if (SeenTimerName(event, viewer).empty()) return DescribeTimer(event, viewer);
  }
  if (event.kind != EventKind::kAction || ruleset.info().public_actions ||
      viewer.Knows(event.seat)) {
    return std::nullopt;
  }
  // The game's own description may tell more than the part that this viewer sees.
  const absl::StatusOr<MessagePtr> part = ruleset.ViewAction(event.seat, event.body, viewer);
  if (part.ok() && *part != nullptr) return ruleset.DescribeSeen(event.seat, **part);
  return fmt::format("seat {} acts in secret", event.seat);
}

std::string DescribeInFull(const Fold& before, const Event& event) {
  const uint32_t open = before.swaps().proposals();
  switch (event.kind) {
    case EventKind::kAction:
      if (event.seat >= before.terms().seats) return "";  // The fold will refuse it.
      return before.game().Describe(event.seat, event.body);
    case EventKind::kPropose:
      return event.sender == Sender::kSeat
                 ? fmt::format("seat {} proposes a new profile (proposal {})", event.seat, open + 1)
                 : fmt::format("the referee sets a new profile (proposal {})", open + 1);
    case EventKind::kApprove:
      return fmt::format("seat {} approves proposal {}", event.seat, open);
    case EventKind::kReject:
      return fmt::format("seat {} rejects proposal {}", event.seat, open);
    case EventKind::kLapse:
      return fmt::format("proposal {} lapses unanswered", open);
    case EventKind::kEnd:
      return DescribeEnding(before, event);
    case EventKind::kTimer:
    case EventKind::kTimerDropped:
      return DescribeTimer(event, Viewer::Auditor());
    case EventKind::kLeave:
      return DescribeLeave(event);
  }
  return "";
}

std::string DescribePlaces(absl::Span<const uint32_t> ranks, absl::Span<const double> scores) {
  return (ranks.empty() ? "" : fmt::format(", ranks {}", fmt::join(ranks, " "))) +
         (scores.empty() ? "" : fmt::format(", scores {}", fmt::join(scores, " ")));
}

v1::Effect PresentEffect(const Ruleset& ruleset, const Effect& effect) {
  v1::Effect shown;
  shown.set_kind(effect.kind);
  shown.set_source(effect.source);
  shown.set_target(effect.target);
  shown.set_value(effect.value);
  shown.set_reported(effect.reported);
  for (const Detail& detail : effect.details) *shown.add_details() = detail.ToProto();
  if (effect.seat) shown.set_seat(*effect.seat);
  if (effect.fractional_value) shown.set_fractional_value(*effect.fractional_value);
  if (effect.retracts != 0) shown.set_retracts(effect.retracts);
  if (!effect.text.empty()) {
    shown.set_description(effect.text);
  } else if (effect.kind == effect_kind::kSwapApplied) {
    shown.set_description("The new profile takes effect.");
  } else if (effect.kind == effect_kind::kSwapDropped) {
    shown.set_description(fmt::format("The new profile is dropped: {}.", effect.Text("reason")));
  } else {
    shown.set_description(ruleset.Describe(effect));
  }
  return shown;
}

void PresentEffects(const Ruleset& ruleset, std::span<const Effect> effects, Viewer viewer,
                    google::protobuf::RepeatedPtrField<v1::Effect>& shown) {
  for (const Effect& effect : effects) {
    if (effect.audience.Includes(viewer)) shown.Add(PresentEffect(ruleset, effect));
  }
}

absl::StatusOr<std::string> DrawState(const Fold& fold, Viewer viewer) {
  ASSIGN_OR_RETURN(const MessagePtr view, fold.game().View(viewer));
  return fold.ruleset().Draw(*view);
}

absl::StatusOr<v1::GetStateResponse> PresentState(const Fold& fold, ViewOptions options) {
  const Tally& tally = fold.tally();
  v1::GetStateResponse state;
  state.set_turn(tally.turn());
  state.set_events(tally.events());
  ASSIGN_OR_RETURN(const MessagePtr view, fold.game().View(options.viewer));
  *state.mutable_state() = ToPayload(*view, options.form);
  if (options.viewer.is_auditor()) state.set_digest(DigestText(fold.digest()));
  *state.mutable_profile() = ToPayload(fold.profile(), options.form);
  if (fold.finished()) *state.mutable_outcome() = fold.outcome()->ToProto();

  if (const auto& open = fold.swaps().open(); open && !open->LapsedBy(tally.last_at_ms())) {
    v1::OpenProposal& proposal = *state.mutable_open_proposal();
    proposal.set_proposal(open->number);
    proposal.set_seat(open->proposer);
    if (open->deadline_ms()) *proposal.mutable_deadline() = ToTimestamp(*open->deadline_ms());
    AddSeats(open->awaited, *proposal.mutable_awaited_seats());
  }
  state.set_swap_pending(fold.swaps().pending());
  AddSeats(fold.agreed(), *state.mutable_agreed_seats());
  AddSeats(fold.eliminated(), *state.mutable_eliminated_seats());
  const MatchClock& clock = fold.clock();
  for (const Timer& timer : clock.timers()) {
    if (!timer.audience.Includes(options.viewer)) continue;
    v1::PendingTimer& pending = *state.add_timers();
    pending.set_name(timer.name);
    pending.set_remaining_ms(std::max<int64_t>(timer.due_ms - clock.now_ms(), 0));
    if (const Time due = clock.DueAt(timer)) *pending.mutable_due() = ToTimestamp(*due);
  }
  for (Seat seat = 0; seat < fold.terms().seats; ++seat) {
    state.add_next_numbers(tally.SentBy(Sender::kSeat, seat) + 1);
  }
  state.set_next_referee_number(tally.SentBy(Sender::kReferee, 0) + 1);
  return state;
}

absl::Status PresentLegalActions(const Fold& fold, ViewOptions options, uint32_t skip,
                                 v1::GetStateResponse& state) {
  // All the room there is, and not a page's: hardly any client should ever have to ask twice.
  constexpr size_t kReplyBytes = 4 * limits::kMiB - limits::kKiB;
  constexpr size_t kFramingBytes = 4;
  size_t bytes = state.ByteSizeLong();
  for (Seat seat = 0; seat < fold.terms().seats; ++seat) {
    if (!options.viewer.Knows(seat)) continue;
    ASSIGN_OR_RETURN(const std::vector<MessagePtr> actions, fold.LegalActions(seat));
    const size_t skipped = std::min<size_t>(skip, actions.size());
    skip -= skipped;
    for (const MessagePtr& action : std::span(actions).subspan(skipped)) {
      RETURN_IF_ERROR(CheckCancelled());
      ASSIGN_OR_RETURN(const std::string packed, fold.game().Resolve(seat, *action));
      v1::LegalAction legal;
      legal.set_seat(seat);
      *legal.mutable_action() = ToPayload(*action, options.form);
      legal.set_description(fold.game().Describe(seat, packed));
      bytes += legal.ByteSizeLong() + kFramingBytes;
      if (bytes > kReplyBytes && !state.legal_actions().empty()) {
        state.set_legal_actions_cut(true);
        return absl::OkStatus();
      }
      *state.add_legal_actions() = std::move(legal);
    }
  }
  return absl::OkStatus();
}

google::protobuf::Timestamp ToTimestamp(int64_t ms) {
  return google::protobuf::util::TimeUtil::MillisecondsToTimestamp(ms);
}

}  // namespace scoresheet
