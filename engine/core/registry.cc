#include "engine/core/registry.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "engine/core/ruleset.h"
#include "engine/core/status.h"

namespace scoresheet {

void Registry::Add(std::shared_ptr<const Ruleset> ruleset) {
  const auto place = std::find_if(rulesets_.begin(), rulesets_.end(), [&](const auto& other) {
    return other->info().name > ruleset->info().name;
  });
  rulesets_.insert(place, std::move(ruleset));
}

absl::StatusOr<const Ruleset*> Registry::Find(std::string_view name,
                                              std::string_view version) const {
  ASSIGN_OR_RETURN(const Ruleset* found, Lookup(name, version));
  if (found != nullptr) return found;

  ASSIGN_OR_RETURN(Versions games, ListVersions());
  if (!games.contains(name)) {
    const auto add_name = [](std::string* out, const auto& game) { out->append(game.first); };
    return Refuse(v1::REASON_UNKNOWN_GAME, "there is no game {}; the games are {}", Quote(name),
                  absl::StrJoin(games, ", ", add_name));
  }
  std::vector<std::string>& versions = games.find(name)->second;
  constexpr size_t kVersionsShown = 5;
  if (versions.size() > kVersionsShown) {
    versions.erase(versions.begin(), versions.end() - kVersionsShown);
    versions.emplace_back("and older ones");
  }
  return Refuse(v1::REASON_UNKNOWN_GAME, "{} has no version {}; it has {}", name, Quote(version),
                absl::StrJoin(versions, ", "));
}

absl::StatusOr<std::vector<const Ruleset*>> Registry::List() const {
  ASSIGN_OR_RETURN(const Versions games, ListVersions());
  std::vector<const Ruleset*> list;
  for (const auto& [name, versions] : games) {
    for (const std::string& version : versions) {
      ASSIGN_OR_RETURN(list.emplace_back(), Find(name, version));
    }
  }
  return list;
}

absl::StatusOr<Registry::Versions> Registry::ListVersions() const {
  Versions games;
  for (const auto& ruleset : rulesets_) {
    games[ruleset->info().name].push_back(ruleset->info().version);
  }
  return games;
}

absl::StatusOr<size_t> Registry::CountVersions(std::string_view name) const {
  return std::ranges::count_if(
      rulesets_, [name](const auto& ruleset) { return ruleset->info().name == name; });
}

absl::StatusOr<const Ruleset*> Registry::Lookup(std::string_view name,
                                                std::string_view version) const {
  for (size_t i = rulesets_.size(); i-- > 0;) {
    const RulesetInfo& info = rulesets_[i]->info();
    if (info.name == name && (version.empty() || info.version == version)) {
      return rulesets_[i].get();
    }
  }
  return nullptr;
}

}  // namespace scoresheet
