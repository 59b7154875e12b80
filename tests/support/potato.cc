#include "tests/support/potato.h"

#include <nlohmann/json.hpp>

#include "engine/core/document.h"
#include "engine/core/status.h"

namespace scoresheet::test {
namespace {

MessagePtr DocumentOf(nlohmann::json object) {
  auto document = std::make_unique<v1::Document>();
  WriteDocument(std::move(object), *document);
  return document;
}

class PotatoGame : public Game {
 public:
  PotatoGame(const Message& profile, uint32_t seats, bool fixed, Context& context)
      : fixed_(fixed), ranks_(seats), passes_(seats) {
    SetProfile(profile);
    context.SetTimer("turn", turn_ms_, Audience::Everyone());
  }

  absl::Status Apply(Seat seat, std::string_view bytes, Context& context) override {
    ASSIGN_OR_RETURN(const MessagePtr message, ParseMessage(v1::Document(), bytes));
    ASSIGN_OR_RETURN(const nlohmann::json action, ReadDocument(*message));
    if (action.contains("timer")) {
      tick_ms_ = action["ms"].get<int64_t>();
      context.SetTimer(action["timer"].get<std::string>(), tick_ms_);
    } else if (action.contains("retract")) {
      context.Retract(action["retract"].get<int64_t>());
    } else if (seat != holder_) {
      return Illegal("you do not hold it");
    } else {
      ++passes_[seat];
      Pass(context);
    }
    now_ms_ = context.now_ms();
    return absl::OkStatus();
  }

  absl::Status OnTimer(std::string_view name, Context& context) override {
    if (name == "broken") return Illegal("it is broken");
    if (name == "misuse") context.Eliminate(99);
    if (name == "tick") context.SetTimer(name, tick_ms_);
    if (name == "turn") Drop(holder_, context);
    now_ms_ = context.now_ms();
    return absl::OkStatus();
  }

  absl::Status OnLeave(Seat seat, v1::EndReason /*reason*/, Context& context) override {
    if (fixed_) return Illegal("nobody leaves");
    Drop(seat, context);
    return absl::OkStatus();
  }

  absl::Status Swap(const Message& profile, Context& /*context*/) override {
    SetProfile(profile);
    return absl::OkStatus();
  }

  std::optional<GameResult> Result() const override {
    if (Left() > 0) return std::nullopt;
    GameResult result{.ranks = ranks_};
    for (const uint32_t passes : passes_) result.scores.push_back(1.5 * passes);
    return result;
  }

  void Save(ByteWriter& out) const override { out(holder_, ranks_, passes_, tick_ms_, now_ms_); }
  void Load(ByteReader& in, const Message& profile) override {
    in(holder_, ranks_, passes_, tick_ms_, now_ms_);
    SetProfile(profile);
  }

  absl::StatusOr<MessagePtr> View(Viewer /*viewer*/) const override {
    return DocumentOf({{"holder", holder_}, {"now", now_ms_}});
  }

  absl::StatusOr<std::vector<MessagePtr>> LegalActions(Seat seat) const override {
    std::vector<MessagePtr> actions;
    if (seat == holder_) actions.push_back(DocumentOf(nlohmann::json::object()));
    return actions;
  }

  std::string Describe(Seat /*seat*/, std::string_view /*action*/) const override { return "acts"; }

 private:
  void SetProfile(const Message& profile) {
    turn_ms_ = ReadDocument(profile)->at("turn_ms").get<int64_t>();
  }

  uint32_t Left() const { return static_cast<uint32_t>(std::ranges::count(ranks_, 0)); }

  void Pass(Context& context) {
    do holder_ = (holder_ + 1) % ranks_.size();
    while (ranks_[holder_] != 0);
    context.SetTimer("turn", turn_ms_, Audience::Everyone());
  }

  void Drop(Seat seat, Context& context) {
    ranks_[seat] = Left();
    context.Eliminate(seat);
    if (seat == holder_) Pass(context);
    if (Left() == 1) ranks_[holder_] = 1;
  }

  bool fixed_;
  int64_t turn_ms_ = 0;
  Seat holder_ = 0;
  std::vector<uint32_t> ranks_;  // 0 while a seat is in.
  std::vector<uint32_t> passes_;
  int64_t tick_ms_ = 0;
  int64_t now_ms_ = 0;
};

}  // namespace

Potato::Potato(bool handles_leavers, uint32_t api_version)
    : info_{.name = "potato",
            .version = "1",
            .min_seats = 2,
            .max_seats = 4,
            .public_setup = true,
            .public_actions = true,
            .action = &v1::Document::default_instance(),
            .setup = &v1::Document::default_instance(),
            .state = &v1::Document::default_instance(),
            .default_profile = &defaults_,
            .api_version = api_version,
            .handles_leavers = handles_leavers} {
  defaults_.set_json(R"({"turn_ms":30000})");
}

std::vector<v1::Problem> Potato::Validate(const Message& /*profile*/,
                                          const Message& /*setup*/) const {
  return {};
}

absl::StatusOr<std::unique_ptr<Game>> Potato::Start(const Message& setup, const Message& profile,
                                                    uint32_t seats, Context& context) const {
  return std::make_unique<PotatoGame>(profile, seats, ReadDocument(setup)->contains("fixed"),
                                      context);
}

}  // namespace scoresheet::test
