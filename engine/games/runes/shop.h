#pragma once

#include <cstdint>
#include <vector>

#include "engine/core/ruleset.h"
#include "engine/games/runes/hero.h"

namespace scoresheet::runes {

// The shop between two floors. `stage` is the floor just cleared.
class Shop {
 public:
  // Both outlive the shop.
  Shop(const v1::Profile& profile, Hero& hero) : profile_(profile), hero_(hero) {}

  // Draws new offers.
  void Stock(int32_t stage, Context& context);

  // Forgets the visit.
  void Close();

  // A refusal changes nothing.
  absl::Status Buy(const v1::Buy& buy, int32_t stage, Context& context);
  absl::Status Reroll(int32_t stage, Context& context);

  // Every purchase that `Buy` would accept.
  std::vector<v1::Buy> Purchases() const;
  bool CanReroll() const { return hero_.gold() >= RerollPrice(); }

  void Show(v1::Shop& view) const;

  void Save(ByteWriter& out) const { out(offers_, rerolls_, rune_bought_); }
  void Load(ByteReader& in);

 private:
  int32_t RunePrice(Rune rune) const;
  int32_t RerollPrice() const;
  absl::Status BuyRune(const v1::Buy& buy, int32_t stage, Context& context);
  absl::Status BuyPotion(Context& context);
  absl::Status CheckSlot(const v1::Buy& buy) const;
  absl::Status Charge(std::string_view item, int32_t price, Context& context);

  const v1::Profile& profile_;
  Hero& hero_;
  std::vector<Rune> offers_;
  uint32_t rerolls_ = 0;
  bool rune_bought_ = false;
};

}  // namespace scoresheet::runes
