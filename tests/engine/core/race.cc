#include "tests/engine/core/race.h"

#include "engine/core/limits.h"
#include "engine/core/profile.h"
#include "engine/core/status.h"

namespace scoresheet::test {
namespace {

class RaceGame : public Game {
 public:
  RaceGame(Fault fault, RaceProfile profile, uint32_t seats, Context& context)
      : fault_(fault), profile_(std::move(profile)), seats_(seats) {
    context.Emit([&] {
      if (fault_ == Fault::kEffectsChangeTheStart) ++total_;
      return Effect{.kind = "start"};
    });
  }

  absl::Status Apply(Seat seat, std::string_view bytes, Context& context) override {
    ASSIGN_OR_RETURN(const MessagePtr action, ParseMessage(RaceAction(), bytes));
    const int32_t steps = As<RaceAction>(*action).steps();

    // It rolls and emits before it checks, which the fold must take back on a refusal.
    const uint32_t roll = context.random().Below("dice", 6);
    context.Emit([&] {
      if (fault_ == Fault::kEffectsChangeState) ++total_;
      return Effect{.kind = fault_ == Fault::kEffectHasNoKind ? "" : "roll", .value = roll};
    });
    if (seat != to_move_) return Illegal("it is not your turn");
    if (steps < 1 || steps > 3) return RefuseSteps();

    total_ += steps * profile_.stride() + unsaved_bonus_;
    to_move_ = (seat + 1) % seats_;
    last_roll_ = roll;
    if (fault_ == Fault::kSaveOmitsWhatMattersLater) unsaved_bonus_ = 1;
    return absl::OkStatus();
  }

  absl::Status Swap(const Message& profile, Context& /*context*/) override {
    if (As<RaceProfile>(profile).goal() < total_) return Illegal("the race is past that goal");
    profile_ = As<RaceProfile>(profile);
    return absl::OkStatus();
  }

  std::optional<GameResult> Result() const override {
    if (total_ < profile_.goal() && fault_ != Fault::kOverAtTheStart) return std::nullopt;
    return GameResult{{(to_move_ + seats_ - 1) % seats_}, "goal"};
  }

  void Save(ByteWriter& out) const override {
    out(total_, to_move_, fault_ == Fault::kSaveOmitsWhatIsShown ? 0 : last_roll_);
    if (fault_ == Fault::kStateIsTooLarge) out(std::string(limits::kStateBytes, ' '));
  }

  void Load(ByteReader& in, const Message& profile) override {
    in(total_, to_move_, last_roll_);
    if (fault_ != Fault::kLoadIgnoresTheProfile) profile_ = As<RaceProfile>(profile);
  }

  void Fingerprint(ByteWriter& out) const override {
    if (fault_ == Fault::kFingerprintOmitsState) return out(to_move_, last_roll_);
    Save(out);
  }

  absl::StatusOr<MessagePtr> View(Viewer /*viewer*/) const override {
    auto state = std::make_unique<RaceState>();
    state->set_total(total_);
    state->set_to_move(to_move_);
    state->set_last_roll(last_roll_);
    return state;
  }

  absl::StatusOr<std::vector<MessagePtr>> LegalActions(Seat seat) const override {
    std::vector<MessagePtr> actions;
    if (seat != to_move_ || (fault_ == Fault::kListsNoAction && total_ > 5)) return actions;
    for (int32_t steps = 1; steps <= (fault_ == Fault::kListsAnIllegalAction ? 4 : 3); ++steps) {
      auto action = std::make_unique<RaceAction>();
      action->set_steps(steps);
      actions.push_back(std::move(action));
    }
    return actions;
  }

  std::string Describe(Seat /*seat*/, std::string_view /*action*/) const override { return "Runs"; }

 private:
  absl::Status RefuseSteps() {
    if (fault_ == Fault::kRefusalChangesState) ++total_;
    if (fault_ == Fault::kRefusalChangesUnsavedState) unsaved_bonus_ = 1;
    return fault_ == Fault::kRefusalGivesNoReason ? Illegal("") : Illegal("take 1 to 3 steps");
  }

  Fault fault_;
  RaceProfile profile_;
  uint32_t seats_;
  int32_t total_ = 0;
  Seat to_move_ = 0;
  uint32_t last_roll_ = 0;
  int32_t unsaved_bonus_ = 0;  // Stays 0 without a fault.
};

}  // namespace

Race::Race(Fault fault)
    : fault_(fault),
      info_{.name = "race",
            .version = "1",
            .max_seats = 4,
            .action = &RaceAction::default_instance(),
            .setup = &RaceSetup::default_instance(),
            .state = &RaceState::default_instance(),
            .default_profile = &defaults_} {
  defaults_.set_goal(20);
  defaults_.set_stride(1);
  if (fault == Fault::kInfoLacksTheSetup) info_.setup = nullptr;
}

std::vector<v1::Problem> Race::Validate(const Message& profile, const Message& /*setup*/) const {
  ProblemList problems(profile);
  problems.CheckRange("goal", 1, 1000);
  problems.CheckRange("stride", 1, 10);
  return problems.Take();
}

absl::StatusOr<std::unique_ptr<Game>> Race::Start(const Message& /*setup*/, const Message& profile,
                                                  uint32_t seats, Context& context) const {
  return std::make_unique<RaceGame>(fault_, As<RaceProfile>(profile), seats, context);
}

absl::StatusOr<MessagePtr> Race::Unpack(std::string_view action) const {
  return Ruleset::Unpack(fault_ == Fault::kUnpackGivesAnotherAction ? "\x08\x01" : action);
}

}  // namespace scoresheet::test
