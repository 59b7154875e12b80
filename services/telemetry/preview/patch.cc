#include "services/telemetry/preview/patch.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/core/document.h"
#include "engine/core/limits.h"
#include "engine/core/payload.h"
#include "engine/core/profile.h"
#include "engine/core/status.h"
#include "engine/script/script.h"

namespace scoresheet {
namespace {

constexpr size_t kIgnoredFields = 100;

// Leaves in `profile` only what is not as in `defaults`.
void RemoveDefaults(const nlohmann::json& defaults, nlohmann::json& profile) {
  for (const auto& [key, value] : defaults.items()) {
    const auto own = profile.find(key);
    if (own == profile.end()) continue;
    if (*own == value) {
      profile.erase(own);
    } else if (own->is_object() && value.is_object()) {
      RemoveDefaults(value, *own);
    }
  }
}

// A whole profile, moved to other rules. A script's defaults are part of its source, so a number
// that the match left at the old default follows the new one.
absl::StatusOr<MessagePtr> MigrateProfile(const Ruleset& from, const Ruleset& to,
                                          std::string_view recorded) {
  ASSIGN_OR_RETURN(MessagePtr profile, ParseMessage(*to.info().default_profile, recorded));
  if (&from == &to) return profile;
  if (IsDocument(*profile)) {
    ASSIGN_OR_RETURN(nlohmann::json own, ReadDocument(*profile));
    ASSIGN_OR_RETURN(const nlohmann::json defaults, ReadDocument(*from.info().default_profile));
    RemoveDefaults(defaults, own);
    WriteDocument(std::move(own), *profile);
  }
  return WholeProfile(to, ToPayload(*profile));
}

bool IsWithin(std::string_view path, std::string_view field) {
  if (!path.starts_with(field)) return false;
  return path.size() == field.size() || path[field.size()] == '.' || path[field.size()] == '[';
}

// Adding stored bytes again is a rollback, so they keep the sandbox that they came with.
absl::StatusOr<uint32_t> SandboxOnceAdded(const Registry& registry,
                                          const v1::PreviewRequest& request) {
  ASSIGN_OR_RETURN(const uint32_t newest, NewestSandbox(request.language()));
  const ScriptVersion fresh = ScriptVersion::Of(request.script(), newest);
  ASSIGN_OR_RETURN(const Registry::Versions games, registry.ListVersions());
  for (const auto& [name, versions] : games) {
    for (const std::string& version : versions) {
      const std::optional<ScriptVersion> stored = ScriptVersion::Parse(version);
      if (stored && stored->hash == fresh.hash) return stored->sandbox;
    }
  }
  return fresh.sandbox;
}

}  // namespace

absl::StatusOr<Patch> Patch::Read(const Registry& registry, std::string game,
                                  const v1::PreviewRequest& request) {
  RETURN_IF_ERROR(CheckLimit("ignore", request.ignore_size(), kIgnoredFields, "fields"));
  if (std::ranges::any_of(request.ignore(), &std::string::empty)) {
    return Invalid("ignore: a field needs a name");
  }
  Patch patch;
  patch.game_ = std::move(game);
  patch.profile_ = request.profile();
  patch.ignored_.assign(request.ignore().begin(), request.ignore().end());
  RETURN_IF_ERROR(patch.ReadRules(registry, request));

  ASSIGN_OR_RETURN(const Ruleset* newest, registry.Find(patch.game_));
  if (newest->info().log_only) {
    return Invalid("{} has no rules here that a patch could change", Quote(patch.game_));
  }
  const Ruleset& rules = *patch.RulesFor(newest);
  ASSIGN_OR_RETURN(const MessagePtr whole, WholeProfile(rules, patch.profile_));
  patch.status_on_defaults_ = CheckProfile(rules, *whole, *rules.info().setup);
  return patch;
}

absl::Status Patch::ReadRules(const Registry& registry, const v1::PreviewRequest& request) {
  if (request.has_script()) {
    ASSIGN_OR_RETURN(const uint32_t sandbox, SandboxOnceAdded(registry, request));
    ASSIGN_OR_RETURN(script_, LoadScript(request.script(), sandbox));
    rules_ = script_.get();
    if (game_.empty()) game_ = rules_->info().name;
    if (game_ != rules_->info().name) {
      return Invalid("script: it is the game {}, not {}", Quote(rules_->info().name), Quote(game_));
    }
    ASSIGN_OR_RETURN(const Ruleset* known, registry.Find(game_));
    if (known->info().sandbox == 0) return Invalid("script: {} is built in", Quote(game_));
  }
  if (game_.empty()) return Invalid("filter.game: a patch is for one game, so name it");
  if (request.has_version()) {
    ASSIGN_OR_RETURN(rules_, registry.Find(game_, request.version()));
  }
  return absl::OkStatus();
}

const Ruleset* Patch::RulesFor(const Ruleset* played_under) const {
  return rules_ != nullptr ? rules_ : played_under;
}

absl::StatusOr<MessagePtr> Patch::PatchProfile(const Ruleset& played_under,
                                               std::string_view recorded) const {
  ASSIGN_OR_RETURN(MessagePtr profile,
                   MigrateProfile(played_under, *RulesFor(&played_under), recorded));
  ASSIGN_OR_RETURN(const MessagePtr changes,
                   ReadPayload(profile_, *profile, "profile", limits::kProfileBytes));
  Overlay(*changes, *profile);
  return profile;
}

absl::StatusOr<Fold> Patch::Start(const Terms& recorded, std::vector<Effect>* effects) const {
  Terms terms = recorded;
  terms.ruleset = RulesFor(recorded.ruleset);
  const RulesetInfo& info = terms.ruleset->info();
  if (terms.seats < info.min_seats || terms.seats > info.max_seats) {
    return Invalid("the new rules are not for {} seats", terms.seats);
  }
  ASSIGN_OR_RETURN(const MessagePtr profile, PatchProfile(*recorded.ruleset, recorded.profile));
  ASSIGN_OR_RETURN(const MessagePtr setup, ParseMessage(*info.setup, terms.setup));
  RETURN_IF_ERROR(CheckProfile(*terms.ruleset, *profile, *setup));
  terms.profile = CanonicalBytes(*profile);
  ASSIGN_OR_RETURN(Fold fold, Fold::Start(std::move(terms), effects));
  fold.TakeTimersAsRecorded();
  return fold;
}

absl::Status Patch::Apply(const Ruleset& played_under, Event event, Fold& fold,
                          std::vector<Effect>* effects) const {
  if (event.kind == EventKind::kPropose) {  // Otherwise the swap would undo the patch.
    ASSIGN_OR_RETURN(const MessagePtr profile, PatchProfile(played_under, event.body));
    event.body = CanonicalBytes(*profile);
  }
  return fold.Apply(event, effects);
}

bool Patch::Ignores(std::string_view path) const {
  if (ignored_.empty()) return false;
  const std::string general = WithoutIndexes(path);
  return std::ranges::any_of(ignored_, [&](const std::string& field) {
    return IsWithin(path, field) || IsWithin(general, field);
  });
}

std::string WithoutIndexes(std::string_view path) {
  std::string general;
  for (size_t i = 0; i < path.size(); ++i) {
    general += path[i];
    if (path[i] != '[') continue;
    const size_t end = path.find_first_not_of("0123456789", i + 1);
    if (end != std::string_view::npos && path[end] == ']') i = end - 1;
  }
  return general;
}

}  // namespace scoresheet
