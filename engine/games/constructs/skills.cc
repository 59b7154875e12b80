#include "engine/games/constructs/skills.h"

#include <algorithm>

namespace scoresheet::constructs {
namespace {

constexpr Step Damage(Colour colour) { return {Step::kDamage, colour}; }
constexpr Step Heal(Colour colour) { return {Step::kHeal, colour}; }
constexpr Step Mark(StatusKind kind, Colour of = kPlain) { return {Step::kMark, of, kind}; }
constexpr Step Raise(StatusKind kind, Colour of = kPlain) { return {Step::kRaise, of, kind}; }
constexpr Step Lower(StatusKind kind) { return {Step::kLower, kPlain, kind}; }
constexpr Step Charge(StatusKind kind, Colour from) { return {Step::kCharge, from, kind}; }

constexpr std::array<Skill, kSkills> SkillRows() {
  using enum Aim;
  using enum StatusKind;
  return {{
      {"attack", "Attack", kEnemy, {Damage(kPlain)}},
      {"stun", "Stun", kEnemy, {Mark(kStun)}},
      {"buff", "Buff", kAlly, {Raise(kSpeed)}},
      {"debuff", "Debuff", kEnemy, {Lower(kSpeed)}},
      {"block", "Block", kSelf, {Lower(kDamageTaken)}},

      {"strike", "Strike", kEnemy, {Damage(kRed)}},
      {"strangle", "Strangle", kEnemy, {Mark(kStun), Charge(kWound, kRed)}},
      {"empower", "Empower", kAlly, {Raise(kDamageDealt, kRed)}},
      {"restrict", "Restrict", kEnemy, {Mark(kSeal, kRed)}},
      {"counter", "Counter", kSelf, {Charge(kCounter, kRed)}},

      {"heal", "Heal", kAlly, {Heal(kGreen)}},
      {"break", "Break", kEnemy, {Mark(kStun), Raise(kDamageTaken)}},
      {"triage", "Triage", kAlly, {Charge(kRegen, kGreen)}},
      {"purge", "Purge", kEnemy, {Step{Step::kStripBuffs}}},
      {"reflect", "Reflect", kSelf, {Mark(kReflect)}},

      {"blast", "Blast", kEnemy, {Damage(kBlue)}},
      {"ruin", "Ruin", kEnemyTeam, {Mark(kStun)}},
      {"absorb", "Absorb", kAlly, {Raise(kAbsorb)}},
      {"curse", "Curse", kEnemy, {Lower(kDamageDealt)}},
      {"electrify", "Electrify", kSelf, {Charge(kElectrify, kBlue)}},

      {"purify", "Purify", kAlly, {Step{Step::kStripDebuffs}, Heal(kGreen)}},
      {"banish", "Banish", kEnemy, {Mark(kBanish)}},
      {"sustain", "Sustain", kAlly, {Mark(kSustain)}},
      {"slow", "Slow", kEnemy, {Lower(kSpeed)}},
      {"intercept", "Intercept", kSelf, {Mark(kIntercept)}},

      {"decay", "Decay", kEnemy, {Charge(kWound, kBlue), Lower(kHealing)}},
      {"silence", "Silence", kEnemy, {Mark(kSeal, kBlue)}},
      {"amplify", "Amplify", kAlly, {Raise(kDamageDealt, kBlue)}},
      {"siphon", "Siphon", kEnemy, {Charge(kDrain, kBlue)}},
      {"life", "Life", kSelf, {Charge(kShield, kGreen)}},

      {"chaos_blast", "Chaos Blast", kEnemy, {Damage(kRed), Damage(kBlue)}},
      {"hex", "Hex", kEnemy, {Mark(kStun)}},
      {"haste", "Haste", kAlly, {Raise(kSpeed)}},
      {"invert", "Invert", kEnemy, {Mark(kInvert)}},
      {"recharge", "Recharge", kSelf, {Heal(kBlue), Step{Step::kShortenCooldowns}}},
  }};
}

struct BlendRow {
  std::array<Colour, 2> colours;
  std::string_view class_name;
};

constexpr std::array<BlendRow, 1 + kBlends.size()> kBlendRows = {{
    {{kPlain, kPlain}, "none"},
    {{kRed, kRed}, "nature"},
    {{kGreen, kGreen}, "non_violence"},
    {{kBlue, kBlue}, "destruction"},
    {{kRed, kGreen}, "purity"},
    {{kGreen, kBlue}, "technology"},
    {{kRed, kBlue}, "chaos"},
}};

}  // namespace

std::string_view NameOf(Colour colour) {
  constexpr std::string_view kNames[] = {"red", "green", "blue", "plain"};
  return kNames[colour];
}

std::string_view NameOf(StatusKind kind) {
  constexpr std::string_view kNames[] = {
      "stun",  "banish",       "seal",         "reflect", "intercept", "sustain", "invert",
      "speed", "damage_dealt", "damage_taken", "healing", "max_life",  "absorb",  "wound",
      "drain", "regen",        "shield",       "counter", "electrify"};
  return kNames[static_cast<size_t>(kind)];
}

Blend BlendOf(Colour one, Colour other) {
  const std::array pair = {std::min(one, other), std::max(one, other)};
  for (const Blend blend : kBlends) {
    if (ColoursOf(blend) == pair) return blend;
  }
  return Blend::kNone;
}

std::array<Colour, 2> ColoursOf(Blend blend) {
  return kBlendRows[static_cast<size_t>(blend)].colours;
}

bool Contains(Blend blend, Colour colour) {
  const auto [first, second] = ColoursOf(blend);
  return colour != kPlain && (first == colour || second == colour);
}

std::string_view ClassName(Blend blend) {
  return kBlendRows[static_cast<size_t>(blend)].class_name;
}

const Skill& SkillAt(size_t number) {
  static constexpr std::array kRows = SkillRows();
  return kRows[number];
}

}  // namespace scoresheet::constructs
