#include "services/access/table.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "engine/core/status.h"
#include "services/access/checks.h"
#include "services/access/fields.h"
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

constexpr AccessScope MatchAt(std::string_view path) { return {AccessScope::kNamed, path}; }
constexpr AccessScope kOneMatch = MatchAt("match");
constexpr AccessScope kNoMatch = {AccessScope::kNoMatch};
constexpr AccessScope kManyMatches = {AccessScope::kManyMatches};
constexpr AccessScope kServer = {AccessScope::kServer};

// Whatever its row says, a request's `viewer` is narrowed.
constexpr auto kAccessTable = std::to_array<AccessRule>({
    {"GetCaller", kAnyone, kNoMatch},
    {"IssueToken", kBackend | kAdmin, kOneMatch},
    {"CreateReplayLink", kAuditors | kChallenger, kOneMatch},

    {"CreateMatch", kBackend | kAdmin, MatchAt("spec.match")},
    {"Append", kPlayer | kBackend | kAdmin, kOneMatch, CheckAppendSeats},
    {"AppendStream", kPlayer | kBackend | kAdmin, MatchAt("appends.match"), CheckStreamSeats},
    {"ImportMatches", kChallenger | kBackend | kAdmin, kManyMatches, CheckRunsAreWhole},
    {"SignReceipt", kAnyone, kOneMatch},
    {"CheckReceipt", kAnyone, MatchAt("receipt.match")},
    {"GetTombstone", kAnyone, kOneMatch},
    {"ListSigningKeys", kAnyone, kNoMatch},

    {"CreateChallenge", kBackend | kAdmin, kServer},
    {"GetChallenge", kStudio | kChallenger, kServer},
    {"ListChallenges", kStudio, kServer},
    {"CloseChallenge", kBackend | kAdmin, kServer},
    {"GetLeaderboard", kAuditors | kChallenger | kSpectator, kManyMatches},

    {"ListMatches", kStudio | kSpectator, kManyMatches},
    {"GetMatch", kAnyone, kOneMatch},
    {"GetState", kAnyone, kOneMatch},
    {"ListEvents", kAnyone, kOneMatch, CapWaitAtTokenExpiry},
    {"StreamMatch", kAnyone, kOneMatch},
    {"ExportMatches", kAnyone, MatchAt("matches")},
    {"StreamFeed", kStudio | kSpectator, kManyMatches},
    {"ForkMatch", kAuditors, kManyMatches},

    {"ListEffects", kStudio, MatchAt("filter.match")},
    {"FollowEffects", kAuditors, MatchAt("filter.match")},
    {"QueryStats", kStudio, kServer},
    {"ListFacts", kStudio, kManyMatches},
    {"SummariseMatch", kAnyone, kOneMatch},
    {"Preview", kStudio, kOneMatch},

    {"Verify", kAuditors, MatchAt("matches")},
    {"ReportViews", kPlayer | kBackend | kAdmin, kOneMatch, CheckReportSeats},
    {"ListReports", kAuditors | kPlayer, kOneMatch},
    {"FindDesync", kAuditors | kPlayer, kOneMatch},

    {"ExplainTurn", kAnyone, kOneMatch},
    {"ExplainMatch", kAnyone, kOneMatch},
    {"DiffState", kAnyone, kOneMatch},
    {"ListAttempts", kSupport | kAdmin, kOneMatch},
    {"OpenDispute", kSupport | kAdmin, kOneMatch},
    {"AddDisputeNote", kSupport | kAdmin, kOneMatch},
    {"RedactDisputeNote", kSupport | kAdmin, kOneMatch},
    {"ResolveDispute", kSupport | kAdmin, kOneMatch},
    {"GetDispute", kSupport | kAdmin, kOneMatch},
    {"ListDisputes", kSupport | kAdmin, kOneMatch},
    {"EndMatch", kSupport | kAdmin, kOneMatch},
    {"ExportCase", kSupport | kAdmin, kOneMatch},
    {"ErasePlayer", kAdmin, kManyMatches},
    {"ListAccessLog", kAdmin, kServer},

    {"ListRulesets", kAnyone, kNoMatch},
    {"AddRuleset", kAdmin, kServer},
    {"RetireRuleset", kAdmin, kServer},
    {"GetScript", kStudio, kNoMatch},
    {"GetCatalogue", kAnyone, kNoMatch},
    {"ValidateProfile", kAnyone, kNoMatch},
    {"Inspect", kAnyone, kOneMatch},

    {"SaveProfile", kStudio | kPlayer, kNoMatch, SetLibraryOwner},
    {"ListProfiles", kStudio | kPlayer, kNoMatch, SetLibraryOwner},
    {"GetProfile", kStudio | kPlayer, kNoMatch, SetLibraryOwner},
    {"StarProfile", kStudio | kPlayer, kNoMatch, SetLibraryOwner},
    {"DeleteProfile", kStudio | kPlayer, kNoMatch, SetLibraryOwner},
    {"CreateShareLink", kAnyone, kNoMatch},
    {"OpenShareLink", kAnyone, kNoMatch},

    {"Rebuild", kAdmin, kServer},
    {"Compact", kAdmin, kServer},
    {"RotateSigningKey", kAdmin, kServer},
    {"Backup", kAdmin, kManyMatches},
    {"Prune", kAdmin, kManyMatches},
});

// Beside its own calls, a challenge's player may make those that are open to anyone. CallContext
// holds them to the challenge's runs.
bool HasRole(const AccessRule& rule, const Caller& caller) {
  if (caller.challenge.empty()) return (rule.roles & RoleBit(caller.role)) != 0;
  return (rule.roles & kChallenger) != 0 ||
         (rule.roles == kAnyone && rule.scope.kind != AccessScope::kManyMatches);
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
  return HasRole(*this, caller) && (caller.match.empty() || confinable);
}

absl::Status AccessRule::Apply(const Caller& caller, int64_t now_ms, Message& request) const {
  if (!HasRole(*this, caller)) return Refusal(caller);
  if (!caller.match.empty() && !StaysWithin(caller.match, scope, request)) return Refusal(caller);
  if (!IsAuditor(caller.role)) RETURN_IF_ERROR(NarrowViewer(caller, request));
  return check == nullptr ? absl::OkStatus() : check(caller, now_ms, request);
}

absl::Status AccessRule::Refusal(const Caller& caller) const {
  if (!caller.challenge.empty()) {
    return Refuse(v1::REASON_NOT_ALLOWED, "a challenge's player may not call {}", method);
  }
  if ((roles & RoleBit(caller.role)) == 0) {
    return Refuse(v1::REASON_NOT_ALLOWED, "the role {} may not call {}", RoleName(caller.role),
                  method);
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
