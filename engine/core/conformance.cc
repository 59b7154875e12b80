#include "engine/core/conformance.h"

#include <deque>
#include <map>

#include "engine/core/fold.h"
#include "engine/core/json.h"
#include "engine/core/limits.h"
#include "engine/core/payload.h"
#include "engine/core/playout.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

absl::Status Require(bool holds, std::string_view violation) {
  return holds ? absl::OkStatus() : absl::InternalError(std::string(violation));
}

v1::NewEvent ActionEvent(Seat seat, v1::Payload action) {
  v1::NewEvent event;
  event.set_seat(seat);
  *event.mutable_action() = std::move(action);
  return event;
}

// A seat's leaving in each way, if the rules handle that.
std::vector<v1::NewEvent> Leaves(const Fold& fold) {
  std::vector<v1::NewEvent> leaves;
  if (fold.finished() || !fold.ruleset().info().handles_leavers) return leaves;
  for (const Seat seat : SeatsIn(fold.in_play())) {
    for (const v1::EndReason reason :
         {v1::END_REASON_RESIGNED, v1::END_REASON_TIMEOUT, v1::END_REASON_ABANDONED}) {
      v1::NewEvent& leave = leaves.emplace_back();
      leave.set_seat(seat);
      leave.set_sender(reason == v1::END_REASON_RESIGNED ? v1::SENDER_SEAT : v1::SENDER_REFEREE);
      leave.mutable_end()->set_reason(reason);
    }
  }
  return leaves;
}

absl::StatusOr<Event> Submit(Fold& fold, const v1::NewEvent& request,
                             std::vector<Effect>* effects = nullptr) {
  ASSIGN_OR_RETURN(Event event, fold.Resolve(request));
  RETURN_IF_ERROR(fold.Apply(event, effects));
  return event;
}

std::string Listed(const std::vector<Effect>& effects) {
  std::string text;
  for (const Effect& effect : effects) text += effect.ToString() + "\n";
  return text;
}

std::vector<Viewer> EveryViewer(const Fold& fold) {
  std::vector<Viewer> viewers = {Viewer::Auditor(), Viewer::Spectator()};
  for (Seat seat = 0; seat < fold.terms().seats; ++seat) viewers.push_back(Viewer::InSeat(seat));
  return viewers;
}

// All that anybody can observe of a state.
absl::StatusOr<std::string> Observed(const Fold& fold) {
  ByteWriter out;
  out(fold.Snapshot(), fold.digest());
  for (const Viewer viewer : EveryViewer(fold)) {
    ASSIGN_OR_RETURN(const MessagePtr view, fold.game().View(viewer));
    out(CanonicalBytes(*view));
    if (!viewer.seat()) continue;
    ASSIGN_OR_RETURN(const std::vector<MessagePtr> legal, fold.LegalActions(*viewer.seat()));
    for (const MessagePtr& action : legal) out(CanonicalBytes(*action));
  }
  return out.Take();
}

absl::Status RequireAlike(const Fold& fold, std::initializer_list<const Fold*> others,
                          std::string_view violation) {
  ASSIGN_OR_RETURN(const std::string expected, Observed(fold));
  for (const Fold* other : others) {
    ASSIGN_OR_RETURN(const std::string observed, Observed(*other));
    RETURN_IF_ERROR(Require(observed == expected, violation));
  }
  return absl::OkStatus();
}

// One match, played on three folds at once: straight with effects; straight without, which also
// gets the events that are refused; and one that is restored from a snapshot before every event.
class Trial {
 public:
  static absl::StatusOr<Trial> Start(const Terms& terms) {
    std::vector<Effect> effects;
    ASSIGN_OR_RETURN(Fold traced, Fold::Start(terms, &effects));
    ASSIGN_OR_RETURN(Fold untraced, Fold::Start(terms));
    RETURN_IF_ERROR(
        Require(traced.digest() == untraced.digest(), "effects change the first digest"));
    return Trial(std::move(traced), std::move(untraced));
  }

  const Fold& fold() const { return traced_; }

  absl::Status CheckState() {
    const std::string snapshot = traced_.Snapshot();
    RETURN_IF_ERROR(CheckLimit("a state", snapshot.size(), limits::kStateBytes, "bytes"));
    ASSIGN_OR_RETURN(const MessagePtr view, traced_.game().View(Viewer::Auditor()));
    RETURN_IF_ERROR(Require(!traced_.ruleset().Draw(*view).empty(), "the drawing is empty"));
    RETURN_IF_ERROR(CheckRefusals(snapshot));
    for (Seat seat = 0; seat < traced_.terms().seats; ++seat) {
      ASSIGN_OR_RETURN(const std::vector<MessagePtr> legal, traced_.LegalActions(seat));
      for (const MessagePtr& action : legal) {
        if (absl::Status status = CheckLegal(snapshot, seat, *action); !status.ok()) {
          return Within(fmt::format("seat {}'s legal action {}", seat, ToJson(*action)), status);
        }
      }
    }
    return absl::OkStatus();
  }

