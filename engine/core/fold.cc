#include "engine/core/fold.h"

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
  Fold fold(std::move(terms));
  const RulesetInfo& info = fold.ruleset().info();
  ASSIGN_OR_RETURN(fold.setup_, ParseMessage(*info.setup, fold.terms_.setup));
  ASSIGN_OR_RETURN(fold.profile_, ParseMessage(*info.default_profile, fold.terms_.profile));
  const size_t effects_before = effects != nullptr ? effects->size() : 0;
  Context context(fold.random_, effects, pass);
  ASSIGN_OR_RETURN(fold.game_,
                   fold.ruleset().Start(fold.setup(), fold.profile(), fold.terms_.seats, context));
  fold.random_.Commit();
  fold.NoteResult();
  RETURN_IF_ERROR(fold.TakeDigest());
  if (effects != nullptr) CutToLimit(*effects, effects_before);
  return fold;
}

std::string Fold::Snapshot() const {
  ByteWriter out;
  out(tally_, swaps_, swapped_profile_, agreed_, outcome_);
  random_.Save(out);
  game_->Save(out);
  out.Fixed64(Xxh3(out.bytes()));
  return out.Take();
}

absl::StatusOr<Fold> Fold::Restore(Terms terms, std::string_view snapshot) {
  const std::string_view body = snapshot.substr(0, std::max<size_t>(snapshot.size(), 8) - 8);
  if (ByteReader(snapshot.substr(body.size())).Fixed64() != Xxh3(body)) {
    return Damaged("the snapshot does not match its checksum");
  }
  ASSIGN_OR_RETURN(Fold fold, Start(std::move(terms), nullptr, Pass::kReplay));
  ByteReader in(body);
  in(fold.tally_, fold.swaps_, fold.swapped_profile_, fold.agreed_, fold.outcome_);
  if (fold.swapped_profile_) {
    ASSIGN_OR_RETURN(fold.profile_, ParseMessage(fold.profile(), *fold.swapped_profile_));
    fold.profile_hash_ = Xxh3(*fold.swapped_profile_);
  }
  fold.random_.Load(in);
  fold.game_->Load(in, fold.profile());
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
    case v1::NewEvent::kEnd: {
      event.kind = EventKind::kEnd;
      ASSIGN_OR_RETURN(event.body, ResolveEnding(request, terms_.seats));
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
  if (finished()) return std::vector<MessagePtr>();
  return game_->LegalActions(seat);
}

absl::Status Fold::CheckOpen() const {
  if (spent()) return overgrown_;
  if (!finished()) return absl::OkStatus();
  return Refuse(v1::REASON_MATCH_FINISHED, "the match is over, and takes no more events");
}

absl::Status Fold::CheckSender(const Event& event) const {
  if (event.seat >= terms_.seats) return Invalid("there is no seat {}", event.seat);
  if (event.kind == EventKind::kLapse && event.sender != Sender::kServer) {
    return Refuse(v1::REASON_NOT_ALLOWED, "only the server logs a lapse");
  }
  if (event.sender == Sender::kServer && event.kind != EventKind::kLapse &&
      event.kind != EventKind::kEnd) {
    return Refuse(v1::REASON_NOT_ALLOWED, "the server sends only lapses and endings");
  }
  return absl::OkStatus();
}

absl::Status Fold::Step(const Event& event, std::vector<Effect>* effects, Pass pass) {
  RETURN_IF_ERROR(CheckOpen());
  RETURN_IF_ERROR(CheckSender(event));
  RETURN_IF_ERROR(tally_.CheckRoom(event));

  const size_t effects_before = effects != nullptr ? effects->size() : 0;
  Context context(random_, effects, pass);
  if (absl::Status refusal = Reduce(event, context); !refusal.ok()) {
    random_.Rollback();
    if (effects != nullptr) effects->resize(effects_before);
    return refusal;
  }
  random_.Commit();
  tally_.Count(event);
  if (finished()) {
    swaps_.Close();
    agreed_ = 0;
  }
  if (absl::Status refusal = TakeDigest(); !refusal.ok()) {
    if (effects != nullptr) effects->resize(effects_before);
    return overgrown_ = std::move(refusal);
  }
  if (effects != nullptr) CutToLimit(*effects, effects_before);
  return absl::OkStatus();
}

absl::Status Fold::Reduce(const Event& event, Context& context) {
  switch (event.kind) {
    case EventKind::kAction:
      return Act(event, context);
    case EventKind::kPropose: {
      ASSIGN_OR_RETURN(const MessagePtr proposed, ParseMessage(profile(), event.body));
      // A script validates on a budget, so it is asked only once. No profile can make it crash.
      if (context.pass() == Pass::kAdmission || ruleset().info().sandbox == 0) {
        RETURN_IF_ERROR(CheckProfile(ruleset(), *proposed, setup()));
      }
      return swaps_.Apply(terms_, event);
    }
    case EventKind::kApprove:
    case EventKind::kReject:
    case EventKind::kLapse:
      return swaps_.Apply(terms_, event);
    case EventKind::kEnd: {
      ASSIGN_OR_RETURN(outcome_, ApplyEnding(event, terms_.seats, agreed_));
      return absl::OkStatus();
    }
  }
  return Invalid("unknown kind of event");
}

absl::Status Fold::Act(const Event& event, Context& context) {
  RETURN_IF_ERROR(game_->Apply(event.seat, event.body, context));
  if ((agreed_ & SeatBit(event.seat)) == 0) agreed_ = 0;  // To play on is to decline a draw.
  if (swaps_.pending()) SwapProfile(*swaps_.TakeApproved(), context);
  NoteResult();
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

void Fold::NoteResult() {
  if (std::optional<GameResult> result = game_->Result()) {
    outcome_ = Outcome{v1::END_REASON_RULES, std::move(result->winners), std::move(result->detail)};
  }
}

// The state is measured here, where it is written out anyway.
absl::Status Fold::TakeDigest() {
  thread_local ByteWriter out;  // Reused, because this runs for every event.
  out.Clear();
  out.Fixed64(terms_hash_);
  out.Fixed64(profile_hash_);
  out(turn(), agreed_, finished());
  if (outcome_) out(outcome_->reason, outcome_->winners);
  swaps_.Fingerprint(out);
  random_.Save(out);
  const size_t before_game = out.bytes().size();
  game_->Fingerprint(out);
  digest_ = Xxh3(out.bytes());
  state_bytes_ = out.bytes().size() - before_game;
  return CheckLimit("a state", state_bytes_, limits::kStateBytes, "bytes");
}

}  // namespace scoresheet
