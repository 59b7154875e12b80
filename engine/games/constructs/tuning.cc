#include "engine/games/constructs/tuning.h"

#include <fmt/core.h>

#include <cstdlib>

#include "engine/core/profile.h"
#include "google/protobuf/text_format.h"

namespace scoresheet::constructs {
namespace {

constexpr char kDefaults[] = R"(
  duels_to_win: 3  turn_limit: 15  skill_slots: 3  spec_slots: 2
  floor_percent: 10  class_percent: 33
  stats { life { low: 450 high: 550 }  speed { low: 80 high: 120 }  power { low: 90 high: 110 } }
  workshop {
    first_stash { skills: 6  colours: 6  specs: 6 }
    shop        { skills: 12 colours: 30 specs: 6 }
    prices      { skills: 2  colours: 1  specs: 2 }
    first_attacks: 3  attack_weight: 2  income: 20
  }
  tiers {
    t2 { power_percent: 140 extra_turns: 0 cooldown_cut: 1 spec_percent: 180 }
    t3 { power_percent: 200 extra_turns: 1 cooldown_cut: 2 spec_percent: 300 }
  }
  skills {
    attack      { speed: 10 cooldown: 0 power: 80 }
    stun        { speed: 8  cooldown: 4 turns: 2 }
    buff        { speed: 12 cooldown: 2 turns: 4 percent: 50 }
    debuff      { speed: 12 cooldown: 2 turns: 4 percent: 40 }
    block       { speed: 20 cooldown: 2 turns: 2 percent: 60 }

    strike      { speed: 13 cooldown: 0 power: 114 spread: 25 }
    strangle    { speed: 11 cooldown: 4 turns: 2 power: 35 }
    empower     { speed: 15 cooldown: 3 turns: 3 percent: 65 }
    restrict    { speed: 14 cooldown: 3 turns: 2 }
    counter     { speed: 24 cooldown: 3 turns: 2 power: 80 }

    heal        { speed: 11 cooldown: 1 power: 150 }
    break       { speed: 10 cooldown: 4 turns: 2 percent: 40 }
    triage      { speed: 12 cooldown: 2 turns: 3 power: 60 }
    purge       { speed: 14 cooldown: 2 }
    reflect     { speed: 20 cooldown: 4 turns: 2 }

    blast       { speed: 7  cooldown: 0 power: 140 }
    ruin        { speed: 6  cooldown: 5 turns: 1 }
    absorb      { speed: 14 cooldown: 3 turns: 3 percent: 35 }
    curse       { speed: 9  cooldown: 3 turns: 3 percent: 60 }
    electrify   { speed: 16 cooldown: 3 turns: 3 power: 45 }

    purify      { speed: 12 cooldown: 2 power: 120 }
    banish      { speed: 11 cooldown: 4 turns: 2 }
    sustain     { speed: 18 cooldown: 4 turns: 2 }
    slow        { speed: 13 cooldown: 2 turns: 4 percent: 70 }
    intercept   { speed: 22 cooldown: 2 turns: 2 }

    decay       { speed: 8  cooldown: 1 turns: 3 power: 55 percent: 50 }
    silence     { speed: 10 cooldown: 4 turns: 3 }
    amplify     { speed: 11 cooldown: 3 turns: 3 percent: 70 }
    siphon      { speed: 9  cooldown: 3 turns: 3 power: 40 }
    life        { speed: 18 cooldown: 3 turns: 3 power: 200 }

    chaos_blast { speed: 10 cooldown: 0 power: 62 spread: 70 }
    hex         { speed: 8  cooldown: 5 turns: 3 }
    haste       { speed: 15 cooldown: 2 turns: 4 percent: 100 }
    invert      { speed: 14 cooldown: 3 turns: 2 }
    recharge    { speed: 16 cooldown: 3 turns: 2 power: 150 }
  }
  specs {
    damage { plain: 5  coloured: 6  pure_step: 5  mixed_step: 5 }
    speed  { plain: 10 coloured: 12 pure_step: 10 mixed_step: 10 }
    life   { plain: 5  coloured: 6  pure_step: 5  mixed_step: 5 }
    thresholds { first: 5 second: 10 third: 20 }
  }
  hybrids {
    enemy_damage { power: 35 crit_chance: 20 crit_percent: 200 }
    enemy_speed  { percent: 30 turns: 2 }
    enemy_life   { percent: 50 turns: 2 }
    ally_damage  { percent: 20 }
    ally_speed   { percent: 40 turns: 2 }
    ally_life    { percent: 15 turns: 2 }
  }
)";

// The same numbers, in each of several messages under one path.
struct RangeRule {
  std::string_view parent;
  std::vector<std::string_view> messages;
  std::vector<std::string_view> fields;
  int64_t low;
  int64_t high;
};

std::vector<RangeRule> RangeRules() {
  std::vector<std::string_view> skills;
  skills.reserve(kSkills);
  for (size_t number = 0; number < kSkills; ++number) skills.push_back(SkillAt(number).id);
  const std::vector<std::string_view> riders = {"enemy_speed", "enemy_life", "ally_speed",
                                                "ally_life"};
  const std::vector<std::string_view> bonuses = {"plain", "coloured", "pure_step", "mixed_step"};
  return {
      {"stats", {"life", "speed", "power"}, {"low", "high"}, 1, kMaxStat},
      {"workshop", {"first_stash", "shop", "prices"}, {"skills", "colours", "specs"}, 0, 100},
      {"tiers", {"t2", "t3"}, {"power_percent", "spec_percent"}, 100, 1000},
      {"tiers", {"t2", "t3"}, {"extra_turns", "cooldown_cut"}, 0, 10},
      {"skills", skills, {"speed"}, 1, 1000},
      {"skills", skills, {"cooldown", "turns"}, 0, 20},
      {"skills", skills, {"power", "percent"}, 0, 1000},
      {"skills", skills, {"spread"}, 0, 100},
      {"specs", {"damage", "speed", "life"}, bonuses, 0, 1000},
      {"specs", {"thresholds"}, {"first", "second", "third"}, 1, 1000},
      {"hybrids", {"enemy_damage"}, {"power", "crit_percent"}, 0, 1000},
      {"hybrids", {"enemy_damage"}, {"crit_chance"}, 0, 100},
      {"hybrids", {"ally_damage"}, {"percent"}, 0, 1000},
      {"hybrids", riders, {"percent"}, 0, 1000},
      {"hybrids", riders, {"turns"}, 0, 20},
  };
}

void CheckOrder(const std::string& low_path, int32_t low, const std::string& high_path,
                int32_t high, ProblemList& problems) {
  if (low <= high) return;
  problems.Add(scoresheet::v1::SEVERITY_ERROR, {low_path, high_path},
               fmt::format("the first, {}, may not exceed the second, {}", low, high));
}

const v1::Tier& TierOf(const Profile& profile, Item item) {
  static const v1::Tier kFirst = [] {
    v1::Tier tier;
    tier.set_power_percent(100);
    tier.set_spec_percent(100);
    return tier;
  }();
  if (item->tier == 1) return kFirst;
  return item->tier == 2 ? profile.tiers().t2() : profile.tiers().t3();
}

const v1::SpecTuning& TuningOf(const v1::Specs& specs, Boost boost) {
  if (boost == Boost::kDamage) return specs.damage();
  return boost == Boost::kSpeed ? specs.speed() : specs.life();
}

}  // namespace

