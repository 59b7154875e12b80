#include "engine/core/fold.h"

#include <bit>

#include "engine/core/limits.h"
#include "engine/core/payload.h"
#include "engine/core/profile.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

absl::StatusOr<Sender> ReadSender(v1::Sender sender) {
  switch (sender) {
    case v1::SENDER_UNSPECIFIED:
    case v1::SENDER_SEAT:
      return Sender::kSeat;
    case v1::SENDER_REFEREE:
      return Sender::kReferee;
    case v1::SENDER_SERVER:
      return Sender::kServer;
    default:
      return Invalid("sender: unknown value");
  }
}

}  // namespace

Fold::Fold(Terms terms)
    : terms_(std::move(terms)),
      terms_hash_(Xxh3(Encode(ruleset().info().name, ruleset().info().version, terms_.seats,
                              terms_.seed, terms_.setup, terms_.profile))),
      profile_hash_(Xxh3(terms_.profile)),
      random_(terms_.seed),
      tally_(terms_.seats) {}

absl::StatusOr<Fold> Fold::Start(Terms terms, std::vector<Effect>* effects, Pass pass) {
  return StartWith(&Ruleset::Start, std::move(terms), effects, pass);
}

absl::StatusOr<Fold> Fold::StartWith(decltype(&Ruleset::Start) start, Terms terms,
                                     std::vector<Effect>* effects, Pass pass) {
  Fold fold(std::move(terms));
  const RulesetInfo& info = fold.ruleset().info();
  ASSIGN_OR_RETURN(fold.setup_, ParseMessage(*info.setup, fold.terms_.setup));
  ASSIGN_OR_RETURN(fold.profile_, ParseMessage(*info.default_profile, fold.terms_.profile));
  const size_t effects_before = effects != nullptr ? effects->size() : 0;
  Turn turn{.seats = fold.terms_.seats};
  if (fold.terms_.start_ms) RETURN_IF_ERROR(turn.clock.RunFrom(*fold.terms_.start_ms));
  Turn* const shared = fold.has_clock() ? &turn : nullptr;
  Context context(fold.random_, effects, pass, shared);
  ASSIGN_OR_RETURN(fold.game_, (fold.ruleset().*start)(fold.setup(), fold.profile(),
                                                       fold.terms_.seats, context));
  fold.random_.Commit();
  RETURN_IF_ERROR(fold.Settle(context, shared));
  if (effects != nullptr) CutToLimit(*effects, effects_before);
  return fold;
}

std::string Fold::Snapshot() const {
  ByteWriter out;
  out(tally_, swaps_, swapped_profile_, agreed_, outcome_);
  random_.Save(out);
  game_->Save(out);
  if (has_clock()) out(clock_, eliminated_);
  if (outcome_ && outcome_->placed()) out(outcome_->ranks, outcome_->scores);
  out.Fixed64(Xxh3(out.bytes()));
  return out.Take();
}

absl::StatusOr<Fold> Fold::Restore(Terms terms, std::string_view snapshot) {
  const std::string_view body = snapshot.substr(0, std::max<size_t>(snapshot.size(), 8) - 8);
  if (ByteReader(snapshot.substr(body.size())).Fixed64() != Xxh3(body)) {
    return Damaged("the snapshot does not match its checksum");
  }
  ASSIGN_OR_RETURN(Fold fold,
                   StartWith(&Ruleset::StartForLoad, std::move(terms), nullptr, Pass::kReplay));
  ByteReader in(body);
  in(fold.tally_, fold.swaps_, fold.swapped_profile_, fold.agreed_, fold.outcome_);
  if (fold.swapped_profile_) {
    ASSIGN_OR_RETURN(fold.profile_, ParseMessage(fold.profile(), *fold.swapped_profile_));
    fold.profile_hash_ = Xxh3(*fold.swapped_profile_);
  }
  fold.random_.Load(in);
  fold.game_->Load(in, fold.profile());
  if (fold.has_clock()) in(fold.clock_, fold.eliminated_);
  if (fold.outcome_ && !in.done()) in(fold.outcome_->ranks, fold.outcome_->scores);
  if (!in.done() || !fold.tally_.HasSeats(fold.terms_.seats)) {
    return Damaged("the snapshot does not decode");
  }
  RETURN_IF_ERROR(fold.TakeDigest());
  return fold;
}

