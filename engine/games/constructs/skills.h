// The 35 skills, as rows of data. A row says what a skill does; the profile says how much.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace scoresheet::constructs {

// kPlain is no colour. Plain damage draws on the mean of the three powers.
enum Colour : uint8_t { kRed, kGreen, kBlue, kPlain };
inline constexpr std::array kColours = {kRed, kGreen, kBlue};
using ByColour = std::array<int32_t, kColours.size()>;

std::string_view NameOf(Colour colour);

// The two colours in an item. The same six pairs are the six classes.
enum class Blend : uint8_t { kNone, kRR, kGG, kBB, kRG, kGB, kRB };
inline constexpr std::array kBlends = {Blend::kRR, Blend::kGG, Blend::kBB,
                                       Blend::kRG, Blend::kGB, Blend::kRB};

Blend BlendOf(Colour one, Colour other);
std::array<Colour, 2> ColoursOf(Blend blend);  // Both are kPlain for kNone.
bool Contains(Blend blend, Colour colour);
std::string_view ClassName(Blend blend);

enum class StatusKind : uint8_t {
  // These have no amount.
  kStun,
  kBanish,
  kSeal,  // No skills of one colour.
  kReflect,
  kIntercept,
  kSustain,
  kInvert,
  // The amount is a percentage. Those of one kind add up.
  kSpeed,
  kDamageDealt,  // Of one colour, or of all if kPlain.
  kDamageTaken,
  kHealing,
  kMaxLife,
  kAbsorb,
  // The amount is life, fixed when the skill is cast.
  kWound,
  kDrain,
  kRegen,
  kShield,
  kCounter,
  kElectrify,
};

std::string_view NameOf(StatusKind kind);

// One thing that a skill does to its target.
struct Step {
  enum Verb : uint8_t {
    kNothing,
    kDamage,
    kHeal,
    kStripBuffs,
    kStripDebuffs,
    kShortenCooldowns,
    kMark,    // Leaves a status without an amount.
    kRaise,   // Leaves a status of +percent.
    kLower,   // Leaves a status of -percent.
    kCharge,  // Leaves a status whose amount comes from the caster's power.
  };

  Verb verb = kNothing;
  Colour colour = kPlain;  // The power that it draws on, or the colour that its status concerns.
  StatusKind status = StatusKind::kStun;
};

enum class Aim : uint8_t { kEnemy, kEnemyTeam, kAlly, kSelf };

struct Skill {
  std::string_view id;
  std::string_view name;
  Aim aim;
  std::array<Step, 2> steps;

  bool hostile() const { return aim == Aim::kEnemy || aim == Aim::kEnemyTeam; }
  bool takes_target() const { return aim == Aim::kEnemy || aim == Aim::kAlly; }
};

// A skill's number is its blend's times five, plus its base's: Attack, Stun, Buff, Debuff, Block.
inline constexpr size_t kBaseSkills = 5;
inline constexpr size_t kSkills = kBaseSkills * (1 + kBlends.size());
inline constexpr size_t kAttack = 0;

constexpr size_t SkillNumber(size_t base, Blend blend) {
  return static_cast<size_t>(blend) * kBaseSkills + base;
}

const Skill& SkillAt(size_t number);

}  // namespace scoresheet::constructs
