#include "engine/games/relics/run.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>

#include "engine/core/status.h"
#include "engine/games/relics/effects.h"

namespace scoresheet::relics {
namespace {

constexpr Seat kPlayer = 0;

// A run gains at most one stack a battle.
constexpr int64_t kMaxStacks = kMaxStartingStacks + kMaxBattles;

bool InRange(int64_t value, int64_t high) { return value >= 0 && value <= high; }

bool IsPossible(const Fighter& fighter) {
  const Buffs& buffs = fighter.buffs;
  return InRange(fighter.hp, fighter.max_hp) && InRange(buffs.shield, kMaxBoost) &&
         InRange(buffs.def, kMaxBoost) &&
         InRange(buffs.mitigation_percent, kMaxPercentPerStack * kMaxStacks) &&
         InRange(buffs.prism_ready_at_turn, 2 * kMaxBattleTurns + kMaxStacks);
}

// What v1::Fighter and v1::FighterState have in common.
void ShowStats(const Fighter& fighter, auto& shown) {
  shown.set_id(fighter.id);
  shown.set_hp(fighter.hp);
  shown.set_max_hp(fighter.max_hp);
  shown.set_atk(fighter.atk);
  shown.set_def(fighter.total_def());
  shown.set_crit_percent(fighter.crit_percent);
  shown.set_dodge_percent(fighter.dodge_percent);
}

void ShowFighter(const Fighter& fighter, v1::FighterState& shown) {
  ShowStats(fighter, shown);
  shown.set_shield(fighter.buffs.shield);
  shown.set_mitigation_percent(fighter.buffs.mitigation_percent);
  shown.set_prism_ready_at_turn(fighter.buffs.prism_ready_at_turn);
  shown.set_echo_spent(fighter.buffs.echo_spent);
}

std::string_view IdOf(RelicIndex relic) { return AllRelics()[relic]->info().id; }

}  // namespace

Run::Run(Campaign campaign, v1::Profile profile, Context& context)
    : battles_(std::move(campaign.battles)),
      profile_(std::move(profile)),
      field_{.party = std::move(campaign.party)},
      stacks_(campaign.stacks) {
  for (RelicIndex relic = 0; relic < kRelicCount; ++relic) {
    if (stacks_[relic] > 0) EmitHolding(effect_kind::kGained, relic, context);
  }
}

absl::StatusOr<std::string> Run::Resolve(Seat /*seat*/, const Message& action) const {
  ASSIGN_OR_RETURN(Move move, Move::FromAction(As<v1::Action>(action)));
  if (move.kind == Move::Kind::kStep && phase_ == v1::PHASE_BATTLE && field_.ally_acts()) {
    ASSIGN_OR_RETURN(const size_t target, FindTarget(move.id));
    move.id = field_.foes[target].id;
  }
  return move.Pack();
}

absl::Status Run::Apply(Seat /*seat*/, std::string_view action, Context& context) {
  ASSIGN_OR_RETURN(const Move move, Move::Unpack(action));
  if (move.kind == Move::Kind::kStep) return Step(move.id, context);
  if (move.kind == Move::Kind::kPickRelic) return PickRelic(move.id, context);
  return StartBattle(context);
}

absl::Status Run::StartBattle(Context& context) {
  if (phase_ != v1::PHASE_CAMP) return Illegal("battle {} is still being fought", field_.battle);
  phase_ = v1::PHASE_BATTLE;
  offers_.clear();
  Battle(field_, stacks_, profile_, context).Begin(battles_[field_.battle]);
  return absl::OkStatus();
}

absl::Status Run::Step(std::string_view target, Context& context) {
  if (phase_ != v1::PHASE_BATTLE) return Illegal("no battle is being fought: start one first");
  ASSIGN_OR_RETURN(const size_t foe, FindTarget(target));
  const std::optional<BattleResult> result = Battle(field_, stacks_, profile_, context).Step(foe);
  if (!result) return absl::OkStatus();

  if (result != BattleResult::kWon) {
    phase_ = v1::PHASE_LOST;
  } else if (field_.battle == battles_.size()) {
    phase_ = v1::PHASE_WON;
  } else {
    phase_ = v1::PHASE_CAMP;
    OfferRelics(context);
  }
  return absl::OkStatus();
}

absl::Status Run::PickRelic(std::string_view id, Context& context) {
  if (offers_.empty()) return Illegal("no relic is on offer: one may be picked after a won battle");
  const std::optional<RelicIndex> relic = FindRelic(id);
  if (!relic || std::find(offers_.begin(), offers_.end(), *relic) == offers_.end()) {
    return Illegal("{} is not among the relics on offer", Quote(id));
  }
  offers_.clear();
  ++stacks_[*relic];
  EmitHolding(effect_kind::kGained, *relic, context);
  return absl::OkStatus();
}

absl::StatusOr<size_t> Run::FindTarget(std::string_view id) const {
  if (!field_.ally_acts()) {
    if (id.empty()) return 0;
    return Illegal("it is the turn of the foe {}, which picks its own target",
                   Quote(field_.acting().id));
  }
  for (size_t place = 0; place < field_.foes.size(); ++place) {
    const Fighter& foe = field_.foes[place];
    if (id.empty() ? !foe.alive() : foe.id != id) continue;
    if (!foe.alive()) return Illegal("{} has already fallen", Quote(id));
    return place;
  }
  return Illegal("there is no foe called {} in this battle", Quote(id));
}

void Run::OfferRelics(Context& context) {
  std::vector<RelicIndex> left(kRelicCount);
  std::iota(left.begin(), left.end(), 0);
  while (std::cmp_less(offers_.size(), profile_.relics_offered())) {
    const auto drawn = left.begin() + context.random().Below("offers", left.size());
    offers_.push_back(*drawn);
    left.erase(drawn);
    EmitHolding(effect_kind::kOffered, offers_.back(), context);
  }
}

// The stage is the number of battles won.
void Run::EmitHolding(std::string_view kind, RelicIndex relic, Context& context) const {
  context.Emit([&] {
    return HoldingEffect(kind, IdOf(relic), kPlayer, field_.battle, stacks_[relic],
                         Audience::Everyone());
  });
}

absl::Status Run::Swap(const Message& profile, Context& /*context*/) {
  profile_ = As<v1::Profile>(profile);
  return absl::OkStatus();
}

std::optional<GameResult> Run::Result() const {
  if (phase_ == v1::PHASE_WON) {
    return GameResult{{kPlayer}, std::string(ResultText(BattleResult::kWon))};
  }
  if (phase_ != v1::PHASE_LOST) return std::nullopt;
  const auto cause = AnyAlive(field_.party) ? BattleResult::kOutOfTurns : BattleResult::kPartyFell;
  return GameResult{{}, std::string(ResultText(cause))};
}

void Run::Save(ByteWriter& out) const {
  out(phase_, field_.battle, field_.turn, field_.actor, stacks_, offers_);
  for (const Fighter& ally : field_.party) out(ally);
  for (const Fighter& foe : field_.foes) out(foe);
}

void Run::Load(ByteReader& in, const Message& profile) {
  profile_ = As<v1::Profile>(profile);
  in(phase_, field_.battle, field_.turn, field_.actor, stacks_, offers_);
  if (field_.battle > 0 && field_.battle <= battles_.size()) {
    field_.foes = battles_[field_.battle - 1];
  }
  for (Fighter& ally : field_.party) in(ally);
  for (Fighter& foe : field_.foes) in(foe);
  if (!MakesSense()) in.Fail();
}

// Whether play could go on from this state without leaving an array or a number's range.
bool Run::MakesSense() const {
  using std::ranges::all_of;
  if (field_.battle > battles_.size() || field_.turn > kMaxBattleTurns ||
      field_.actor >= field_.fighters() || !all_of(field_.party, IsPossible) ||
      !all_of(field_.foes, IsPossible) ||
      !all_of(stacks_, [](int64_t stacks) { return InRange(stacks, kMaxStacks); }) ||
      !all_of(offers_, [](RelicIndex relic) { return relic < kRelicCount; })) {
    return false;
  }
  if (phase_ == v1::PHASE_CAMP) return AnyAlive(field_.party) && field_.battle < battles_.size();
  if (!offers_.empty()) return false;
  if (phase_ == v1::PHASE_BATTLE) {
    return AnyAlive(field_.party) && AnyAlive(field_.foes) && field_.acting().alive();
  }
  return phase_ == v1::PHASE_WON || phase_ == v1::PHASE_LOST;
}

absl::StatusOr<MessagePtr> Run::View(Viewer viewer) const {
  auto state = std::make_unique<v1::State>();
  state->set_phase(phase_);
  state->set_battle(field_.battle);
  state->set_battle_turn(field_.turn);
  if (phase_ == v1::PHASE_BATTLE) state->set_next_to_act(field_.acting().id);
  for (const Fighter& ally : field_.party) ShowFighter(ally, *state->add_party());
  for (const Fighter& foe : field_.foes) ShowFighter(foe, *state->add_foes());
  for (RelicIndex relic = 0; relic < kRelicCount; ++relic) {
    if (stacks_[relic] == 0) continue;
    v1::HeldRelic& held = *state->add_relics();
    held.set_id(std::string(IdOf(relic)));
    held.set_stacks(stacks_[relic]);
  }
  for (const RelicIndex relic : offers_) state->add_offers(std::string(IdOf(relic)));

  if (!viewer.is_auditor()) return state;
  for (size_t next = field_.battle; next < battles_.size(); ++next) {
    v1::Battle& battle = *state->add_battles_to_come();
    for (const Fighter& foe : battles_[next]) ShowStats(foe, *battle.add_foes());
  }
  return state;
}

absl::StatusOr<std::vector<MessagePtr>> Run::LegalActions(Seat /*seat*/) const {
  std::vector<MessagePtr> actions;
  const auto add = [&](const Move& move) { actions.push_back(move.ToAction()); };
  if (phase_ == v1::PHASE_CAMP) {
    for (const RelicIndex relic : offers_) add({Move::Kind::kPickRelic, IdOf(relic)});
    add({Move::Kind::kStartBattle});
  } else if (phase_ == v1::PHASE_BATTLE && field_.ally_acts()) {
    for (const Fighter& foe : field_.foes) {
      if (foe.alive()) add({Move::Kind::kStep, foe.id});
    }
  } else if (phase_ == v1::PHASE_BATTLE) {
    add({Move::Kind::kStep});
  }
  return actions;
}

std::string Run::Describe(Seat /*seat*/, std::string_view action) const {
  const absl::StatusOr<Move> move = Move::Unpack(action);
  if (!move.ok()) return std::string(MessageOf(move.status()));
  if (move->kind == Move::Kind::kPickRelic) {
    return fmt::format("The party takes {}.", RelicName(move->id));
  }
  if (move->kind == Move::Kind::kStartBattle) {
    return fmt::format("The party {}starts battle {}.",
                       offers_.empty() ? "" : "declines the relics and ", field_.battle + 1);
  }
  return fmt::format("Battle turn {}: {} attacks{}{}.", field_.turn + 1, field_.acting().id,
                     move->id.empty() ? "" : " ", move->id);
}

}  // namespace scoresheet::relics
