#include <map>

#include "engine/core/status.h"
#include "services/matches/present.h"
#include "services/telemetry/calls.h"
#include "services/telemetry/decimal.h"
#include "services/telemetry/facts.h"
#include "services/telemetry/walk_effects.h"

namespace scoresheet {
namespace {

// The number in `detail`. An effect of `kind` that has no such detail means its own value.
Decimal AmountOf(const Effect& effect, std::string_view detail, std::string_view kind) {
  for (const Detail& found : effect.details) {
    if (found.name != detail) continue;
    const auto* fraction = std::get_if<double>(&found.value);
    return fraction != nullptr ? Decimal::Nearest(*fraction) : Decimal(effect.Number(detail));
  }
  return effect.kind == kind ? Decimal::ValueOf(effect) : Decimal();
}

struct Combat {
  Decimal dealt;
  Decimal taken;
  Decimal absorbed;
  Decimal healed;
  uint64_t triggers = 0;
  Decimal total_value;
};

// Totals by name, few enough for one reply.
class CombatByName {
 public:
  Combat& operator[](std::string_view name) {
    name = ShortName(name);
    if (const auto found = rows_.find(name); found != rows_.end()) return found->second;
    return rows_[std::string(rows_.size() < kNamesPerMatch ? name : kOtherName)];
  }

  void Present(google::protobuf::RepeatedPtrField<v1::CombatTotals>& list) const {
    for (const auto& [name, row] : rows_) {
      v1::CombatTotals& shown = *list.Add();
      shown.set_name(name);
      shown.set_dealt(PresentExactly(row.dealt, "dealt", shown));
      shown.set_taken(PresentExactly(row.taken, "taken", shown));
      shown.set_absorbed(PresentExactly(row.absorbed, "absorbed", shown));
      shown.set_healed(PresentExactly(row.healed, "healed", shown));
      shown.set_triggers(row.triggers);
      shown.set_total_value(PresentExactly(row.total_value, "total_value", shown));
    }
  }

 private:
  std::map<std::string, Combat, std::less<>> rows_;
};

void CountCombat(const Effect& effect, CombatByName& fighters, CombatByName& sources) {
  const Decimal lost = AmountOf(effect, "hp_lost", "damage");
  const Decimal absorbed = AmountOf(effect, "absorbed", "absorb");
  const Decimal healed = AmountOf(effect, "healed", "heal");
  const bool triggered = effect.kind == effect_kind::kRelic;
  const bool touched = lost != Decimal() || absorbed != Decimal() || healed != Decimal();
  if (!triggered && !touched) return;

  Combat& source = sources[effect.source];
  if (triggered) {
    ++source.triggers;
    source.total_value += Decimal::ValueOf(effect);
  }
  if (!touched) return;

  Combat& target = fighters[effect.target];
  target.taken += lost;
  source.dealt += lost;
  for (Combat* row : {&target, &source}) {
    row->absorbed += absorbed;
    row->healed += healed;
  }

  // A relic's damage is credited to no fighter, unless the effect names one.
  std::string_view attacker = effect.Text("attacker");
  if (attacker.empty() && source.triggers == 0) attacker = effect.source;
  if (!attacker.empty() && lost != Decimal()) fighters[attacker].dealt += lost;
}

}  // namespace

absl::StatusOr<v1::SummariseMatchResponse> SummariseMatch(
    const MatchRepository& repository, const v1::SummariseMatchRequest& request) {
  ASSIGN_OR_RETURN(const MatchRecord match, repository.Find(request.match()));
  ASSIGN_OR_RETURN(const Viewer viewer, ViewerOf(repository, request.viewer(), match));
  if (!viewer.is_auditor() && !match.play_is_over()) {
    return Refuse(v1::REASON_NOT_ALLOWED,
                  "only an auditor gets the summary of a match in progress");
  }

  v1::SummariseMatchResponse response;
  CombatByName fighters;
  CombatByName sources;
  const auto count = [&](std::span<const Effect> effects, uint32_t, std::optional<Seat>) {
    for (const Effect& effect : effects) {
      if (!effect.audience.Includes(viewer)) continue;
      CountCombat(effect, fighters, sources);
      if (effect.reported) response.set_reported(true);
    }
  };
  const auto begin = [&] {
    fighters = sources = {};
    return count;
  };
  RETURN_IF_ERROR(WalkEffects(repository, match, begin).status());
  response.set_match(match.id);
  response.set_turn(match.turns);
  fighters.Present(*response.mutable_fighters());
  sources.Present(*response.mutable_sources());
  return response;
}

}  // namespace scoresheet
