#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/core/ruleset.h"
#include "engine/games/runes/rune.h"
#include "scoresheet/runes/v1/runes.pb.h"

namespace scoresheet::runes {

// The player's lives, shields, gold and runes, and all that the runes do. It checks nothing: the
// run and the shop decide what is allowed. `stage` is the floor, or 0 at the start.
class Hero {
 public:
  // `profile` is the one in force, and outlives the hero.
  Hero(const v1::Profile& profile, int32_t lives, int32_t gold)
      : profile_(profile), base_lives_(lives), lives_(lives), gold_(gold) {}

  int32_t lives() const { return lives_; }
  int32_t max_lives() const {
    return base_lives_ + Copies(Rune::kHardy) * profile_.hardy().lives();
  }
  int32_t gold() const { return gold_; }
  const std::vector<Rune>& runes() const { return runes_; }
  int32_t Copies(Rune rune) const;
  bool Wears(Rune rune) const { return Copies(rune) > 0; }
  bool SlotsFull() const { return std::ssize(runes_) >= profile_.slots(); }

  void Earn(int32_t gold) { gold_ += gold; }
  void Pay(int32_t gold) { gold_ -= gold; }
  void AddShield() { ++shields_; }

  // Up to the maximum. Returns the lives gained.
  int32_t Heal(int32_t lives);

  // For when the maximum has dropped.
  void CapLives();

  void Outfit(std::vector<Rune> runes, Context& context);

  // In place of the rune in `slot`, or else after the others.
  void Equip(Rune rune, std::optional<size_t> slot, int32_t stage, Context& context);

  // Discards the last copy.
  void Unequip(Rune rune, int32_t stage, Context& context);

  void OnFloorStart(Context& context);
  void OnTilesOpened(int32_t tiles, Context& context);
  void OnHit(int32_t monster_damage, Context& context);

  void Show(v1::State& state) const;

  void Save(ByteWriter& out) const { Fields(*this, out); }
  void Load(ByteReader& in);

 private:
  static void Fields(auto& self, auto& visit) {
    visit(self.lives_, self.shields_, self.gold_, self.runes_, self.undying_count_,
          self.hit_this_floor_, self.second_chance_used_);
  }

  void OnGained(Rune rune, int32_t copies, int32_t stage, Context& context);
  void Discard(size_t slot, int32_t stage, Context& context);

  // The steps of a hit. Each takes the damage so far, and returns what is left of it.
  int32_t StoneSkin(int32_t damage, Context& context);
  int32_t IronSkin(int32_t damage, Context& context) const;
  int32_t LuckyCharm(int32_t damage, Context& context) const;
  int32_t SecondChance(int32_t damage, Context& context);
  int32_t Shields(int32_t damage, Context& context);

  // Returns `after`, and emits the rune's effect if that is less than `before`.
  int32_t Soften(Rune rune, int32_t before, int32_t after, Context& context) const;
  Effect RuneEffect(Rune rune, int32_t value, std::vector<Detail> details) const;
  Effect LivesEffect(Rune rune, int32_t value) const;

  const v1::Profile& profile_;
  const int32_t base_lives_;
  int32_t lives_;
  int32_t shields_ = 0;
  int32_t gold_;
  std::vector<Rune> runes_;
  int32_t undying_count_ = 0;
  bool hit_this_floor_ = false;
  bool second_chance_used_ = false;
};

}  // namespace scoresheet::runes
