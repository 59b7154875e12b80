#include "engine/script/bot.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/core/document.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"

namespace scoresheet::script {
namespace {

class ScriptBot final : public Bot {
 public:
  ScriptBot(const ScriptRuleset& rules, Seat seat, const Message& profile)
      : rules_(rules), seat_(seat), profile_(DocumentText(profile)) {}

  void Observe(uint32_t seats, uint32_t turn, int64_t now_ms) override {
    seats_ = seats;
    turn_ = {.number = turn, .now_ms = now_ms};
  }

  size_t Choose(const Message& view, std::span<const MessagePtr> legal, Random& random) override {
    std::vector<std::string_view> actions;
    for (const MessagePtr& action : legal) actions.push_back(DocumentText(*action));
    const std::string list = fmt::format("[{}]", fmt::join(actions, ","));

    size_t choice = 0;
    const auto read = [&](const Value& result) -> absl::Status {
      const Output output{"its choice", limits::kActionBytes, rules_.script().action_form};
      ASSIGN_OR_RETURN(const std::string chosen, result.ToJson(output));
      const auto found = std::ranges::find(actions, chosen);
      if (found == actions.end()) return Invalid("it must return one of `legal`");
      choice = found - actions.begin();
      return absl::OkStatus();
    };
    Call call{.script = rules_.script(),
              .seats = seats_,
              .profile = profile_,
              .turn = turn_,
              .seat = seat_,
              .dice = &random};
    status_ = rules_.Run(Hook::kBot, {JsonText{DocumentText(view)}, JsonText{list}}, call, read);
    return choice;
  }

  absl::Status status() const override { return status_; }

 private:
  const ScriptRuleset& rules_;
  Seat seat_;
  std::string profile_;
  uint32_t seats_ = 0;
  TurnInfo turn_;
  absl::Status status_;
};

}  // namespace

std::unique_ptr<Bot> NewScriptBot(const ScriptRuleset& rules, Seat seat, const Message& profile) {
  return std::make_unique<ScriptBot>(rules, seat, profile);
}

}  // namespace scoresheet::script
