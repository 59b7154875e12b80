#include "pig.h"

#include <array>

#include "engine/core/profile.h"
#include "engine/core/status.h"
#include "pig.pb.h"

namespace pig {
namespace {

using scoresheet::As;
using scoresheet::Context;
using scoresheet::Message;
using scoresheet::MessagePtr;
using scoresheet::Seat;

class PigGame final : public scoresheet::Game {
 public:
  explicit PigGame(const Profile& profile) : goal_(profile.goal()) {}

  absl::Status Apply(Seat seat, std::string_view bytes, Context& context) override {
    ASSIGN_OR_RETURN(const MessagePtr action, scoresheet::ParseMessage(Action(), bytes));
    if (seat != to_move_) return scoresheet::Illegal("it is not your turn");
    if (As<Action>(*action).hold()) {
      if (pot_ == 0) return scoresheet::Illegal("there is nothing to bank");
      scores_[seat] += pot_;
      return EndTurn();
    }
    const int64_t pips = context.random().Between("dice", 1, 6);
    context.Emit([&] {
      return scoresheet::Effect{.kind = "roll",
                                .source = "die",
                                .target = fmt::format("seat {}", seat),
                                .value = pips,
                                .audience = scoresheet::Audience::Everyone()};
    });
    if (pips == 1) return EndTurn();
    pot_ += pips;
    return absl::OkStatus();
  }

  absl::Status Swap(const Message& profile, Context& /*context*/) override {
    goal_ = As<Profile>(profile).goal();
    return absl::OkStatus();
  }

  std::optional<scoresheet::GameResult> Result() const override {
    scoresheet::GameResult result{.detail = "reached the goal"};
    for (const Seat seat : {0, 1}) {
      if (scores_[seat] >= goal_) result.winners.push_back(seat);
    }
    return result.winners.empty() ? std::nullopt : std::optional(result);
  }

  void Save(scoresheet::ByteWriter& out) const override { out(scores_, pot_, to_move_); }

  void Load(scoresheet::ByteReader& in, const Message& profile) override {
    in(scores_, pot_, to_move_);
    if (to_move_ > 1) in.Fail();
    goal_ = As<Profile>(profile).goal();
  }

  // Nothing in Pig is secret, so every viewer gets the same.
  absl::StatusOr<MessagePtr> View(scoresheet::Viewer /*viewer*/) const override {
    auto state = std::make_unique<State>();
    state->mutable_scores()->Add(scores_.begin(), scores_.end());
    state->set_pot(pot_);
    state->set_to_move(to_move_);
    return state;
  }

  absl::StatusOr<std::vector<MessagePtr>> LegalActions(Seat seat) const override {
    std::vector<MessagePtr> actions;
    for (const bool hold : {false, true}) {
      if (seat != to_move_ || (hold && pot_ == 0)) continue;
      auto action = std::make_unique<Action>();
      action->set_hold(hold);
      actions.push_back(std::move(action));
    }
    return actions;
  }

  std::string Describe(Seat /*seat*/, std::string_view bytes) const override {
    Action action;
    return action.ParseFromString(std::string(bytes)) && action.hold() ? "Holds" : "Rolls";
  }

 private:
  absl::Status EndTurn() {
    pot_ = 0;
    to_move_ = 1 - to_move_;
    return absl::OkStatus();
  }

  uint32_t goal_;
  std::array<uint32_t, 2> scores_{};
  uint32_t pot_ = 0;
  Seat to_move_ = 0;
};

class PigRules final : public scoresheet::Ruleset {
 public:
  PigRules() { defaults_.set_goal(50); }

  const scoresheet::RulesetInfo& info() const override { return info_; }

  std::vector<scoresheet::v1::Problem> Validate(const Message& profile,
                                                const Message& /*setup*/) const override {
    scoresheet::ProblemList problems(profile);
    problems.CheckRange("goal", 1, 1000);
    return problems.Take();
  }

  absl::StatusOr<std::unique_ptr<scoresheet::Game>> Start(const Message& /*setup*/,
                                                          const Message& profile,
                                                          uint32_t /*seats*/,
                                                          Context& /*context*/) const override {
    return std::make_unique<PigGame>(As<Profile>(profile));
  }

 private:
  Profile defaults_;
  const scoresheet::RulesetInfo info_{.name = "pig",
                                      .version = "1",
                                      .summary = "Roll as often as you dare.",
                                      .min_seats = 2,
                                      .max_seats = 2,
                                      .public_setup = true,
                                      .public_actions = true,
                                      .action = &Action::default_instance(),
                                      .setup = &Setup::default_instance(),
                                      .state = &State::default_instance(),
                                      .default_profile = &defaults_};
};

}  // namespace

std::shared_ptr<const scoresheet::Ruleset> Rules() { return std::make_shared<PigRules>(); }

}  // namespace pig
