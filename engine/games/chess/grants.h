// A profile, taken apart into single values. Play, validation and inspection all read this one
// list.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/games/chess/types.h"

namespace scoresheet::chess {

namespace v1 {
class Profile;
}

enum class Modifier : uint8_t {
  kHpBonus,
  kRangeBonus,
  kDirections,
  kCaptureFlags,
  kPromotion,
  kResistance,
  kCustom,
};

// Each is both the field in a profile and the source of the modifier's effects, except that a
// custom modifier's have its own name.
inline constexpr std::array<std::string_view, 7> kModifierNames = {
    "hp_bonus",      "range_bonus", "directions",
    "capture_flags", "promotion",   "damage_resistance_permille",
    "modifiers"};

constexpr std::string_view NameOf(Modifier modifier) {
  return kModifierNames[static_cast<size_t>(modifier)];
}

inline constexpr std::string_view kAura = "aura";
inline constexpr std::string_view kPieceHp = "piece-hp";
inline constexpr std::string_view kShortRange = "short-range";
inline constexpr std::string_view kFirstBlood = "first-blood";
inline constexpr std::array kPresets = {kPieceHp, kShortRange, kFirstBlood};

inline constexpr int kMostLayers = 4;
inline constexpr int kMostCustoms = 16;

// The part of a profile that something comes from. By default it is the profile's own entries.
struct Layer {
  int index = -1;
  std::string suffix;  // For a source's name: ` in layer "Priests"`.

  std::string Path(std::string_view field) const;  // "layers[1].presets"
};

struct LayerView {
  Layer layer;
  const v1::Profile* profile = nullptr;
};

// From the top down: the profile itself, and then its layers from last to first.
std::vector<LayerView> LayersOf(const v1::Profile& profile);

// The topmost that has the preset.
std::optional<Layer> FindPreset(const v1::Profile& profile, std::string_view preset);

// A piece as a profile sees it.
struct Identity {
  Square id = kNoSquare;
  Color color = kWhite;
  Kind kind = kNoKind;
};

// An entry of a profile, and whom it covers. One with a bad square, colour or piece covers nobody.
struct Entry {
  bool per_instance = false;
  int index = 0;
  Identity subject;
  Layer layer;

  bool Covers(const Identity& piece) const {
    if (per_instance) return subject.id != kNoSquare && subject.id == piece.id;
    return subject.kind != kNoKind && subject.kind == piece.kind && subject.color == piece.color;
  }

  std::string Path() const;  // "per_type[2]"
  std::string Name() const;  // "square a1", "white knights"
};

// Whom an aura reaches.
struct AuraReach {
  int radius = 0;
  bool allies = false;
  bool enemies = false;
};

// One value of one entry. Each direction and each flag is a grant of its own.
struct Grant {
  Entry entry;
  Modifier modifier = Modifier::kHpBonus;
  int32_t value = 0;   // As in the message: a number, or an enum's.
  int element = 0;     // Its place among the entry's directions, flags or custom modifiers.
  std::string custom;  // The name, for Modifier::kCustom.
  std::optional<AuraReach> aura;  // If set, the value is for the pieces around.

  // Whether the piece has the value for itself.
  bool AppliesTo(const Identity& piece) const { return !aura && entry.Covers(piece); }

  std::string Path() const;          // "per_type[2].directions[0]"
  std::string Value() const;         // "+3", "FORWARD", "0.5"
  std::string Phrase() const;        // "+3 HP", "steps FORWARD", "resistance 0.5"
  std::string OwnersPhrase() const;  // The same, or "aura of +1 HP for allies within 2"
};

// From the top layer down, and in each the per-instance grants first.
std::vector<Grant> ReadGrants(const v1::Profile& profile);

// The numbers are those of v1::Trigger and v1::Target.
enum class Trigger : uint8_t { kNone, kMove, kAttack, kAttacked, kCapture, kCaptured };
enum class Target : uint8_t { kNone, kSelf, kOther, kAdjacentAllies, kAdjacentEnemies };

// A kind of modifier that a profile defines. It heals, damages, or lends its `grants`.
struct Custom {
  std::string name;
  Layer layer;
  uint64_t key = 0;   // A hash of the name, by which its cooldowns and grants outlast a swap.
  uint64_t hash = 0;  // Of the whole definition.
  Trigger on = Trigger::kNone;
  Target target = Target::kNone;
  int32_t heal_milli = 0;
  int32_t damage_milli = 0;
  std::vector<Grant> grants;
  int duration_turns = 0;
  int cooldown_turns = 0;

  std::string Description() const;  // "When it captures, it heals itself by 0.5 HP."
};

// In the order defined, from the lowest layer up. A later one replaces its namesake. Of too many,
// just one more than the limit is read.
std::vector<Custom> ReadCustoms(const v1::Profile& profile);

// Thousandths as a decimal: "0.5", "4".
std::string Decimal(int64_t thousandths);

}  // namespace scoresheet::chess
