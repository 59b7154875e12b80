// What each viewer sees. A seat's secrets are its bench, its orders, and what it has put on since
// the last duel.

#include <algorithm>

#include "engine/games/constructs/match.h"

namespace scoresheet::constructs {
namespace {

void ShowColours(const ByColour& numbers, v1::ByColour& view) {
  view.set_red(numbers[kRed]);
  view.set_green(numbers[kGreen]);
  view.set_blue(numbers[kBlue]);
}

void ShowBag(const Bag& bag, google::protobuf::RepeatedPtrField<v1::Pile>& piles) {
  for (auto first = bag.begin(); first != bag.end();) {
    const auto last = std::upper_bound(first, bag.end(), *first);
    v1::Pile& pile = *piles.Add();
    pile.set_item((*first)->id);
    pile.set_count(static_cast<int32_t>(last - first));
    first = last;
  }
}

// All but its order.
void ShowFighter(const Fighter& fighter, int32_t turn, const Profile& profile,
                 v1::ConstructState& view) {
  view.set_life(fighter.life);
  view.set_max_life(fighter.MaxLife());
  view.set_speed(fighter.Modified(fighter.stats.speed, StatusKind::kSpeed, profile));
  ShowColours(fighter.stats.power, *view.mutable_power());
  view.set_damage_bonus(fighter.damage_bonus);
  for (const WornSkill& worn : fighter.skills) {
    v1::SkillState& skill = *view.add_skills();
    skill.set_item(worn.item->id);
    skill.set_cooldown(std::max(0, worn.ready_turn - turn));
  }
  for (const Status& status : fighter.statuses) {
    v1::StatusState& shown = *view.add_statuses();
    shown.set_status(std::string(NameOf(status.kind)));
    shown.set_skill(std::string(status.source->skill().id));
    shown.set_amount(status.amount);
    shown.set_turns(status.turns);
    shown.set_debuff(status.debuff);
  }
}

}  // namespace

absl::StatusOr<MessagePtr> Match::View(Viewer viewer) const {
  auto state = std::make_unique<v1::State>();
  state->set_phase(winner_ ? v1::PHASE_OVER : (duel_ ? v1::PHASE_DUEL : v1::PHASE_WORKSHOP));
  state->set_round(round_);
  if (duel_) state->set_duel_turn(duel_->turn());
  if (winner_) state->set_winner(*winner_);
  for (Seat seat = 0; seat < kTeams; ++seat)
    ShowTeam(seat, viewer.Knows(seat), *state->add_teams());
  return state;
}

void Match::ShowTeam(Seat seat, bool secrets, v1::TeamState& view) const {
  const Team& team = teams_[seat];
  const Outfits& outfits = secrets ? team.worn : team.shown;
  const ByColour colours = CountColours(outfits);
  view.set_wins(team.wins);
  view.set_ready(duel_ ? !winner_ && !duel_->WaitsFor(seat) : team.ready);
  view.set_class_name(std::string(TeamClass(outfits)));
  ShowColours(colours, *view.mutable_colours());

  for (const uint32_t number : ConstructsOf(seat)) {
    const Bag& outfit = outfits[number % kTeamSize];
    v1::ConstructState& construct = *view.add_constructs();
    construct.set_number(number);
    construct.set_class_name(
        std::string(ClassName(ClassOf(CountColours({&outfit, 1}), profile_.class_percent()))));
    for (const Item item : outfit) {
      if (!item->castable()) construct.add_specs(item->id);
    }
    if (duel_) {
      const Fighter& fighter = duel_->fighters()[number];
      ShowFighter(fighter, duel_->turn(), profile_, construct);
      if (secrets && fighter.order) *construct.mutable_choice() = ToCast(number, *fighter.order);
    } else {
      const Stats& stats = team.stats[number % kTeamSize];
      ShowFighter(Fighter::Dressed(stats, outfit, colours, profile_), 0, profile_, construct);
    }
  }

  if (!secrets) return;
  v1::Bench& bench = *view.mutable_bench();
  bench.set_coins(team.coins);
  ShowBag(team.stash, *bench.mutable_stash());
  ShowBag(team.shop, *bench.mutable_shop());
}

}  // namespace scoresheet::constructs
