#include "services/rules/script_registry.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <optional>
#include <utility>

#include "absl/strings/str_replace.h"
#include "engine/core/bytes.h"
#include "engine/core/document.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "engine/games/log_only/log_only.h"
#include "engine/script/check.h"
#include "engine/script/script.h"
#include "services/base/metrics.h"
#include "services/base/requester.h"
#include "services/base/roles.h"
#include "services/matches/retired.h"
#include "services/rules/rules.h"

namespace scoresheet {
namespace {

metrics::Counter& scripts_loaded =
    metrics::CounterOf("scripts_loaded_total", "Scripts that were loaded from the store.");

// docs/internals/tables.md describes the rows.
constexpr std::string_view kGamePrefix = "game/";
constexpr std::string_view kPastGames = "game0";  // '0' follows '/'.

std::string GameKey(std::string_view name) { return fmt::format("{}{}", kGamePrefix, name); }
std::string_view HashOf(std::string_view version) { return version.substr(0, version.find('-')); }
std::string ScriptKey(std::string_view version) {
  return fmt::format("script/{}", HashOf(version));
}
std::string DeclarationsKey(std::string_view version) { return fmt::format("info/{}", version); }
std::string DraftKey(std::string_view version) { return fmt::format("draft/{}", version); }

// What a listing shows of a script, which otherwise only running it would tell.
Row DeclarationsRow(const RulesetInfo& info) {
  return {Table::kScripts, DeclarationsKey(info.version),
          Encode(info.summary, info.min_seats, info.max_seats, info.sandbox,
                 DocumentText(*info.default_profile))};
}

// A game's versions, the newest last. There are none if it has no row.
absl::StatusOr<std::vector<std::string>> DecodeVersions(std::string_view name,
                                                        const std::optional<std::string>& row) {
  std::vector<std::string> versions;
  if (row && !Decode(*row, versions)) {
    return Damaged("the list of the versions of {} does not decode", Quote(name));
  }
  return versions;
}

struct StoredScript {
  uint32_t sandbox = 0;  // The one that it was added in.
  std::string source;
};

absl::StatusOr<StoredScript> ReadScript(const Store& store, std::string_view version) {
  ASSIGN_OR_RETURN(const auto row, store.Get(Table::kScripts, ScriptKey(version)));
  StoredScript script;
  if (!row || !Decode(*row, script.sandbox, script.source)) {
    return Damaged("script {} is missing, or does not decode", Quote(version));
  }
  return script;
}

// What a script printed may tell its secrets, so only the operator sees it. A player can repeat a
// fault at will, so it is logged at most once a second.
void LogFault(const ScriptReport& report) {
  static std::atomic<std::time_t> last_logged;
  if (report.fault.ok() || report.printed.empty()) return;
  if (const std::time_t now = std::time(nullptr); last_logged.exchange(now) == now) return;
  spdlog::warn("{}; it had printed \"{}\"", MessageOf(report.fault),
               absl::StrReplaceAll(std::string(report.printed), {{"\n", "\\n"}}));
}

absl::StatusOr<std::shared_ptr<const Ruleset>> LoadStored(const Store& store, std::string_view name,
                                                          std::string_view version) {
  if (version == log_only::kNamedVersion) return log_only::NewNamedRules(name);
  scripts_loaded.Increment();
  ASSIGN_OR_RETURN(StoredScript stored, ReadScript(store, version));
  const std::optional<ScriptVersion> named = ScriptVersion::Parse(version);
  if (!named) return Damaged("{} is no version of a script", Quote(version));
  if (LanguageOf(named->sandbox) != LanguageOf(stored.sandbox)) {
    return Refuse(v1::REASON_UNKNOWN_GAME, "{} has no version {}: that script runs in sandbox {}",
                  name, version, stored.sandbox);
  }
  auto script = LoadScript(std::move(stored.source), named->sandbox, Pass::kReplay, LogFault);
  if (!script.ok()) return Within(fmt::format("stored script {}", version), script.status());
  if ((*script)->info().version != version || (*script)->info().name != name) {
    return Damaged("script {} of {} is not as it was added", Quote(version), Quote(name));
  }
  return script;
}

// One attempt to make a script its game's newest, or a draft. STALE_STATE if another add came
// first.
absl::StatusOr<v1::AddRulesetResponse> AddVersion(Store& store, const RulesetInfo& info,
                                                  const std::string& source, bool draft) {
  const std::string key = GameKey(info.name);
  ASSIGN_OR_RETURN(const auto as_read, store.Get(Table::kScripts, key));
  ASSIGN_OR_RETURN(std::vector<std::string> versions, DecodeVersions(info.name, as_read));

  v1::AddRulesetResponse response;
  if (!versions.empty()) response.set_previous_version(versions.back());
  response.set_duplicate(std::erase(versions, info.version) > 0);
  ASSIGN_OR_RETURN(const bool retired, IsRetired(store, info.version));
  if (draft && retired) {
    return Refuse(v1::REASON_NOT_ALLOWED,
                  "draft: version {} of {} is retired. Add it without `draft` to bring it back, as "
                  "the newest",
                  info.version, info.name);
  }
  const bool is_newest = response.previous_version() == info.version;
  if ((is_newest && !retired) || (draft && response.duplicate())) return response;
  if (is_newest) response.clear_previous_version();  // No new match could have it.
  if (draft && versions.empty()) {
    return Invalid("draft: {} has no version yet, so its first cannot be a draft",
                   Quote(info.name));
  }
  if (info.log_only && !response.duplicate() && !versions.empty()) {
    return Invalid("log_only: {} has rules, which new matches would lose; choose another name",
                   Quote(info.name));
  }
  if (!info.log_only && response.previous_version() == log_only::kNamedVersion) {
    return Invalid(
        "name: {} is a log-only game, whose actions these rules would judge; choose another name",
        Quote(info.name));
  }

  versions.insert(versions.end() - (draft ? 1 : 0), info.version);
  Transaction transaction{.conditions = {{Table::kScripts, key, as_read}},
                          .writes = {{Table::kScripts, key, Encode(versions)},
                                     {Table::kScripts, DraftKey(info.version),
                                      draft ? std::optional("") : std::nullopt},
                                     {Table::kScripts, RetiredRow(info.version).key}}};
  if (!response.duplicate() && !info.log_only) {
    transaction.writes.push_back(
        {Table::kScripts, ScriptKey(info.version), Encode(info.sandbox, source)});
    transaction.writes.push_back(DeclarationsRow(info));
  }
  RETURN_IF_ERROR(store.CommitAndWait(std::move(transaction)));
  return response;
}

// One attempt. If it was the newest, the newest that is neither retired nor a draft takes its
// place.
absl::StatusOr<v1::RetireRulesetResponse> Retire(Store& store, const RulesetInfo& info) {
  const std::string key = GameKey(info.name);
  ASSIGN_OR_RETURN(const auto as_read, store.Get(Table::kScripts, key));
  ASSIGN_OR_RETURN(std::vector<std::string> versions, DecodeVersions(info.name, as_read));
  v1::RetireRulesetResponse response;
  Transaction transaction{.conditions = {{Table::kScripts, key, as_read}},
                          .writes = {RetiredRow(info.version)}};
  for (auto version = versions.rbegin(); version != versions.rend(); ++version) {
    ASSIGN_OR_RETURN(const bool retired, IsRetired(store, *version));
    ASSIGN_OR_RETURN(const auto draft, store.Get(Table::kScripts, DraftKey(*version)));
    if (retired || draft || HashOf(*version) == HashOf(info.version)) continue;
    response.set_newest_version(*version);
    transaction.conditions.push_back({Table::kScripts, RetiredRow(*version).key});
    std::rotate(versions.rbegin(), version, version + 1);
    break;
  }
  transaction.writes.push_back({Table::kScripts, key, Encode(versions)});
  RETURN_IF_ERROR(store.CommitAndWait(std::move(transaction)));
  return response;
}

}  // namespace

absl::StatusOr<v1::AddRulesetResponse> ScriptRegistry::AddRuleset(
    const Caller& caller, const v1::AddRulesetRequest& request) {
  if (!request.log_only().empty()) {
    RETURN_IF_ERROR(CheckCovers(caller, request.log_only()));
    return AddLogOnly(request);
  }
  RETURN_IF_ERROR(CheckLimit("a script", request.source().size(), limits::kScriptBytes, "bytes"));

  // Stored bytes are a rollback. They keep the sandbox that they came with, and skip the check.
  ASSIGN_OR_RETURN(const uint32_t newest, NewestSandbox(request.language()));
  ScriptVersion version = ScriptVersion::Of(request.source(), newest);
  ASSIGN_OR_RETURN(const auto known, store_.Get(Table::kScripts, ScriptKey(version.hash)));
  if (known) {
    ASSIGN_OR_RETURN(const StoredScript stored, ReadScript(store_, version.hash));
    version.sandbox = stored.sandbox;
  }
  ASSIGN_OR_RETURN(const auto script, LoadScript(request.source(), version.sandbox));
  const RulesetInfo& info = script->info();
  RETURN_IF_ERROR(CheckCovers(caller, info.name));
  RETURN_IF_ERROR(CheckNotBuiltIn(info.name));
  if (!known && !request.no_check()) RETURN_IF_ERROR(CheckSilentFaults(*script));

  const auto add = [&] { return AddVersion(store_, info, request.source(), request.draft()); };
  ASSIGN_OR_RETURN(v1::AddRulesetResponse response, RetryOnConflict(add));

  ASSIGN_OR_RETURN(*response.mutable_ruleset(), Describe(info.name, info.version, request.form()));
  return response;
}

absl::StatusOr<v1::AddRulesetResponse> ScriptRegistry::AddLogOnly(
    const v1::AddRulesetRequest& request) {
  if (!request.source().empty()) return Invalid("give source or log_only, not both");
  RETURN_IF_ERROR(Within("log_only", CheckGameName(request.log_only())));
  RETURN_IF_ERROR(CheckNotBuiltIn(request.log_only()));
  const auto rules = log_only::NewNamedRules(request.log_only());
  const auto add = [&] { return AddVersion(store_, rules->info(), "", request.draft()); };
  ASSIGN_OR_RETURN(v1::AddRulesetResponse response, RetryOnConflict(add));
  *response.mutable_ruleset() = PresentRuleset(rules->info(), request.form());
  return response;
}

absl::StatusOr<v1::RetireRulesetResponse> ScriptRegistry::RetireRuleset(
    const v1::RetireRulesetRequest& request) {
  if (request.version().empty()) return Invalid("version: it is required");
  ASSIGN_OR_RETURN(const Ruleset* ruleset, Find(request.game(), request.version()));
  if (ruleset->info().sandbox == 0) {
    return Invalid("game: {} has no script, and only a script can be retired", request.game());
  }
  return RetryOnConflict([&] { return Retire(store_, ruleset->info()); });
}

absl::Status ScriptRegistry::CheckNotBuiltIn(std::string_view name) const {
  ASSIGN_OR_RETURN(const Ruleset* built_in, Registry::Lookup(name, ""));
  if (built_in == nullptr) return absl::OkStatus();
  return Invalid("name: {} is a built-in game; give yours another name", Quote(name));
}

absl::StatusOr<v1::GetScriptResponse> ScriptRegistry::GetScript(
    const v1::GetScriptRequest& request) const {
  ASSIGN_OR_RETURN(const Ruleset* ruleset, Find(request.game(), request.version()));
  const RulesetInfo& info = ruleset->info();
  if (info.log_only)
    return Invalid("game: {} is log-only: it has no script, and no rules for bots", info.name);
  if (info.sandbox == 0) {
    return Invalid("game: {} is built in, and has no script: use the server's own program",
                   info.name);
  }
  ASSIGN_OR_RETURN(StoredScript script, ReadScript(store_, info.version));

  v1::GetScriptResponse response;
  response.set_version(info.version);
  response.set_sandbox(info.sandbox);
  response.set_source(std::move(script.source));
  return response;
}

absl::StatusOr<v1::Ruleset> ScriptRegistry::Describe(const std::string& name,
                                                     const std::string& version,
                                                     v1::PayloadForm form) const {
  ASSIGN_OR_RETURN(const Ruleset* built_in, Registry::Lookup(name, version));
  if (built_in != nullptr) return PresentRuleset(built_in->info(), form);

  if (version == log_only::kNamedVersion) {
    return PresentRuleset(log_only::NewNamedRules(name)->info(), form);
  }

  ASSIGN_OR_RETURN(v1::Ruleset shown, DescribeScript(name, version, form));
  ASSIGN_OR_RETURN(const auto draft, store_.Get(Table::kScripts, DraftKey(version)));
  ASSIGN_OR_RETURN(const bool retired, IsRetired(store_, version));
  shown.set_draft(draft.has_value());
  shown.set_retired(retired);
  return shown;
}

absl::StatusOr<v1::Ruleset> ScriptRegistry::DescribeScript(const std::string& name,
                                                           const std::string& version,
                                                           v1::PayloadForm form) const {
  v1::Document profile;
  RulesetInfo info{
      .name = name, .version = version, .action = &profile, .default_profile = &profile};
  ASSIGN_OR_RETURN(const auto row, store_.Get(Table::kScripts, DeclarationsKey(version)));
  if (row && Decode(*row, info.summary, info.min_seats, info.max_seats, info.sandbox,
                    *profile.mutable_json())) {
    return PresentRuleset(info, form);
  }
  RETURN_IF_ERROR(CheckCancelled());
  ASSIGN_OR_RETURN(const auto script, LoadStored(store_, name, version));
  store_.Commit({.writes = {DeclarationsRow(script->info())}},
                [](const absl::Status&) {});  // Else the next listing will.
  return PresentRuleset(script->info(), form);
}

absl::StatusOr<Registry::Versions> ScriptRegistry::ListVersions() const {
  ASSIGN_OR_RETURN(Versions games, Registry::ListVersions());
  const auto add_game = [&games](const Row& row) -> absl::Status {
    const std::string name = row.key.substr(kGamePrefix.size());
    ASSIGN_OR_RETURN(const auto versions, DecodeVersions(name, row.value));
    games[name].insert(games[name].begin(), versions.begin(), versions.end());
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(store_.ForEachRow(Table::kScripts, kGamePrefix, kPastGames, add_game));
  return games;
}

absl::StatusOr<size_t> ScriptRegistry::CountVersions(std::string_view name) const {
  ASSIGN_OR_RETURN(const size_t built_in, Registry::CountVersions(name));
  if (built_in > 0) return built_in;
  ASSIGN_OR_RETURN(const auto row, store_.Get(Table::kScripts, GameKey(name)));
  ASSIGN_OR_RETURN(const auto versions, DecodeVersions(name, row));
  return versions.size();
}

absl::StatusOr<const Ruleset*> ScriptRegistry::Lookup(std::string_view name,
                                                      std::string_view version) const {
  // A game that is built in after a script had its name becomes its newest version, and the
  // script's matches still find theirs below.
  ASSIGN_OR_RETURN(const Ruleset* known, Registry::Lookup(name, version));
  if (known == nullptr) known = Cached(name, version);
  if (known != nullptr) return known;

  ASSIGN_OR_RETURN(const auto row, store_.Get(Table::kScripts, GameKey(name)));
  ASSIGN_OR_RETURN(const auto versions, DecodeVersions(name, row));
  if (version.empty() && !versions.empty()) return Load(name, versions.back());
  if (std::ranges::count(versions, version) > 0) return Load(name, version);

  // A stored source runs in any sandbox that a version names, so that an export from a store which
  // added it earlier, or later, imports to the same digests.
  if (!ScriptVersion::Parse(version) ||
      std::ranges::find(versions, HashOf(version), HashOf) == versions.end()) {
    return nullptr;
  }
  return Load(name, version);
}

absl::StatusOr<const Ruleset*> ScriptRegistry::Load(std::string_view name,
                                                    std::string_view version) const {
  if (const Ruleset* cached = Cached(name, version)) return cached;

  // Without the lock, so that a slow script blocks no other game. Of two that race, one is kept.
  ASSIGN_OR_RETURN(auto script, LoadStored(store_, name, version));
  const MutexLock lock(mutex_);
  return loaded_.emplace(std::pair(name, version), std::move(script)).first->second.get();
}

const Ruleset* ScriptRegistry::Cached(std::string_view name, std::string_view version) const {
  const MutexLock lock(mutex_);
  const auto found = loaded_.find({std::string(name), std::string(version)});
  return found != loaded_.end() ? found->second.get() : nullptr;
}

}  // namespace scoresheet
