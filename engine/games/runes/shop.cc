#include "engine/games/runes/shop.h"

#include <algorithm>

#include "engine/core/status.h"
#include "engine/games/runes/effects.h"

namespace scoresheet::runes {

void Shop::Stock(int32_t stage, Context& context) {
  std::vector<Rune> stock;
  for (const RuneFacts& facts : kRunes) {
    if (facts.stacks || !hero_.Wears(facts.rune)) stock.push_back(facts.rune);
  }
  offers_.clear();
  while (!stock.empty() && std::ssize(offers_) < profile_.shop().offers()) {
    const auto drawn = stock.begin() + context.random().Between("shop", 0, std::ssize(stock) - 1);
    offers_.push_back(*drawn);
    context.Emit([&] {
      return HoldingEffect(effect_kind::kOffered, FactsOf(*drawn).id, 0, stage,
                           hero_.Copies(*drawn), Audience::Everyone());
    });
    stock.erase(drawn);
  }
}

void Shop::Close() {
  offers_.clear();
  rerolls_ = 0;
  rune_bought_ = false;
}

absl::Status Shop::Buy(const v1::Buy& buy, int32_t stage, Context& context) {
  if (buy.item_case() == v1::Buy::ITEM_NOT_SET) {
    return Invalid("action.buy: expected one of rune, potion or shield");
  }
  if (buy.has_rune()) return BuyRune(buy, stage, context);
  if (buy.has_slot()) return Invalid("action.buy.slot: only a rune takes a slot");
  if (buy.has_potion()) return BuyPotion(context);
  RETURN_IF_ERROR(Charge("shield", profile_.shop().shield_cost(), context));
  hero_.AddShield();
  return absl::OkStatus();
}

absl::Status Shop::Reroll(int32_t stage, Context& context) {
  RETURN_IF_ERROR(Charge("reroll", RerollPrice(), context));
  ++rerolls_;
  Stock(stage, context);
  return absl::OkStatus();
}

absl::Status Shop::BuyRune(const v1::Buy& buy, int32_t stage, Context& context) {
  ASSIGN_OR_RETURN(const Rune rune, FindRune(buy.rune()));
  if (rune_bought_) return Illegal("the shop sells only one rune a visit");
  if (std::find(offers_.begin(), offers_.end(), rune) == offers_.end()) {
    return Illegal("{} is not on offer", FactsOf(rune).name);
  }
  RETURN_IF_ERROR(CheckSlot(buy));
  RETURN_IF_ERROR(Charge(FactsOf(rune).id, RunePrice(rune), context));
  rune_bought_ = true;
  std::erase(offers_, rune);
  hero_.Equip(rune, buy.has_slot() ? std::optional<size_t>(buy.slot()) : std::nullopt, stage,
              context);
  return absl::OkStatus();
}

absl::Status Shop::BuyPotion(Context& context) {
  if (hero_.lives() == hero_.max_lives()) return Illegal("a potion is no use at full lives");
  RETURN_IF_ERROR(Charge("potion", profile_.shop().potion_cost(), context));
  const int32_t healed = hero_.Heal(profile_.shop().potion_lives());
  context.Emit([&] {
    return PublicEffect(kind::kHeal, "potion", healed,
                        {{"lives", hero_.lives()}, {"max_lives", hero_.max_lives()}});
  });
  return absl::OkStatus();
}

absl::Status Shop::CheckSlot(const v1::Buy& buy) const {
  if (!hero_.SlotsFull()) {
    return buy.has_slot() ? Illegal("a slot is free, so name none to replace") : absl::OkStatus();
  }
  if (buy.has_slot() && buy.slot() < hero_.runes().size()) return absl::OkStatus();
  return Illegal("your slots are full: name the slot to replace, from 0 to {}",
                 hero_.runes().size() - 1);
}

absl::Status Shop::Charge(std::string_view item, int32_t price, Context& context) {
  if (hero_.gold() < price) {
    return Illegal("the {} costs {} gold, and you have {}", item, price, hero_.gold());
  }
  hero_.Pay(price);
  context.Emit([&] {
    return PublicEffect(kind::kPurchase, item, price, {{"gold", hero_.gold()}});
  });
  return absl::OkStatus();
}

std::vector<v1::Buy> Shop::Purchases() const {
  std::vector<v1::Buy> purchases;
  for (const Rune rune : offers_) {
    if (rune_bought_ || hero_.gold() < RunePrice(rune)) continue;
    const size_t ways = hero_.SlotsFull() ? hero_.runes().size() : 1;
    for (size_t slot = 0; slot < ways; ++slot) {
      purchases.emplace_back().set_rune(std::string(FactsOf(rune).id));
      if (hero_.SlotsFull()) purchases.back().set_slot(slot);
    }
  }
  if (hero_.lives() < hero_.max_lives() && hero_.gold() >= profile_.shop().potion_cost()) {
    purchases.emplace_back().mutable_potion();
  }
  if (hero_.gold() >= profile_.shop().shield_cost()) purchases.emplace_back().mutable_shield();
  return purchases;
}

int32_t Shop::RunePrice(Rune rune) const {
  const int32_t surcharge_percent = hero_.SlotsFull() ? profile_.shop().replace_percent() : 0;
  return CostOf(rune, profile_) * (100 + surcharge_percent) / 100;
}

int32_t Shop::RerollPrice() const {
  // Free rerolls, then a swap to dear ones, could pass 32 bits. Nobody has that much gold.
  const int64_t rise = int64_t{rerolls_} * profile_.shop().reroll_step();
  return static_cast<int32_t>(std::min<int64_t>(profile_.shop().reroll_cost() + rise, INT32_MAX));
}

void Shop::Show(v1::Shop& view) const {
  for (const Rune rune : offers_) {
    v1::Shop::Offer& offer = *view.add_offers();
    offer.set_rune(std::string(FactsOf(rune).id));
    offer.set_price(RunePrice(rune));
  }
  view.set_rune_bought(rune_bought_);
  view.set_rerolls(static_cast<int32_t>(rerolls_));
  view.set_reroll_price(RerollPrice());
  view.set_potion_price(profile_.shop().potion_cost());
  view.set_shield_price(profile_.shop().shield_cost());
}

void Shop::Load(ByteReader& in) {
  in(offers_, rerolls_, rune_bought_);
  if (!std::all_of(offers_.begin(), offers_.end(), IsRune)) in.Fail();
}

}  // namespace scoresheet::runes
