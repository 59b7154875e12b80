#include "engine/games/relics/relics.h"

#include <memory>

#include "engine/core/profile.h"
#include "engine/core/status.h"
#include "engine/games/relics/bot.h"
#include "engine/games/relics/drawing.h"
#include "engine/games/relics/effects.h"
#include "engine/games/relics/run.h"

namespace scoresheet::relics {
namespace {

v1::Profile DefaultProfile() {
  v1::Profile profile;
  profile.set_crit_multiplier(2);
  profile.set_max_battle_turns(1'000);
  profile.set_relics_offered(3);
  for (const Relic* relic : AllRelics()) relic->SetDefaults(profile);
  return profile;
}

class RelicsRules final : public Ruleset {
 public:
  const RulesetInfo& info() const override { return info_; }

  std::vector<scoresheet::v1::Problem> Validate(const Message& profile,
                                                const Message& /*setup*/) const override {
    ProblemList problems(profile);
    for (const Relic* relic : AllRelics()) relic->Validate(problems);
    problems.CheckRange("crit_multiplier", 1, 10);
    problems.CheckRange("max_battle_turns", 1, kMaxBattleTurns);
    problems.CheckRange("relics_offered", 0, kRelicCount);
    return problems.Take();
  }

  absl::StatusOr<std::unique_ptr<Game>> Start(const Message& setup, const Message& profile,
                                              uint32_t /*seats*/, Context& context) const override {
    ASSIGN_OR_RETURN(Campaign campaign, ReadSetup(As<v1::Setup>(setup), context.random()));
    return std::make_unique<Run>(std::move(campaign), As<v1::Profile>(profile), context);
  }

  absl::StatusOr<MessagePtr> Unpack(std::string_view action) const override {
    ASSIGN_OR_RETURN(const Move move, Move::Unpack(action));
    return move.ToAction();
  }

  std::vector<scoresheet::v1::CatalogueEntry> Catalogue(const Message& profile,
                                                        uint32_t stacks) const override {
    std::vector<scoresheet::v1::CatalogueEntry> entries;
    for (const Relic* relic : AllRelics()) {
      scoresheet::v1::CatalogueEntry& entry = entries.emplace_back();
      entry.set_id(std::string(relic->info().id));
      entry.set_name(std::string(relic->info().name));
      entry.set_kind("relic");
      entry.set_description(relic->Describe(As<v1::Profile>(profile), stacks));
      *entry.add_details() = Detail("stars", relic->info().stars).ToProto();
    }
    return entries;
  }

  std::string Describe(const Effect& effect) const override { return DescribeEffect(effect); }

  std::string Draw(const Message& view) const override { return DrawRun(As<v1::State>(view)); }

  std::unique_ptr<Bot> NewBot(Seat /*seat*/, const Message& /*profile*/,
                              Random& /*random*/) const override {
    return std::make_unique<Tactician>();
  }

 private:
  const v1::Profile default_profile_ = DefaultProfile();
  const RulesetInfo info_{
      .name = "relics",
      .version = "1",
      .summary = "A party fights a series of battles and gains stacking relics.",
      .public_actions = true,
      .death_kind = "fell",
      .action = &v1::Action::default_instance(),
      .setup = &v1::Setup::default_instance(),
      .state = &v1::State::default_instance(),
      .default_profile = &default_profile_};
};

}  // namespace

const Ruleset& Rules() {
  static const RelicsRules kRules;
  return kRules;
}

void Register(Registry& registry) { registry.Add(std::make_shared<RelicsRules>()); }

}  // namespace scoresheet::relics