  // The next timer, and the leaves that the rules accept.
  absl::StatusOr<std::vector<v1::NewEvent>> Interruptions() const {
    std::vector<v1::NewEvent> requests = Leaves(traced_);
    const std::vector<Timer>& timers = traced_.clock().timers();
    if (!timers.empty()) requests.push_back(TimerRequest(timers.front()));
    std::vector<v1::NewEvent> accepted;
    for (v1::NewEvent& request : requests) {
      ASSIGN_OR_RETURN(Fold copy, Fold::Restore(traced_.terms(), traced_.Snapshot()));
      const absl::Status status = Submit(copy, request).status();
      if (request.has_end() && ReasonOf(status) == v1::REASON_ILLEGAL_EVENT) continue;
      RETURN_IF_ERROR(Within(request.has_end() ? fmt::format("seat {} leaves", request.seat())
                                               : "timer " + Quote(request.timer().name()),
                             status));
      accepted.push_back(std::move(request));
    }
    return accepted;
  }

  absl::Status Play(const v1::NewEvent& request) {
    ASSIGN_OR_RETURN(Fold restored, Fold::Restore(traced_.terms(), traced_.Snapshot()));
    RETURN_IF_ERROR(RequireAlike(traced_, {&restored}, "a restored state differs"));

    std::vector<Effect> effects;
    std::vector<Effect> restored_effects;
    ASSIGN_OR_RETURN(const Event event, Submit(traced_, request, &effects));
    RETURN_IF_ERROR(Within("with effects off, after refusals", untraced_.Replay(event)));
    RETURN_IF_ERROR(Within("after a restore", restored.Replay(event, &restored_effects)));
    RETURN_IF_ERROR(Require(Listed(effects) == Listed(restored_effects),
                            "a restored state emits other effects"));
    RETURN_IF_ERROR(RequireAlike(traced_, {&restored, &untraced_},
                                 "the states differ although their digests agree"));
    for (const Effect& effect : effects) {
      RETURN_IF_ERROR(Require(effect.kind != effect_kind::kEffectsCut, effect.Text("reason")));
      RETURN_IF_ERROR(Require(!effect.kind.empty() && !traced_.ruleset().Describe(effect).empty(),
                              "an effect has no kind or no description"));
    }

    if (request.has_action()) {
      for (const Viewer viewer : EveryViewer(traced_)) {
        const Ruleset& rules = traced_.ruleset();
        ASSIGN_OR_RETURN(const MessagePtr seen, rules.ViewAction(event.seat, event.body, viewer));
        RETURN_IF_ERROR(
            Require(!seen || !rules.DescribeSeen(event.seat, *seen).empty(), "no description"));
      }
      constexpr size_t kRemembered = 6;
      earlier_.push_back(request.action());
      if (earlier_.size() > kRemembered) earlier_.pop_front();
    }
    return absl::OkStatus();
  }

 private:
  Trial(Fold traced, Fold untraced) : traced_(std::move(traced)), untraced_(std::move(untraced)) {}

  absl::Status CheckLegal(const std::string& snapshot, Seat seat, const Message& action) {
    ASSIGN_OR_RETURN(Event event, traced_.Resolve(ActionEvent(seat, ToPayload(action))));
    RETURN_IF_ERROR(Require(!traced_.game().Describe(seat, event.body).empty(), "no description"));
    ASSIGN_OR_RETURN(const MessagePtr unpacked, traced_.ruleset().Unpack(event.body));
    ASSIGN_OR_RETURN(const Event again, traced_.Resolve(ActionEvent(
                                            seat, ToPayload(*unpacked, v1::PAYLOAD_FORM_JSON))));
    RETURN_IF_ERROR(Require(again.body == event.body, "unpacked, it resolves to other bytes"));
    ASSIGN_OR_RETURN(Fold copy, Fold::Restore(traced_.terms(), snapshot));
    RETURN_IF_ERROR(copy.Apply(event));

    ByteWriter saved;
    copy.game().Save(saved);
    const uint64_t state = Xxh3(saved.bytes());
    return Require(state_by_digest_.try_emplace(copy.digest(), state).first->second == state,
                   "the digest misses a difference between two saved states");
  }

