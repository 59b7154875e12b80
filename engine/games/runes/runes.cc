#include "engine/games/runes/runes.h"

#include "engine/games/runes/bot.h"
#include "engine/games/runes/describe.h"
#include "engine/games/runes/run.h"
#include "engine/games/runes/tuning.h"

namespace scoresheet::runes {
namespace {

class RunesRules : public Ruleset {
 public:
  const RulesetInfo& info() const override { return info_; }

  std::vector<scoresheet::v1::Problem> Validate(const Message& profile,
                                                const Message& /*setup*/) const override {
    return FindProblems(As<v1::Profile>(profile));
  }

  absl::StatusOr<std::unique_ptr<Game>> Start(const Message& setup, const Message& profile,
                                              uint32_t /*seats*/, Context& context) const override {
    return StartRun(As<v1::Setup>(setup), As<v1::Profile>(profile), context);
  }

  std::vector<scoresheet::v1::CatalogueEntry> Catalogue(const Message& profile,
                                                        uint32_t stacks) const override {
    return DescribeRunes(As<v1::Profile>(profile), stacks);
  }

  std::string Describe(const Effect& effect) const override { return DescribeEffect(effect); }

  std::string Draw(const Message& view) const override { return DrawRun(As<v1::State>(view)); }

  std::unique_ptr<Bot> NewBot(Seat /*seat*/, const Message& profile,
                              Random& random) const override {
    return NewDelver(As<v1::Profile>(profile), random);
  }

 private:
  RulesetInfo info_{
      .name = "runes",
      .version = "1",
      .summary = "A minesweeper dungeon, with a shop of defensive runes between floors.",
      .public_actions = true,
      .action = &v1::Action::default_instance(),
      .setup = &v1::Setup::default_instance(),
      .state = &v1::State::default_instance(),
      .default_profile = &DefaultProfile()};
};

}  // namespace

const Ruleset& Rules() {
  static const RunesRules kRules;
  return kRules;
}

void Register(Registry& registry) { registry.Add(std::make_shared<RunesRules>()); }

}  // namespace scoresheet::runes
