#include "engine/script/game.h"

#include <nlohmann/json.hpp>

#include "engine/core/document.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"

namespace scoresheet::script {
namespace {

// The rest of the limit is for what the fold adds to a snapshot.
constexpr Output kState{"state", limits::kStateBytes - 64 * limits::kKiB, Form::kState};

absl::Status CheckDocument(const ScriptRuleset& rules, const Message& document,
                           const std::string& name, Form form) {
  ASSIGN_OR_RETURN(const nlohmann::json json, ReadDocument(document));
  return CheckInput(json, name, form, rules.script().api_version);
}

absl::Status ReadActions(const Value& list, const Declarations& script,
                         std::vector<MessagePtr>& actions) {
  if (list.type() == Value::Type::kNull) return absl::OkStatus();
  size_t bytes = 0;
  const auto add = [&](std::string_view /*name*/, const Value& action) -> absl::Status {
    const std::string name = fmt::format("actions[{}]", script.first_index + actions.size());
    ASSIGN_OR_RETURN(std::string json,
                     action.ToJson({name, limits::kActionBytes, script.action_form}));
    bytes += json.size();
    if (bytes > limits::kStateBytes) {
      return Invalid("the actions may have at most {} bytes as JSON", limits::kStateBytes);
    }
    actions.push_back(MakeDocument(std::move(json)));
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const bool listed, list.ForEach(Value::Shape::kList, add));
  return listed ? absl::OkStatus() : Invalid("it must return a list of actions");
}

std::string_view LeaveWord(v1::EndReason reason) {
  if (reason == v1::END_REASON_RESIGNED) return "resigned";
  return reason == v1::END_REASON_TIMEOUT ? "timeout" : "abandoned";
}

class ScriptGame : public Game {
 public:
  ScriptGame(const ScriptRuleset& rules, const Message& profile, uint32_t seats)
      : rules_(rules), script_(rules.script()), seats_(seats), profile_(DocumentText(profile)) {}

  absl::Status Init(std::string_view setup, Context& context) {
    absl::Status status = Change(Hook::kInit, {JsonText{setup}}, context);
    if (status.ok() || ReasonOf(status) != v1::REASON_ILLEGAL_EVENT) return status;
    return Invalid("setup: {}", MessageOf(status));
  }

  // An action is stored as its JSON.
  absl::StatusOr<std::string> Resolve(Seat /*seat*/, const Message& action) const override {
    if (script_.action_form != Form::kPlain) {
      RETURN_IF_ERROR(CheckDocument(rules_, action, "action", script_.action_form));
    }
    return std::string(DocumentText(action));
  }

  absl::Status Apply(Seat seat, std::string_view action, Context& context) override {
    return Change(Hook::kApply, {State(), seat, JsonText{action, script_.action_form}}, context);
  }

  absl::Status OnTimer(std::string_view name, Context& context) override {
    if (!script_.Defines(Hook::kOnTimer)) return Game::OnTimer(name, context);
    return Change(Hook::kOnTimer, {State(), name}, context);
  }

  absl::Status OnLeave(Seat seat, v1::EndReason reason, Context& context) override {
    if (!script_.Defines(Hook::kOnLeave)) return Game::OnLeave(seat, reason, context);
    return Change(Hook::kOnLeave, {State(), seat, LeaveWord(reason)}, context);
  }

  // No code of the script's runs here. A refusal is recorded, so it must not depend on a budget.
  absl::Status Swap(const Message& profile, Context& /*context*/) override {
    profile_ = DocumentText(profile);
    return absl::OkStatus();
  }

  std::optional<GameResult> Result() const override { return result_; }

  // The result needs no saving: the fold takes it at once, and keeps it.
  void Save(ByteWriter& out) const override {
    out(state_);
    if (has_turns()) out(last_turn_);
  }