  // Recent actions sent again by every seat, and bytes that are no action, are mostly refused.
  absl::Status CheckRefusals(const std::string& snapshot) {
    std::vector<Event> attempts;
    for (Seat seat = 0; seat < traced_.terms().seats; ++seat) {
      for (const char* bytes : {"", "\x01", "\xff\xff", "\x08\xff\xff\xff\x7f"}) {
        attempts.push_back({.seat = seat, .body = bytes});
      }
      for (const v1::Payload& action : earlier_) {
        if (auto event = traced_.Resolve(ActionEvent(seat, action)); event.ok()) {
          attempts.push_back(*std::move(event));
        }
      }
    }
    for (Event& attempt : attempts) {
      ASSIGN_OR_RETURN(Fold copy, Fold::Restore(traced_.terms(), snapshot));
      copy.game().Describe(attempt.seat, attempt.body);  // A damaged log must not crash a replay.
      const absl::Status status = copy.Apply(attempt);
      if (status.ok()) continue;
      RETURN_IF_ERROR(Require(!status.message().empty(), "a refusal gives no reason"));
      RETURN_IF_ERROR(Require(copy.Snapshot() == snapshot,
                              fmt::format("a refusal changed the state: {}", MessageOf(status))));
      // A change to something that is not saved shows only in what happens later.
      RETURN_IF_ERROR(Require(!untraced_.Apply(attempt).ok(),
                              "a restored state refuses what the running one takes, so the rules "
                              "keep something outside their state"));
    }
    return absl::OkStatus();
  }

  Fold traced_;
  Fold untraced_;
  std::deque<v1::Payload> earlier_;
  std::map<uint64_t, uint64_t> state_by_digest_;  // The hash of what each state saved.
};

// `chance` is null in a match that is not interrupted.
absl::Status PlayTurn(Trial& trial, Playout& playout, Random* chance,
                      const ConformanceOptions& options) {
  constexpr uint32_t kTurnsBetweenSwaps = 11;
  RETURN_IF_ERROR(trial.CheckState());
  ASSIGN_OR_RETURN(const std::vector<v1::NewEvent> interruptions, trial.Interruptions());
  if (chance != nullptr && !interruptions.empty() && chance->Below("interrupt", 4) == 0) {
    const auto size = static_cast<uint32_t>(interruptions.size());
    const bool last = chance->Below("timer", 2) == 0;  // Or many seats would crowd the timer out.
    return trial.Play(interruptions[last ? size - 1 : chance->Below("choice", size)]);
  }
  const uint32_t turn = trial.fold().turn();
  if (!options.swaps.empty() && turn % kTurnsBetweenSwaps == kTurnsBetweenSwaps / 2) {
    v1::NewEvent swap;
    swap.set_sender(v1::SENDER_REFEREE);
    *swap.mutable_propose()->mutable_profile() =
        JsonPayload(options.swaps[turn / kTurnsBetweenSwaps % options.swaps.size()]);
    RETURN_IF_ERROR(trial.Play(swap));
  }
  if (!options.actions.empty()) {
    return trial.Play(ActionEvent(turn % trial.fold().terms().seats,
                                  JsonPayload(options.actions[turn % options.actions.size()])));
  }
  const std::optional<v1::NewEvent> action = playout.Next(trial.fold());
  RETURN_IF_ERROR(playout.status());
  RETURN_IF_ERROR(Require(action.has_value(), "the match goes on, but no seat can act"));
  return trial.Play(*action);
}

}  // namespace

absl::Status CheckInfo(const RulesetInfo& info) {
  const std::pair<std::string_view, const Message*> messages[] = {
      {"action", info.action},
      {"setup", info.setup},
      {"state", info.state},
      {"default_profile", info.default_profile}};
  for (const auto& [field, message] : messages) {
    if (message == nullptr) return Invalid("{}: RulesetInfo::{} is not set", info.name, field);
  }
  return absl::OkStatus();
}

absl::Status CheckConformance(const Ruleset& ruleset, const ConformanceOptions& options) {
  RETURN_IF_ERROR(CheckInfo(ruleset.info()));
  uint32_t turns_played = 0;
  for (uint32_t match = 0; match < options.matches; ++match) {
    v1::MatchSpec spec;
    spec.set_seed(fmt::format("conformance {}", match));
    spec.set_seats(options.seats);
    *spec.mutable_setup() = JsonPayload(options.setup);
    *spec.mutable_profile() = JsonPayload(options.profile);
    ASSIGN_OR_RETURN(const Terms terms, ReadTerms(ruleset, spec, {}));
    ASSIGN_OR_RETURN(Trial trial, Trial::Start(terms));
    Playout playout(trial.fold(), Sha256({"bots for ", spec.seed()}),
                    match % 2 == 0 ? Playout::Style::kRandom : Playout::Style::kSensible);
    Random chance(Sha256({"interruptions of ", spec.seed()}));
    while (!trial.fold().finished() && trial.fold().turn() < options.max_turns) {
      const std::string place =
          fmt::format("seed \"{}\", turn {}", spec.seed(), trial.fold().turn());
      RETURN_IF_ERROR(
          Within(place, PlayTurn(trial, playout, match % 3 == 2 ? &chance : nullptr, options)));
      ++turns_played;
      if (options.on_turn) options.on_turn();
    }
    RETURN_IF_ERROR(
        Within(fmt::format("seed \"{}\", at the end", spec.seed()), trial.CheckState()));
    if (options.on_last_state) options.on_last_state(trial.fold());
  }
  return Require(turns_played > 0, "no action was played, so nothing was checked");
}

}  // namespace scoresheet
