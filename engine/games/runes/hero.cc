#include "engine/games/runes/hero.h"

#include <algorithm>

#include "engine/games/runes/effects.h"
#include "engine/games/runes/tuning.h"

namespace scoresheet::runes {

int32_t Hero::Copies(Rune rune) const {
  return static_cast<int32_t>(std::count(runes_.begin(), runes_.end(), rune));
}

int32_t Hero::Heal(int32_t lives) {
  const int32_t gained = std::min(lives, max_lives() - lives_);
  lives_ += gained;
  return gained;
}

void Hero::CapLives() { lives_ = std::min(lives_, max_lives()); }

void Hero::Outfit(std::vector<Rune> runes, Context& context) {
  runes_ = std::move(runes);
  for (const RuneFacts& facts : kRunes) {
    if (Wears(facts.rune)) OnGained(facts.rune, Copies(facts.rune), /*stage=*/0, context);
  }
}

void Hero::Equip(Rune rune, std::optional<size_t> slot, int32_t stage, Context& context) {
  if (slot) Discard(*slot, stage, context);
  runes_.insert(runes_.begin() + slot.value_or(runes_.size()), rune);
  OnGained(rune, /*copies=*/1, stage, context);
}

void Hero::Unequip(Rune rune, int32_t stage, Context& context) {
  const auto last = std::find(runes_.rbegin(), runes_.rend(), rune);
  Discard(runes_.rend() - last - 1, stage, context);
}

void Hero::OnGained(Rune rune, int32_t copies, int32_t stage, Context& context) {
  context.Emit([&] {
    return HoldingEffect(effect_kind::kGained, FactsOf(rune).id, 0, stage, Copies(rune),
                         Audience::Everyone());
  });
  const int32_t lives = rune == Rune::kHardy ? copies * profile_.hardy().lives() : 0;
  if (lives == 0) return;
  lives_ += lives;
  context.Emit([&] { return LivesEffect(rune, lives); });
}

void Hero::Discard(size_t slot, int32_t stage, Context& context) {
  const Rune rune = runes_[slot];
  runes_.erase(runes_.begin() + slot);
  context.Emit([&] {
    return HoldingEffect(effect_kind::kLost, FactsOf(rune).id, 0, stage, Copies(rune),
                         Audience::Everyone());
  });
  if (rune != Rune::kHardy || profile_.hardy().lives() == 0) return;
  const int32_t before = lives_;
  CapLives();
  context.Emit([&] {
    Effect effect = LivesEffect(rune, -profile_.hardy().lives());
    effect.details.emplace_back("hp_lost", before - lives_);
    return effect;
  });
}

void Hero::OnFloorStart(Context& context) {
  hit_this_floor_ = false;
  const int32_t shields = Copies(Rune::kShieldBearer) * profile_.shield_bearer().shields();
  if (shields == 0) return;
  shields_ += shields;
  context.Emit([&] { return RuneEffect(Rune::kShieldBearer, shields, {{"shields", shields_}}); });
}

void Hero::OnTilesOpened(int32_t tiles, Context& context) {
  if (!Wears(Rune::kUndying)) return;
  for (int32_t counted = 0; counted < tiles; ++counted) {
    if (++undying_count_ < profile_.undying().tiles()) continue;
    undying_count_ = 0;
    const int32_t healed = Heal(profile_.undying().lives());
    context.Emit([&] { return LivesEffect(Rune::kUndying, healed); });
  }
}

void Hero::OnHit(int32_t monster_damage, Context& context) {
  int32_t damage = StoneSkin(monster_damage, context);
  damage = IronSkin(damage, context);
  damage = LuckyCharm(damage, context);
  if (damage == 0) return;
  damage = SecondChance(damage, context);
  damage = Shields(damage, context);
  const int32_t lost = std::min(damage, lives_);
  lives_ -= lost;
  context.Emit([&] {
    return PublicEffect(
        kind::kDamage, "monster", damage,
        {{"before", monster_damage}, {"after", damage}, {"hp_lost", lost}, {"lives", lives_}});
  });
}

int32_t Hero::StoneSkin(int32_t damage, Context& context) {
  if (std::exchange(hit_this_floor_, true)) return damage;
  const int32_t reduction = Copies(Rune::kStoneSkin) * profile_.stone_skin().reduction();
  return Soften(Rune::kStoneSkin, damage, std::max(1, damage - reduction), context);
}

int32_t Hero::IronSkin(int32_t damage, Context& context) const {
  if (!Wears(Rune::kIronSkin)) return damage;
  const int32_t kept_percent = 100 - profile_.iron_skin().reduction_percent();
  return Soften(Rune::kIronSkin, damage, std::max(1, damage * kept_percent / 100), context);
}

int32_t Hero::LuckyCharm(int32_t damage, Context& context) const {
  if (!Wears(Rune::kLuckyCharm)) return damage;
  const std::string_view id = FactsOf(Rune::kLuckyCharm).id;
  const int32_t threshold = profile_.lucky_charm().chance_percent();
  const int64_t roll = context.random().Between(id, 0, 99);
  const bool success = roll < threshold;
  context.Emit([&] {
    return PublicEffect(kind::kRoll, id, roll, {{"threshold", threshold}, {"success", success}});
  });
  return Soften(Rune::kLuckyCharm, damage, success ? 0 : damage, context);
}

// Cuts the hit to just what the shields and the spare lives can take.
int32_t Hero::SecondChance(int32_t damage, Context& context) {
  if (!Wears(Rune::kSecondChance) || second_chance_used_) return damage;
  if (damage < shields_ + lives_) return damage;
  second_chance_used_ = true;
  const int32_t spare_lives = std::max(0, lives_ - profile_.second_chance().lives());
  return Soften(Rune::kSecondChance, damage, shields_ + spare_lives, context);
}

int32_t Hero::Shields(int32_t damage, Context& context) {
  const int32_t absorbed = std::min(damage, shields_);
  if (absorbed == 0) return damage;
  shields_ -= absorbed;
  context.Emit([&] {
    return PublicEffect(kind::kAbsorb, "shield", absorbed,
                        {{"before", damage}, {"after", damage - absorbed}, {"shields", shields_}});
  });
  return damage - absorbed;
}

int32_t Hero::Soften(Rune rune, int32_t before, int32_t after, Context& context) const {
  if (after == before) return after;
  context.Emit([&] {
    return RuneEffect(rune, before - after, {{"before", before}, {"after", after}});
  });
  return after;
}

Effect Hero::RuneEffect(Rune rune, int32_t value, std::vector<Detail> details) const {
  details.emplace_back("stacks", Copies(rune));
  return PublicEffect(effect_kind::kRelic, FactsOf(rune).id, value, std::move(details));
}

Effect Hero::LivesEffect(Rune rune, int32_t value) const {
  return RuneEffect(
      rune, value, {{"healed", std::max(value, 0)}, {"lives", lives_}, {"max_lives", max_lives()}});
}

void Hero::Show(v1::State& state) const {
  state.set_lives(lives_);
  state.set_max_lives(max_lives());
  state.set_shields(shields_);
  state.set_gold(gold_);
  for (const Rune rune : runes_) state.add_runes(std::string(FactsOf(rune).id));
  state.set_slots(profile_.slots());
  state.set_undying_reveal_count(undying_count_);
  state.set_second_chance_used(second_chance_used_);
  state.set_hit_this_floor(hit_this_floor_);
}

void Hero::Load(ByteReader& in) {
  Fields(*this, in);
  if (runes_.size() > kMaxRunes || !std::all_of(runes_.begin(), runes_.end(), IsRune) ||
      std::min({lives_, shields_, gold_, undying_count_}) < 0 || lives_ > max_lives()) {
    in.Fail();
  }
}

}  // namespace scoresheet::runes