const Profile& DefaultProfile() {
  static const Profile kProfile = [] {
    Profile profile;
    if (!google::protobuf::TextFormat::ParseFromString(kDefaults, &profile)) std::abort();
    return profile;
  }();
  return kProfile;
}

std::vector<scoresheet::v1::Problem> FindProblems(const Profile& profile) {
  ProblemList problems(profile);
  problems.CheckRange("duels_to_win", 1, 10);
  problems.CheckRange("turn_limit", 1, 100);
  problems.CheckRange("skill_slots", 1, 6);
  problems.CheckRange("spec_slots", 0, 6);
  problems.CheckRange("floor_percent", 0, 100);
  problems.CheckRange("class_percent", 1, 100);
  problems.CheckRange("workshop.first_attacks", 0, 100);
  problems.CheckRange("workshop.attack_weight", 0, 100);
  problems.CheckRange("workshop.income", 0, 10'000);
  for (const RangeRule& rule : RangeRules()) {
    for (const std::string_view message : rule.messages) {
      for (const std::string_view field : rule.fields) {
        problems.CheckRange(fmt::format("{}.{}.{}", rule.parent, message, field), rule.low,
                            rule.high);
      }
    }
  }

  const auto check_stat = [&](const std::string& path, const v1::Range& range) {
    CheckOrder(path + ".low", range.low(), path + ".high", range.high(), problems);
  };
  check_stat("stats.life", profile.stats().life());
  check_stat("stats.speed", profile.stats().speed());
  check_stat("stats.power", profile.stats().power());
  const auto [first, second, third] = Thresholds(profile);
  CheckOrder("specs.thresholds.first", first, "specs.thresholds.second", second, problems);
  CheckOrder("specs.thresholds.second", second, "specs.thresholds.third", third, problems);
  return problems.Take();
}

SkillNumbers NumbersOf(const Profile& profile, Item skill) {
  // The fields of Skills are in the order of the skills' rows.
  const auto* field = v1::Skills::descriptor()->field(static_cast<int>(skill->skill_number));
  const auto& first =
      As<v1::SkillTuning>(v1::Skills::GetReflection()->GetMessage(profile.skills(), field));
  const v1::Tier& tier = TierOf(profile, skill);
  return {.speed = first.speed(),
          .cooldown = std::max(0, first.cooldown() - tier.cooldown_cut()),
          .power = PercentOf(first.power(), tier.power_percent()),
          .spread = first.spread(),
          .percent = first.percent(),
          .turns = first.turns() > 0 ? first.turns() + tier.extra_turns() : 0};
}

int32_t BonusPower(const Profile& profile, Item hybrid) {
  return PercentOf(profile.hybrids().enemy_damage().power(),
                   TierOf(profile, hybrid).power_percent());
}

Rider RiderOf(const Profile& profile, Item hybrid) {
  const v1::Hybrids& rules = profile.hybrids();
  const bool speed = hybrid->boost == Boost::kSpeed;
  if (hybrid->skill().hostile()) {
    const v1::Rider& rule = speed ? rules.enemy_speed() : rules.enemy_life();
    return {speed ? StatusKind::kSpeed : StatusKind::kHealing, -rule.percent(), rule.turns()};
  }
  const v1::Rider& rule = speed ? rules.ally_speed() : rules.ally_life();
  return {speed ? StatusKind::kSpeed : StatusKind::kMaxLife, rule.percent(), rule.turns()};
}

std::array<int32_t, 3> Thresholds(const Profile& profile) {
  const v1::Thresholds& thresholds = profile.specs().thresholds();
  return {thresholds.first(), thresholds.second(), thresholds.third()};
}

int ThresholdsReached(const Profile& profile, Item spec, const ByColour& team_colours) {
  if (spec->blend == Blend::kNone) return 0;
  const auto [first, second] = ColoursOf(spec->blend);
  const int32_t count = std::min(team_colours[first], team_colours[second]);
  int reached = 0;
  for (const int32_t threshold : Thresholds(profile)) reached += count >= threshold ? 1 : 0;
  return reached;
}

int32_t SpecBonus(const Profile& profile, Item spec, int thresholds_reached) {
  const v1::SpecTuning& tuning = TuningOf(profile.specs(), spec->boost);
  const auto [first, second] = ColoursOf(spec->blend);
  const int32_t step = first == second ? tuning.pure_step() : tuning.mixed_step();
  const int32_t bonus =
      spec->blend == Blend::kNone ? tuning.plain() : tuning.coloured() + step * thresholds_reached;
  return PercentOf(bonus, TierOf(profile, spec).spec_percent());
}

int32_t PriceOf(const Profile& profile, Item item) {
  const v1::Goods& prices = profile.workshop().prices();
  if (item->kind == ItemKind::kColour) return prices.colours();
  return item->kind == ItemKind::kSpec ? prices.specs() : prices.skills();
}

}  // namespace scoresheet::constructs
