#include "services/telemetry/match_summary.h"

#include <limits>
#include <map>

#include "engine/core/status.h"
#include "services/matches/present.h"
#include "services/telemetry/facts.h"
#include "services/telemetry/walk.h"

namespace scoresheet {
namespace {

// The number in `detail`. An effect of `kind` that has no such detail means its own value.
int64_t AmountOf(const Effect& effect, std::string_view detail, std::string_view kind) {
  for (const Detail& found : effect.details) {
    if (found.name == detail) return effect.Number(detail);
  }
  return effect.kind == kind ? effect.value : 0;
}

// A script may emit any value at all.
int64_t SaturatedSum(int64_t a, int64_t b) {
  using Limits = std::numeric_limits<int64_t>;
  int64_t sum = 0;
  if (!__builtin_add_overflow(a, b, &sum)) return sum;
  return b > 0 ? Limits::max() : Limits::min();
}

// Totals by name, few enough for one reply.
class CombatTable {
 public:
  v1::CombatTotals& operator[](std::string_view name) {
    constexpr size_t kMostRows = 4096;
    name = ShortName(name);
    if (const auto found = rows_.find(name); found != rows_.end()) return found->second;
    return rows_[std::string(rows_.size() < kMostRows ? name : kOtherName)];
  }

  void MoveTo(google::protobuf::RepeatedPtrField<v1::CombatTotals>& list) {
    for (auto& [name, row] : rows_) {
      row.set_name(name);
      list.Add(std::move(row));
    }
  }

 private:
  std::map<std::string, v1::CombatTotals, std::less<>> rows_;
};

void CountCombat(const Effect& effect, CombatTable& fighters, CombatTable& sources) {
  const int64_t lost = AmountOf(effect, "hp_lost", "damage");
  const int64_t absorbed = AmountOf(effect, "absorbed", "absorb");
  const int64_t healed = AmountOf(effect, "healed", "heal");
  const bool triggered = effect.kind == effect_kind::kRelic;
  const bool touched = lost != 0 || absorbed != 0 || healed != 0;
  if (!triggered && !touched) return;

  v1::CombatTotals& source = sources[effect.source];
  if (triggered) {
    source.set_triggers(source.triggers() + 1);
    source.set_total_value(SaturatedSum(source.total_value(), effect.value));
  }
  if (!touched) return;

  v1::CombatTotals& target = fighters[effect.target];
  target.set_taken(SaturatedSum(target.taken(), lost));
  source.set_dealt(SaturatedSum(source.dealt(), lost));
  for (v1::CombatTotals* row : {&target, &source}) {
    row->set_absorbed(SaturatedSum(row->absorbed(), absorbed));
    row->set_healed(SaturatedSum(row->healed(), healed));
  }

  // A relic's blow is no fighter's, unless the effect names one.
  std::string_view attacker = effect.Text("attacker");
  if (attacker.empty() && source.triggers() == 0) attacker = effect.source;
  if (attacker.empty() || lost == 0) return;
  v1::CombatTotals& dealer = fighters[attacker];
  dealer.set_dealt(SaturatedSum(dealer.dealt(), lost));
}

}  // namespace

absl::StatusOr<v1::SummariseMatchResponse> SummariseMatch(
    const Archive& archive, const v1::SummariseMatchRequest& request) {
  ASSIGN_OR_RETURN(const Viewer viewer, ReadViewer(request.viewer()));
  ASSIGN_OR_RETURN(const MatchRecord match, archive.Find(request.match()));
  if (!viewer.is_auditor() && !match.revealed()) {
    return Refuse(v1::REASON_NOT_ALLOWED,
                  "only an auditor gets the summary of a match in progress");
  }

  v1::SummariseMatchResponse response;
  CombatTable fighters;
  CombatTable sources;
  RETURN_IF_ERROR(WalkEffects(archive, match, [&](std::span<const Effect> effects, uint32_t) {
    for (const Effect& effect : effects) {
      CountCombat(effect, fighters, sources);
      if (effect.reported) response.set_reported(true);
    }
  }));
  response.set_match(match.id);
  response.set_turn(match.turns);
  fighters.MoveTo(*response.mutable_fighters());
  sources.MoveTo(*response.mutable_sources());
  return response;
}

}  // namespace scoresheet