absl::StatusOr<Event> Fold::Resolve(const v1::NewEvent& request) const {
  Event event{.seat = request.seat()};
  ASSIGN_OR_RETURN(event.sender, ReadSender(request.sender()));
  RETURN_IF_ERROR(CheckOpen());
  if (event.seat >= terms_.seats) {
    return Invalid("there is no seat {}: this match has {}, from 0", event.seat, terms_.seats);
  }
  const auto answer = [&](EventKind kind, const v1::Answer& to) {
    const uint32_t open = swaps_.open() ? swaps_.open()->number : 0;
    event.kind = kind;
    event.body = Encode(to.proposal() != 0 ? to.proposal() : open);
    return event;
  };

  switch (request.body_case()) {
    case v1::NewEvent::kAction: {
      ASSIGN_OR_RETURN(
          const MessagePtr action,
          ReadPayload(request.action(), *ruleset().info().action, "action", limits::kActionBytes));
      ASSIGN_OR_RETURN(event.body, game_->Resolve(event.seat, *action));
      return event;
    }
    case v1::NewEvent::kPropose: {
      ASSIGN_OR_RETURN(const MessagePtr profile,
                       WholeProfile(ruleset(), request.propose().profile()));
      event.kind = EventKind::kPropose;
      event.body = CanonicalBytes(*profile);
      return event;
    }
    case v1::NewEvent::kApprove:
      return answer(EventKind::kApprove, request.approve());
    case v1::NewEvent::kReject:
      return answer(EventKind::kReject, request.reject());
    case v1::NewEvent::kLapse:
      return answer(EventKind::kLapse, request.lapse());
    case v1::NewEvent::kEnd:
      RETURN_IF_ERROR(ResolveEnding(request, ruleset().info(), terms_.seats, in_play(), event));
      return event;
    case v1::NewEvent::kTimer: {
      event.kind = request.timer().dropped() ? EventKind::kTimerDropped : EventKind::kTimer;
      RETURN_IF_ERROR(CheckSender(event));  // Or the refusal would tell of a secret timer.
      const Timer* timer = clock_.Find(request.timer().name());
      if (timer == nullptr) return Illegal("no timer {} is set", Quote(request.timer().name()));
      event.body = timer->Body();
      return event;
    }
    default:
      return Invalid("an event needs one of action, propose, approve, reject or end");
  }
}

absl::Status Fold::Apply(Event& event, std::vector<Effect>* effects) {
  RETURN_IF_ERROR(Step(event, effects, Pass::kAdmission));
  event.sequence = tally_.events();
  event.turn = tally_.turn();
  event.number = tally_.SentBy(event.sender, event.seat);
  event.digest = digest_;
  return absl::OkStatus();
}

