#include "engine/games/constructs/duel.h"

#include <algorithm>
#include <functional>

#include "engine/core/status.h"
#include "engine/games/constructs/combat.h"

namespace scoresheet::constructs {
namespace {

Seat SideAimedAt(const Skill& skill, Seat caster_seat) {
  return skill.hostile() ? Opponent(caster_seat) : caster_seat;
}

}  // namespace

v1::Cast ToCast(uint32_t construct, const Order& order) {
  v1::Cast cast;
  cast.set_construct(construct);
  cast.set_skill(order.skill->id);
  if (order.skill->skill().takes_target()) cast.set_target(order.target);
  return cast;
}

Duel Duel::Begin(const std::array<Team, kTeams>& teams, const Profile& profile, Context& context) {
  Duel duel;
  for (uint32_t construct = 0; construct < kConstructs; ++construct) {
    const Team& team = teams[SeatOf(construct)];
    const Bag& outfit = team.worn[construct % kTeamSize];
    const ByColour colours = CountColours(team.worn);
    duel.fighters_[construct] =
        Fighter::Dressed(team.stats[construct % kTeamSize], outfit, colours, profile);
    for (const Item spec : outfit) {
      if (spec->kind != ItemKind::kSpec) continue;
      context.Emit([&] {
        const int reached = ThresholdsReached(profile, spec, colours);
        return DuelEffect(effect_kind::kRelic, spec->id, construct,
                          SpecBonus(profile, spec, reached),
                          {{"seat", SeatOf(construct)},
                           {"raises", NameOf(spec->boost)},
                           {"thresholds", reached}});
      });
    }
  }
  return duel;
}

absl::Status Duel::Choose(Seat seat, const v1::Cast& cast) {
  const uint32_t caster = cast.construct();
  RETURN_IF_ERROR(CheckOwner(seat, caster));
  ASSIGN_OR_RETURN(const Item item, ReadItem(cast.skill()));
  Fighter& fighter = fighters_[caster];
  if (fighter.order) return Illegal("construct {} has already chosen for this turn", caster);
  if (const std::string_view hindrance = fighter.Hindrance(item, turn_); !hindrance.empty()) {
    return Illegal("construct {} {}", caster, hindrance);
  }

  const Skill& skill = item->skill();
  if (skill.takes_target()) {
    const Seat side = SideAimedAt(skill, seat);
    if (!cast.has_target() || SeatOf(cast.target()) != side) {
      return Illegal("{} needs {} as its target: construct {} to {}", item->id,
                     skill.hostile() ? "an enemy" : "an ally", ConstructsOf(side).front(),
                     ConstructsOf(side).back());
    }
    if (const Fighter& target = fighters_[cast.target()]; !target.targetable()) {
      return Illegal("construct {} {}, and cannot be targeted", cast.target(),
                     target.alive() ? "is banished" : "has fallen");
    }
  }
  fighter.order = Order{item, skill.takes_target() ? cast.target() : caster};
  return absl::OkStatus();
}

std::vector<Order> Duel::OpenOrders(uint32_t construct) const {
  std::vector<Order> orders;
  const Fighter& fighter = fighters_[construct];
  if (fighter.order) return orders;
  for (const WornSkill& worn : fighter.skills) {
    if (!fighter.Hindrance(worn.item, turn_).empty()) continue;
    const Skill& skill = worn.item->skill();
    if (!skill.takes_target()) {
      orders.push_back({worn.item, construct});
      continue;
    }
    for (const uint32_t target : ConstructsOf(SideAimedAt(skill, SeatOf(construct)))) {
      if (fighters_[target].targetable()) orders.push_back({worn.item, target});
    }
  }
  return orders;
}

std::vector<MessagePtr> Duel::Choices(Seat seat) const {
  std::vector<MessagePtr> actions;
  for (const uint32_t construct : ConstructsOf(seat)) {
    for (const Order& order : OpenOrders(construct)) {
      auto action = std::make_unique<v1::Action>();
      *action->mutable_cast() = ToCast(construct, order);
      actions.push_back(std::move(action));
    }
  }
  return actions;
}

bool Duel::WaitsFor(Seat seat) const {
  return std::ranges::any_of(ConstructsOf(seat),
                             [this](uint32_t construct) { return !OpenOrders(construct).empty(); });
}

std::optional<Seat> Duel::Advance(const Profile& profile, Context& context) {
  for (; !WaitsFor(0) && !WaitsFor(1); ++turn_) {
    Combat combat(fighters_, turn_, profile, context);
    for (const Move& move : FastestFirst(profile, context)) {
      if (Decided()) break;
      combat.Cast(move.caster, move.speed);
    }
    if (!Decided()) combat.EndTurn();
    if (Decided() || turn_ >= profile.turn_limit()) {
      for (Fighter& fighter : fighters_) fighter.order.reset();
      return Judge(context);
    }
  }
  return std::nullopt;
}

std::vector<Duel::Move> Duel::FastestFirst(const Profile& profile, Context& context) const {
  std::vector<Move> moves;
  for (uint32_t caster = 0; caster < kConstructs; ++caster) {
    const Fighter& fighter = fighters_[caster];
    if (!fighter.order) continue;
    const int64_t speed = fighter.Modified(fighter.stats.speed, StatusKind::kSpeed, profile);
    moves.push_back({caster, speed * NumbersOf(profile, fighter.order->skill).speed});
  }
  std::ranges::stable_sort(moves, std::greater(), &Move::speed);

  for (auto next = moves.begin(); next != moves.end(); ++next) {
    const auto tied = std::ranges::count(next, moves.end(), next->speed, &Move::speed);
    if (tied == 1) continue;
    const uint32_t roll = context.random().Below("order", tied);
    std::rotate(next, next + roll, next + roll + 1);
    context.Emit([&] { return DuelEffect("roll", "order", next->caster, roll, {{"tied", tied}}); });
  }
  return moves;
}

bool Duel::Standing(Seat seat) const {
  return std::ranges::any_of(ConstructsOf(seat),
                             [this](uint32_t construct) { return fighters_[construct].alive(); });
}

// The greater share of a team's max life wins, which also covers a knockout. A coin breaks a tie,
// so that every duel counts and every match ends.
Seat Duel::Judge(Context& context) const {
  std::array<int64_t, kTeams> life{};
  std::array<int64_t, kTeams> max_life{};
  for (uint32_t construct = 0; construct < kConstructs; ++construct) {
    life[SeatOf(construct)] += fighters_[construct].life;
    max_life[SeatOf(construct)] += fighters_[construct].MaxLife();
  }
  const int64_t lead = life[0] * max_life[1] - life[1] * max_life[0];  // At most 9e18.
  const Seat winner = lead == 0 ? context.random().Below("tie", kTeams) : (lead > 0 ? 0 : 1);
  const auto announce = [&](std::string kind, std::string source, int64_t value) {
    return Effect{.kind = std::move(kind),
                  .source = std::move(source),
                  .target = fmt::format("seat {}", winner),
                  .value = value,
                  .audience = Audience::Everyone(),
                  .seat = winner};
  };
  if (lead == 0) context.Emit([&] { return announce("roll", "tie", winner); });
  context.Emit([&] { return announce("duel_won", Decided() ? "knockout" : "turn_limit", turn_); });
  return winner;
}

bool Duel::valid() const {
  return turn_ >= 1 && turn_ <= kMaxAmount && std::ranges::all_of(fighters_, &Fighter::valid);
}

}  // namespace scoresheet::constructs
