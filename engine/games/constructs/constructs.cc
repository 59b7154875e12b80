#include "engine/games/constructs/constructs.h"

#include "engine/core/status.h"
#include "engine/games/constructs/bot.h"
#include "engine/games/constructs/match.h"
#include "engine/games/constructs/text.h"

namespace scoresheet::constructs {
namespace {

class ConstructsRules final : public Ruleset {
 public:
  const RulesetInfo& info() const override { return info_; }

  std::vector<scoresheet::v1::Problem> Validate(const Message& profile,
                                                const Message& /*setup*/) const override {
    return FindProblems(As<Profile>(profile));
  }

  absl::StatusOr<std::unique_ptr<Game>> Start(const Message& setup, const Message& profile,
                                              uint32_t /*seats*/, Context& context) const override {
    auto match = std::make_unique<Match>(As<Profile>(profile));
    RETURN_IF_ERROR(match->Begin(As<v1::Setup>(setup), context));
    return match;
  }

  // Items rise by tiers, each an entry of its own, and have no stacks.
  std::vector<scoresheet::v1::CatalogueEntry> Catalogue(const Message& profile,
                                                        uint32_t /*stacks*/) const override {
    return ListCatalogue(As<Profile>(profile));
  }

  std::string Describe(const Effect& effect) const override { return DescribeEffect(effect); }

  std::string Draw(const Message& view) const override { return DrawState(As<v1::State>(view)); }

  std::unique_ptr<Bot> NewBot(Seat seat, const Message& profile, Random& random) const override {
    const Blend favourite = kBlends[random.Below("class", kBlends.size())];
    return NewClassBot(seat, favourite, As<Profile>(profile), random);
  }

 private:
  RulesetInfo info_{
      .name = "constructs",
      .version = "1",
      .summary = "Two teams of three craft skills in a workshop, then duel in hidden turns.",
      .min_seats = kTeams,
      .max_seats = kTeams,
      .death_kind = "fall",
      .action = &v1::Action::default_instance(),
      .setup = &v1::Setup::default_instance(),
      .state = &v1::State::default_instance(),
      .default_profile = &DefaultProfile(),
  };
};

}  // namespace

const Ruleset& Rules() {
  static const ConstructsRules kRules;
  return kRules;
}

void Register(Registry& registry) { registry.Add(std::make_shared<ConstructsRules>()); }

}  // namespace scoresheet::constructs