absl::Status Fold::Replay(const Event& recorded, std::vector<Effect>* effects) {
  const uint32_t expected = tally_.events() + 1;
  if (recorded.sequence != expected) {
    return Damaged("event {} stands where event {} should be", recorded.sequence, expected);
  }
  if (const absl::Status status = Step(recorded, effects, Pass::kReplay); !status.ok()) {
    return Damaged("the rules refuse event {}: {}", expected, MessageOf(status));
  }
  if (recorded.digest != digest_) {
    return Damaged("event {} folds to digest {}, but {} was recorded at play time", expected,
                   DigestText(digest_), DigestText(recorded.digest));
  }
  if (recorded.turn != turn() || recorded.number != tally_.SentBy(recorded.sender, recorded.seat)) {
    return Damaged("event {} is numbered out of order", expected);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<MessagePtr>> Fold::LegalActions(Seat seat) const {
  if (finished() || (eliminated_ & SeatBit(seat)) != 0) return std::vector<MessagePtr>();
  return game_->LegalActions(seat);
}

absl::Status Fold::CheckOpen() const {
  if (spent()) return spent_;
  if (!finished()) return absl::OkStatus();
  return Refuse(v1::REASON_MATCH_FINISHED, "the match is over, and takes no more events");
}

absl::Status Fold::CheckSender(const Event& event) const {
  if (event.seat >= terms_.seats) return Invalid("there is no seat {}", event.seat);
  const bool servers_own = event.kind == EventKind::kLapse || IsTimer(event.kind);
  if (servers_own && event.sender != Sender::kServer) {
    return Refuse(v1::REASON_NOT_ALLOWED, "only the server logs a {}",
                  IsTimer(event.kind) ? "timer" : "lapse");
  }
  const bool ends = event.kind == EventKind::kEnd || event.kind == EventKind::kLeave;
  if (event.sender == Sender::kServer && !servers_own && !ends) {
    return Refuse(v1::REASON_NOT_ALLOWED, "the server sends only lapses, timers and endings");
  }
  // The referee acts for a seat, but swaps and ends a match for itself.
  const bool for_seat = event.sender == Sender::kSeat || (IsTurn(event.kind) && !servers_own);
  if (for_seat && (eliminated_ & SeatBit(event.seat)) != 0) {
    return Illegal("seat {} is eliminated", event.seat);
  }
  return absl::OkStatus();
}

absl::Status Fold::Step(const Event& event, std::vector<Effect>* effects, Pass pass) {
  RETURN_IF_ERROR(CheckOpen());
  RETURN_IF_ERROR(CheckSender(event));
  RETURN_IF_ERROR(tally_.CheckRoom(event));
  if (!has_clock()) {
    if (event.kind > EventKind::kEnd) return Invalid("these rules have no timers or leavers");
    return Transact(event, nullptr, effects, pass);
  }
  Turn turn{tally_.turn() + 1, event.sender, terms_.seats, eliminated_, clock_};
  RETURN_IF_ERROR(turn.clock.Advance(event, timing_));
  return Transact(event, &turn, effects, pass);
}

// Runs the rules, and keeps their rolls, effects and `turn` only if they accept the event.
absl::Status Fold::Transact(const Event& event, Turn* turn, std::vector<Effect>* effects,
                            Pass pass) {
  const size_t effects_before = effects != nullptr ? effects->size() : 0;
  Context context(random_, effects, pass, turn);
  absl::Status status = Reduce(event, context);
  if (status.ok()) {
    random_.Commit();
    tally_.Count(event);
    status = spent_ = Settle(context, turn);
  } else {
    random_.Rollback();
  }
  if (effects == nullptr) return status;
  if (!status.ok()) effects->resize(effects_before);
  CutToLimit(*effects, effects_before);
  return status;
}

absl::Status Fold::Reduce(const Event& event, Context& context) {
  switch (event.kind) {
    case EventKind::kAction:
    case EventKind::kTimer:
    case EventKind::kLeave:
      RETURN_IF_ERROR(Play(event, context));
      if (swaps_.pending()) SwapProfile(*swaps_.TakeApproved(), context);
      return absl::OkStatus();
    case EventKind::kTimerDropped:
      return absl::OkStatus();
    case EventKind::kPropose: {
      ASSIGN_OR_RETURN(const MessagePtr proposed, ParseMessage(profile(), event.body));
      // A script validates on a budget, so it is asked only once. No profile can make it crash.
      if (context.pass() == Pass::kAdmission || ruleset().info().sandbox == 0) {
        RETURN_IF_ERROR(CheckProfile(ruleset(), *proposed, setup()));
      }
      return swaps_.Apply(terms_, in_play(), event);
    }
    case EventKind::kApprove:
    case EventKind::kReject:
    case EventKind::kLapse:
      return swaps_.Apply(terms_, in_play(), event);
    case EventKind::kEnd: {
      ASSIGN_OR_RETURN(outcome_, ApplyEnding(event, in_play(), agreed_));
      return absl::OkStatus();
    }
  }
  return Invalid("unknown kind of event");
}

absl::Status Fold::Play(const Event& event, Context& context) {
  if (event.kind == EventKind::kTimer) {
    return game_->OnTimer(Timer::FromBody(event.body)->name, context);  // The clock has read it.
  }
  if (event.kind == EventKind::kLeave) {
    ASSIGN_OR_RETURN(const v1::EndReason reason, ReadLeave(event));
    return game_->OnLeave(event.seat, reason, context);
  }
  RETURN_IF_ERROR(game_->Apply(event.seat, event.body, context));
  if ((agreed_ & SeatBit(event.seat)) == 0) agreed_ = 0;  // To play on is to decline a draw.
  return absl::OkStatus();
}

void Fold::SwapProfile(std::string profile, Context& context) {
  absl::StatusOr<MessagePtr> next = ParseMessage(*profile_, profile);
  const absl::Status status = next.ok() ? game_->Swap(**next, context) : next.status();
  context.Emit([&] {
    Effect effect{.kind = status.ok() ? effect_kind::kSwapApplied : effect_kind::kSwapDropped,
                  .source = "profile",
                  .audience = Audience::Everyone()};
    if (!status.ok()) effect.details.emplace_back("reason", MessageOf(status));
    return effect;
  });
  if (!status.ok()) return;
  profile_ = *std::move(next);
  profile_hash_ = Xxh3(profile);
  swapped_profile_ = std::move(profile);
}

// Takes in what the start or an accepted event has left in the game and the context.
absl::Status Fold::Settle(const Context& context, Turn* turn) {
  const auto fault = [](const absl::Status& cause) {
    return Refuse(v1::REASON_SCRIPT_FAULT, "the rules failed: {}", MessageOf(cause));
  };
  if (!context.status().ok()) return fault(context.status());
  if (std::optional<GameResult> result = finished() ? std::nullopt : game_->Result()) {
    auto outcome = ReadResult(v1::END_REASON_RULES, *std::move(result), terms_.seats);
    if (!outcome.ok()) return fault(outcome.status());
    outcome_ = *std::move(outcome);
  }
  if (turn != nullptr) {
    clock_ = std::move(turn->clock);
    for (const Resumption& resumption : terms_.resumptions) {
      if (resumption.after == tally_.events()) RETURN_IF_ERROR(clock_.RunFrom(resumption.at_ms));
    }
    eliminated_ = turn->eliminated;
    swaps_.Narrow(in_play());
    agreed_ &= in_play();
    if (!finished() && agreed_ == in_play() && std::popcount(agreed_) > 1) {
      outcome_ = Outcome{v1::END_REASON_AGREED};
    }
  }
  if (finished()) {
    if (outcome_->reason == v1::END_REASON_AGREED && eliminated_ != 0 && outcome_->ranks.empty()) {
      // The draw is not theirs to share.
      outcome_->ranks.assign(terms_.seats, 1);
      for (const Seat seat : SeatsIn(eliminated_))
        outcome_->ranks[seat] += std::popcount(in_play());
    }
    swaps_.Close();
    clock_.ClearAll();
    agreed_ = 0;
  }
  return TakeDigest();
}

// The state is measured here, where it is written out anyway.
absl::Status Fold::TakeDigest() {
  thread_local ByteWriter out;  // Reused, because this runs for every event.
  out.Clear();
  out.Fixed64(terms_hash_);
  out.Fixed64(profile_hash_);
  out(turn(), agreed_, finished());
  if (outcome_) out(outcome_->reason, outcome_->winners);
  if (outcome_ && outcome_->placed()) out(outcome_->ranks, outcome_->scores);
  if (has_clock()) out(clock_.timers(), eliminated_);
  swaps_.Fingerprint(out);
  random_.Save(out);
  const size_t before_game = out.bytes().size();
  game_->Fingerprint(out);
  digest_ = Xxh3(out.bytes());
  const size_t bytes = out.bytes().size() - before_game;
  state_bytes_ = static_cast<uint32_t>(bytes);
  return CheckLimit("a state", bytes, limits::kStateBytes, "bytes");
}

v1::NewEvent TimerRequest(const Timer& timer) {
  v1::NewEvent request;
  request.set_sender(v1::SENDER_SERVER);
  request.mutable_timer()->set_name(timer.name);
  return request;
}

}  // namespace scoresheet
