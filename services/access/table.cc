#include "services/access/table.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "engine/core/status.h"
#include "services/access/checks.h"
#include "services/access/fields.h"
#include "services/access/games.h"
#include "services/base/roles.h"

namespace scoresheet {
namespace {

constexpr uint32_t RoleBit(Role role) { return 1U << static_cast<unsigned>(role); }

constexpr uint32_t kPlayer = RoleBit(Role::kPlayer);
constexpr uint32_t kSpectator = RoleBit(Role::kSpectator);
constexpr uint32_t kBackend = RoleBit(Role::kBackend);
constexpr uint32_t kAnalyst = RoleBit(Role::kAnalyst);
constexpr uint32_t kSupport = RoleBit(Role::kSupport);
constexpr uint32_t kAdmin = RoleBit(Role::kAdmin);
constexpr uint32_t kAuditors = kBackend | kSupport | kAdmin;
constexpr uint32_t kStudio = kAuditors | kAnalyst;
constexpr uint32_t kAnyone = kStudio | kPlayer | kSpectator;
constexpr uint32_t kChallenger = kAdmin << 1;  // A player whose token names a challenge.
constexpr uint32_t kReadOnly = 1U << 31;       // The call changes nothing.

constexpr AccessScope MatchAt(std::string_view path) { return {AccessScope::kNamed, path}; }
constexpr AccessScope kOneMatch = MatchAt("match");
constexpr AccessScope kNoMatch = {AccessScope::kNoMatch};
constexpr AccessScope kManyMatches = {AccessScope::kManyMatches};
constexpr AccessScope kServer = {AccessScope::kServer};

constexpr GameScope kNamed = GameScope::kNamed;
constexpr GameScope kFiltered = GameScope::kFiltered;
constexpr GameScope kByHandler = GameScope::kByHandler;

// Whatever its row says, a request's `viewer` is narrowed.
constexpr auto kAccessTable = std::to_array<AccessRule>({
    {"GetCaller", kAnyone | kReadOnly, kNoMatch, kFiltered},
    {"IssueToken", kBackend | kAdmin, kOneMatch, kByHandler},
    {"CreateReplayLink", kAuditors | kChallenger, kOneMatch, kNamed},

    {"CreateMatch", kBackend | kAdmin, MatchAt("spec.match"), kByHandler},
    {"Append", kPlayer | kBackend | kAdmin, kOneMatch, kByHandler, CheckAppendSeats},
    {"AppendStream", kPlayer | kBackend | kAdmin, MatchAt("appends.match"), kByHandler,
     CheckStreamSeats},
    {"ImportMatches", kChallenger | kBackend | kAdmin, kManyMatches, kByHandler, CheckRunsAreWhole},
    {"SignReceipt", kAnyone | kReadOnly, kOneMatch, kNamed},
    {"CheckReceipt", kAnyone | kReadOnly, MatchAt("receipt.match"), kNamed},
    {"GetTombstone", kAnyone | kReadOnly, kOneMatch, kNamed},
    {"ListSigningKeys", kAnyone | kReadOnly, kNoMatch, kFiltered},

    {"CreateChallenge", kBackend | kAdmin, kServer, kByHandler},
    {"GetChallenge", kStudio | kChallenger | kReadOnly, kServer, kByHandler},
    {"ListChallenges", kStudio | kReadOnly, kServer, kByHandler},
    {"CloseChallenge", kBackend | kAdmin, kServer, kByHandler},
    {"GetLeaderboard", kAuditors | kChallenger | kSpectator | kReadOnly, kManyMatches, kByHandler},

    {"ListMatches", kStudio | kSpectator | kReadOnly, kManyMatches, kFiltered},
    {"GetMatch", kAnyone | kReadOnly, kOneMatch, kNamed},
    {"GetState", kAnyone | kReadOnly, kOneMatch, kNamed},
    {"ListEvents", kAnyone | kReadOnly, kOneMatch, kNamed, CapWaitAtTokenExpiry},
    {"StreamMatch", kAnyone | kReadOnly, kOneMatch, kNamed},
    {"ExportMatches", kAnyone | kReadOnly, MatchAt("matches"), kNamed},
    {"StreamFeed", kStudio | kSpectator | kReadOnly, kManyMatches, kFiltered},
    {"ForkMatch", kAuditors, kManyMatches, kNamed},

    {"ListEffects", kStudio | kReadOnly, MatchAt("filter.match"), kFiltered},
    {"FollowEffects", kAuditors | kReadOnly, MatchAt("filter.match"), kFiltered},
    {"QueryStats", kStudio | kReadOnly, kServer, kNamed},
    {"ListFacts", kStudio | kReadOnly, kManyMatches, kNamed},
    {"ExportTables", kStudio | kReadOnly, MatchAt("matches"), kNamed},
    {"SummariseMatch", kAnyone | kReadOnly, kOneMatch, kNamed},
    {"Preview", kStudio | kReadOnly, kOneMatch, kNamed},

    {"Verify", kAuditors | kReadOnly, MatchAt("matches"), kNamed},
    {"ReportViews", kPlayer | kBackend | kAdmin, kOneMatch, kNamed, CheckReportSeats},
    {"ListReports", kAuditors | kPlayer | kReadOnly, kOneMatch, kNamed},
    {"FindDesync", kAuditors | kPlayer | kReadOnly, kOneMatch, kNamed},

    {"ExplainTurn", kAnyone | kReadOnly, kOneMatch, kNamed},
    {"ExplainMatch", kAnyone | kReadOnly, kOneMatch, kNamed},
    {"DiffState", kAnyone | kReadOnly, kOneMatch, kNamed},
    {"ListAttempts", kSupport | kAdmin | kReadOnly, kOneMatch, kFiltered},
    {"StreamPlayerRecord", kSupport | kAdmin | kReadOnly, kManyMatches, kByHandler},
    {"OpenDispute", kSupport | kAdmin, kOneMatch, kNamed},
    {"AddDisputeNote", kSupport | kAdmin, kOneMatch, kNamed},
    {"RedactDisputeNote", kSupport | kAdmin, kOneMatch, kNamed},
    {"ResolveDispute", kSupport | kAdmin, kOneMatch, kNamed},
    {"GetDispute", kSupport | kAdmin | kReadOnly, kOneMatch, kNamed},
    {"ListDisputes", kSupport | kAdmin | kReadOnly, kOneMatch, kFiltered},
    {"EndMatch", kSupport | kAdmin, kOneMatch, kNamed},
    {"ExportCase", kSupport | kAdmin | kReadOnly, kOneMatch, kNamed},
    {"ErasePlayer", kAdmin, kManyMatches},
    {"ListAccessLog", kAdmin | kReadOnly, kServer},

    {"ListRulesets", kAnyone | kReadOnly, kNoMatch, kFiltered},
    {"AddRuleset", kAdmin, kServer, kByHandler},
    {"RetireRuleset", kAdmin, kServer, kNamed},
    {"GetScript", kStudio | kReadOnly, kNoMatch, kNamed},
    {"GetCatalogue", kAnyone | kReadOnly, kNoMatch, kNamed},
    {"ValidateProfile", kAnyone | kReadOnly, kNoMatch, kNamed},
    {"Inspect", kAnyone | kReadOnly, kOneMatch, kNamed},
    {"SetViewerPage", kAdmin, kServer, kNamed},
    {"GetViewerPage", kAnyone | kReadOnly, kNoMatch, kNamed},

    {"SaveProfile", kStudio | kPlayer, kNoMatch, kByHandler, SetLibraryOwner},
    {"ListProfiles", kStudio | kPlayer | kReadOnly, kNoMatch, kFiltered, SetLibraryOwner},
    {"GetProfile", kStudio | kPlayer | kReadOnly, kNoMatch, kByHandler, SetLibraryOwner},
    {"StarProfile", kStudio | kPlayer, kNoMatch, kByHandler, SetLibraryOwner},
    {"DeleteProfile", kStudio | kPlayer, kNoMatch, kByHandler, SetLibraryOwner},
    {"CreateShareLink", kAnyone | kReadOnly, kNoMatch, kNamed},
    {"OpenShareLink", kAnyone | kReadOnly, kNoMatch, kFiltered},

    {"Rebuild", kAdmin, kServer},
    {"Compact", kAdmin, kServer},
    {"RotateSigningKey", kAdmin, kServer},
    {"Backup", kAdmin, kManyMatches},
    {"Prune", kAdmin, kManyMatches, kNamed},
});

// Beside its own calls, a challenge's player may make those that are open to anyone. CallContext
// holds them to the challenge's runs.
bool HasRole(const AccessRule& rule, const Caller& caller) {
  if (caller.challenge.empty()) return (rule.roles & RoleBit(caller.role)) != 0;
  return (rule.roles & kChallenger) != 0 ||
         ((rule.roles & kAnyone) == kAnyone && rule.scope.kind != AccessScope::kManyMatches);
}

bool StaysWithin(const std::string& match, const AccessScope& scope, const Message& request) {
  if (scope.kind != AccessScope::kNamed) return scope.kind == AccessScope::kNoMatch;
  const std::vector<std::string> named = StringsAt(request, scope.path);
  return !named.empty() && std::ranges::count(named, match) == std::ssize(named);
}

}  // namespace

bool AccessRule::Admits(const Caller& caller) const {
  if (caller.role == Role::kOwner) return true;
  const bool confinable = scope.kind == AccessScope::kNoMatch || scope.kind == AccessScope::kNamed;
  return HasRole(*this, caller) && (caller.match.empty() || confinable) &&
         (!caller.read_only || (roles & kReadOnly) != 0) &&
         (!caller.confined_to_games() || games != GameScope::kNever);
}

absl::Status AccessRule::Apply(const Caller& caller, int64_t now_ms, Message& request) const {
  if (!Admits(caller)) return Refusal(caller);
  if (!caller.match.empty() && !StaysWithin(caller.match, scope, request)) return Refusal(caller);
  if (caller.confined_to_games()) RETURN_IF_ERROR(HoldRequestToGames(caller, *this, request));
  if (!IsAuditor(caller.role)) RETURN_IF_ERROR(NarrowViewer(caller, request));
  return check == nullptr ? absl::OkStatus() : check(caller, now_ms, request);
}

absl::Status AccessRule::Refusal(const Caller& caller) const {
  if (!caller.challenge.empty() && !HasRole(*this, caller)) {
    return Refuse(v1::REASON_NOT_ALLOWED, "a challenge's player may not call {}", method);
  }
  if (!HasRole(*this, caller)) {
    return Refuse(v1::REASON_NOT_ALLOWED, "the role {} may not call {}", RoleName(caller.role),
                  method);
  }
  if (caller.read_only && (roles & kReadOnly) == 0) {
    return Refuse(v1::REASON_NOT_ALLOWED, "a read-only token may not call {}", method);
  }
  if (caller.confined_to_games() && games == GameScope::kNever) {
    return Refuse(v1::REASON_NOT_ALLOWED, "{} needs a token that is good for every game", method);
  }
  return Refuse(v1::REASON_NOT_ALLOWED, "the token is good only for calls about match {}",
                Quote(caller.match));
}

std::span<const AccessRule> AccessTable() { return kAccessTable; }

const AccessRule* FindAccessRule(std::string_view method) {
  static const auto* const kByMethod = [] {
    auto* rules = new std::unordered_map<std::string_view, const AccessRule*>();
    for (const AccessRule& rule : kAccessTable) rules->emplace(rule.method, &rule);
    return rules;
  }();
  const auto found = kByMethod->find(method);
  return found == kByMethod->end() ? nullptr : found->second;
}

}  // namespace scoresheet
