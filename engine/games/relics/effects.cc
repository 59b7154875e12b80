#include "engine/games/relics/effects.h"

#include <fmt/format.h>

#include <vector>

#include "engine/games/relics/relic.h"

namespace scoresheet::relics {
namespace {

std::string DescribeDamage(const Effect& effect) {
  std::vector<std::string> parts;
  const auto mention = [&](std::string_view detail, std::string_view words) {
    if (effect.Number(detail) > 0)
      parts.push_back(fmt::format("{} {}", effect.Number(detail), words));
  };
  if (effect.Number("raw") != effect.value) mention("raw", "raw");
  mention("mitigated", "mitigated");
  mention("absorbed", "absorbed");
  mention("hp_lost", "HP lost");
  mention("overkill", "overkill");
  parts.push_back(fmt::format("{} HP left", effect.Number("hp")));
  return fmt::format("{} {} {} for {}: {}.", RelicName(effect.source),
                     effect.Flag("crit") ? "critically hits" : "hits", effect.target, effect.value,
                     fmt::join(parts, ", "));
}

std::string DescribeRoll(const Effect& effect) {
  const std::string_view purpose = effect.Text("purpose");
  if (purpose == "target") {
    return fmt::format("{} rolls {} of {} for a target: {}.", effect.source, effect.value,
                       effect.Number("sides"), effect.target);
  }
  return fmt::format("{} rolls {} to {}, needing {} or less: {}.", effect.source, effect.value,
                     purpose, effect.Number("chance_percent"),
                     effect.Flag("success") ? "success" : "failure");
}

std::string DescribeBattleEnd(const Effect& effect) {
  const std::string turns = Counted(effect.Number("battle_turns"), "turn");
  if (effect.Text("result") == "out_of_turns") {
    return fmt::format("Battle {} is lost: it is still undecided after {}.", effect.value, turns);
  }
  return fmt::format("Battle {} is {} after {}.", effect.value,
                     effect.Text("result") == "won" ? "won" : "lost", turns);
}

}  // namespace

std::string DescribeEffect(const Effect& effect) {
  const std::string& what = effect.kind;
  if (what == effect_kind::kRelic || what == kind::kRelicBlocked) {
    if (const auto relic = FindRelic(effect.source)) return AllRelics()[*relic]->Narrate(effect);
  }
  if (what == kind::kDamage) return DescribeDamage(effect);
  if (what == kind::kRoll) return DescribeRoll(effect);
  if (what == kind::kDodged) {
    return fmt::format("{} dodges the attack of {}.", effect.target, effect.source);
  }
  if (what == kind::kFell) {
    return fmt::format("{} falls to {}.", effect.target, RelicName(effect.source));
  }
  if (what == kind::kMitigationExpired) {
    return fmt::format("The {}% mitigation on {} ends.", effect.value, effect.target);
  }
  if (what == kind::kShieldExpired) {
    return fmt::format("The shield of {} on {} ends with the battle.", effect.value, effect.target);
  }
  if (what == kind::kBattleStarted) {
    return fmt::format("Battle {} begins, against {}.", effect.value,
                       Counted(effect.Number("foes"), "foe"));
  }
  if (what == kind::kBattleEnded) return DescribeBattleEnd(effect);
  if (what == effect_kind::kOffered)
    return fmt::format("{} is on offer.", RelicName(effect.source));
  if (what == effect_kind::kGained) {
    return fmt::format("The party holds {} of {}.", Counted(effect.value, "stack"),
                       RelicName(effect.source));
  }
  if (what == effect_kind::kSwapApplied) return "The new profile applies from the next action.";
  return effect.ToString();
}

std::string Counted(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string_view RelicName(std::string_view id) {
  const std::optional<RelicIndex> relic = FindRelic(id);
  return relic ? AllRelics()[*relic]->info().name : id;
}

}  // namespace scoresheet::relics
