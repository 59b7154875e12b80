// The limits that hold a studio's own C++ rules in check.

#include <nlohmann/json.hpp>

#include "engine/core/document.h"
#include "engine/core/json.h"
#include "engine/core/payload.h"
#include "tests/services/harness/service.h"
#include "tests/support/table.h"

namespace scoresheet::test {
namespace {

constexpr size_t kOneMiB = 1'048'576;

// An action gives the size of the next state, and of each of its effects.
class BalloonGame : public Game {
 public:
  absl::Status Apply(Seat /*seat*/, std::string_view action, Context& context) override {
    ASSIGN_OR_RETURN(const MessagePtr parsed, ParseMessage(v1::Document(), action));
    const auto sizes = nlohmann::json::parse(ToJson(*parsed));
    state_bytes_ = sizes.value("state", size_t{8});
    for (const size_t bytes : sizes.value("effects", std::vector<size_t>())) {
      context.Emit([&] { return Effect{.kind = std::string(bytes - Effect().Bytes(), 'k')}; });
    }
    return absl::OkStatus();
  }

  void Save(ByteWriter& out) const override {
    for (size_t bytes = 0; bytes + 8 <= state_bytes_; bytes += 8) out.Fixed64(state_bytes_);
    for (size_t bytes = 0; bytes < state_bytes_ % 8; ++bytes) out(true);
  }

  void Load(ByteReader& in, const Message& /*profile*/) override { in.Fail(); }
  absl::Status Swap(const Message& /*profile*/, Context& /*context*/) override { return {}; }
  std::optional<GameResult> Result() const override { return std::nullopt; }
  absl::StatusOr<MessagePtr> View(Viewer /*viewer*/) const override {
    return std::make_unique<v1::Document>();
  }
  absl::StatusOr<std::vector<MessagePtr>> LegalActions(Seat /*seat*/) const override {
    return std::vector<MessagePtr>();
  }
  std::string Describe(Seat /*seat*/, std::string_view /*action*/) const override { return "puff"; }

 private:
  size_t state_bytes_ = 8;
};

class Balloon : public Ruleset {
 public:
  const RulesetInfo& info() const override { return info_; }

  std::vector<v1::Problem> Validate(const Message& /*profile*/,
                                    const Message& /*setup*/) const override {
    return {};
  }

  absl::StatusOr<std::unique_ptr<Game>> Start(const Message& /*setup*/, const Message& /*profile*/,
                                              uint32_t /*seats*/,
                                              Context& /*context*/) const override {
    return std::make_unique<BalloonGame>();
  }

 private:
  const v1::Document empty_;
  const RulesetInfo info_{.name = "balloon",
                          .version = "1",
                          .action = &empty_,
                          .setup = &empty_,
                          .state = &empty_,
                          .default_profile = &empty_};
};

TEST(RulesLimits, AStatePastOneMiBIsRefusedAndTheMatchGoesOn) {
  Registry games;
  games.Add(std::make_shared<Balloon>());
  Service service(games);
  ASSERT_OK(service.Create(R"({"match":"m","game":"balloon"})"));
  const auto grow_to = [&](size_t bytes) {
    v1::NewEvent event;
    event.set_number(1);
    *event.mutable_action() = JsonPayload(fmt::format(R"({{"state":{}}})", bytes));
    return service.Append("m", {event});
  };
  EXPECT_REFUSED(grow_to(kOneMiB + 1), LIMIT_EXCEEDED, "a state may have at most 1048576 bytes");
  EXPECT_EQ(Must(grow_to(kOneMiB)).receipt().events(), 1);
  EXPECT_TRUE(service.VerifyAll().passed());
}

TEST(RulesLimits, EffectsPastOneMiBAreCutAndSaySo) {
  const Balloon rules;
  Table table = Must(Table::Start(rules, Table::Options{}));
  ASSERT_OK(table.Act(0, fmt::format(R"({{"effects":[100,{}]}})", kOneMiB - 100)));
  EXPECT_EQ(table.Effects().size(), 2);
  EXPECT_TRUE(table.Effects("effects_cut").empty());

  ASSERT_OK(table.Act(0, fmt::format(R"({{"effects":[100,{},100]}})", kOneMiB - 99)));
  ASSERT_EQ(table.Effects().size(), 2);
  EXPECT_EQ(table.Effects().back().ToString(),
            "effects_cut limits ->  2 reason=one event's effects may have at most 1048576 bytes");
}

}  // namespace
}  // namespace scoresheet::test
