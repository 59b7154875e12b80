#include "engine/games/relics/setup.h"

#include <fmt/format.h>

#include <map>
#include <string>

#include "engine/core/status.h"
#include "engine/games/relics/roster.h"

namespace scoresheet::relics {
namespace {

using FighterList = google::protobuf::RepeatedPtrField<v1::Fighter>;

absl::Status CheckRange(std::string_view path, std::string_view field, int64_t value, int64_t low,
                        int64_t high) {
  if (value >= low && value <= high) return absl::OkStatus();
  return Invalid("{}.{}: {} is outside the range {} to {}", path, field, value, low, high);
}

// C0, DEL or, in UTF-8, C1. Ids go into drawings and descriptions as they are.
bool HasControlCharacter(std::string_view text) {
  uint8_t previous = 0;
  for (const char c : text) {
    const auto byte = static_cast<uint8_t>(c);
    if (byte < 0x20 || byte == 0x7F || (previous == 0xC2 && byte < 0xA0)) return true;
    previous = byte;
  }
  return false;
}

absl::StatusOr<Fighter> ReadFighter(const v1::Fighter& given, std::string_view path) {
  if (given.id().empty() || given.id().size() > kMaxIdBytes || HasControlCharacter(given.id())) {
    return Invalid("{}.id: expected 1 to {} bytes without control characters, found {}", path,
                   kMaxIdBytes, Quote(given.id()));
  }
  const int64_t hp = given.has_hp() ? given.hp() : given.max_hp();
  RETURN_IF_ERROR(CheckRange(path, "max_hp", given.max_hp(), 1, kMaxStat));
  RETURN_IF_ERROR(CheckRange(path, "hp", hp, 0, given.max_hp()));
  RETURN_IF_ERROR(CheckRange(path, "atk", given.atk(), 0, kMaxStat));
  RETURN_IF_ERROR(CheckRange(path, "def", given.def(), 0, kMaxStat));
  RETURN_IF_ERROR(CheckRange(path, "crit_percent", given.crit_percent(), 0, 100));
  RETURN_IF_ERROR(CheckRange(path, "dodge_percent", given.dodge_percent(), 0, 100));
  return Fighter{.id = given.id(),
                 .max_hp = given.max_hp(),
                 .atk = given.atk(),
                 .def = given.def(),
                 .crit_percent = given.crit_percent(),
                 .dodge_percent = given.dodge_percent(),
                 .hp = hp};
}

absl::StatusOr<Side> ReadSide(const FighterList& given, const std::string& path,
                              const Side& opponents) {
  RETURN_IF_ERROR(
      Within(path, CheckLimit("a side", given.size(), kMaxFightersPerSide, "fighters")));
  Side side;
  for (const v1::Fighter& entry : given) {
    const std::string place = fmt::format("{}[{}]", path, side.size());
    ASSIGN_OR_RETURN(Fighter fighter, ReadFighter(entry, place));
    if (HasFighter(side, fighter.id) || HasFighter(opponents, fighter.id)) {
      return Invalid("{}.id: another fighter in the battle is called {}", place, Quote(fighter.id));
    }
    side.push_back(std::move(fighter));
  }
  if (!AnyAlive(side)) return Invalid("{}: at least one fighter must be alive", path);
  return side;
}

absl::StatusOr<Stacks> ReadStacks(const v1::Setup& setup) {
  // Sorted, so that of two mistakes the same one is always reported.
  const std::map<std::string, int32_t> given(setup.relics().begin(), setup.relics().end());
  Stacks stacks{};
  for (const auto& [id, count] : given) {
    const std::optional<RelicIndex> relic = FindRelic(id);
    if (!relic) {
      std::vector<std::string_view> known;
      for (const Relic* each : AllRelics()) known.push_back(each->info().id);
      return Invalid("setup.relics: there is no relic {}; the relics are {}", Quote(id),
                     fmt::join(known, ", "));
    }
    RETURN_IF_ERROR(CheckRange("setup.relics", id, count, 0, kMaxStartingStacks));
    stacks[*relic] = count;
  }
  return stacks;
}

}  // namespace

absl::StatusOr<Campaign> ReadSetup(const v1::Setup& setup, Random& random) {
  Campaign campaign;
  ASSIGN_OR_RETURN(campaign.stacks, ReadStacks(setup));
  if (!setup.party().empty()) {
    ASSIGN_OR_RETURN(campaign.party, ReadSide(setup.party(), "setup.party", {}));
  }
  RETURN_IF_ERROR(
      Within("setup.battles", CheckLimit("a run", setup.battles_size(), kMaxBattles, "battles")));
  for (const v1::Battle& battle : setup.battles()) {
    const std::string path = fmt::format("setup.battles[{}].foes", campaign.battles.size());
    ASSIGN_OR_RETURN(Side foes, ReadSide(battle.foes(), path, campaign.party));
    campaign.battles.push_back(std::move(foes));
  }

  if (campaign.party.empty()) campaign.party = RollParty(campaign.battles, random);
  if (campaign.battles.empty()) campaign.battles = RollBattles(campaign.party, random);
  return campaign;
}

}  // namespace scoresheet::relics