  void Load(ByteReader& in, const Message& profile) override {
    in(state_);
    if (has_turns()) in(last_turn_);
    if (!state_.starts_with('{') || !nlohmann::json::accept(state_)) in.Fail();
    profile_ = DocumentText(profile);
  }

  // The last turn's time and sender reach only views, never a later state. Without them, the same
  // moves give the same digests whenever they are played.
  void Fingerprint(ByteWriter& out) const override { out(state_); }

  absl::StatusOr<MessagePtr> View(Viewer viewer) const override {
    if (viewer.is_auditor()) return MakeDocument(rules_.runtime().ShowState(state_));
    std::string view = "{}";
    RETURN_IF_ERROR(Ask(Hook::kView, viewer, [&](const Value& result) -> absl::Status {
      if (result.type() == Value::Type::kNull) return absl::OkStatus();
      ASSIGN_OR_RETURN(view, result.ToJson({"view", limits::kStateBytes}));
      return absl::OkStatus();
    }));
    return MakeDocument(std::move(view));
  }

  absl::StatusOr<std::vector<MessagePtr>> LegalActions(Seat seat) const override {
    std::vector<MessagePtr> actions;
    RETURN_IF_ERROR(Ask(Hook::kLegalActions, Viewer::InSeat(seat), [&](const Value& result) {
      return ReadActions(result, script_, actions);
    }));
    return actions;
  }

  std::string Describe(Seat seat, std::string_view action) const override {
    return rules_.DescribeAction(seat, action);
  }

  uint64_t Work() const override { return work_; }

 private:
  bool has_turns() const { return script_.api_version >= 2; }
  JsonText State() const { return {state_, Form::kState}; }

  Call NewCall() const {
    return {.script = script_, .seats = seats_, .profile = profile_, .turn = last_turn_};
  }

  // Calls a hook that gives the next state. A failure changes nothing.
  absl::Status Change(Hook hook, std::initializer_list<Argument> arguments, Context& context) {
    Call call = NewCall();
    call.context = &context;
    call.dice = &context.random();
    if (has_turns()) call.turn = {context.turn(), context.now_ms(), context.sender()};
    std::string next;
    RETURN_IF_ERROR(rules_.Run(hook, arguments, call, [&](const Value& state) -> absl::Status {
      ASSIGN_OR_RETURN(next, state.ToJson(kState));
      return absl::OkStatus();
    }));
    constexpr uint64_t kStepsPerStateByte = 10;  // To parse it, and to write it again.
    if (hook != Hook::kInit) work_ += call.steps + kStepsPerStateByte * next.size();
    state_ = std::move(next);
    last_turn_ = call.turn;
    result_ = std::move(call.result);
    return absl::OkStatus();
  }

  // Calls `hook(state, seat, ctx)` on a copy of the state, if the script defines it.
  absl::Status Ask(Hook hook, Viewer viewer, Runtime::Reader read) const {
    if (!script_.Defines(hook)) return absl::OkStatus();
    Call call = NewCall();
    return rules_.Run(hook, {State(), ViewerArgument(viewer)}, call, read);
  }

  const ScriptRuleset& rules_;
  const Declarations& script_;
  uint32_t seats_;
  std::string profile_;  // JSON, like the state.
  std::string state_;
  TurnInfo last_turn_;
  std::optional<GameResult> result_;
  uint64_t work_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Game>> StartGame(const ScriptRuleset& rules, const Message& setup,
                                                const Message& profile, uint32_t seats,
                                                Context& context) {
  RETURN_IF_ERROR(CheckDocument(rules, setup, "setup", Form::kPlain));
  auto game = std::make_unique<ScriptGame>(rules, profile, seats);
  RETURN_IF_ERROR(game->Init(DocumentText(setup), context));
  return game;
}

std::unique_ptr<Game> NewBlankGame(const ScriptRuleset& rules, const Message& profile,
                                   uint32_t seats) {
  return std::make_unique<ScriptGame>(rules, profile, seats);
}

}  // namespace scoresheet::script
