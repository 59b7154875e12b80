#include "services/rules/rules.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "engine/core/document.h"
#include "engine/core/limits.h"
#include "engine/core/payload.h"
#include "engine/core/profile.h"
#include "engine/core/status.h"
#include "services/rules/named_profile.h"

namespace scoresheet {
namespace {

constexpr uint32_t kMaxStacks = 1000;

// Budgets for the parts of a reply, which together stay below 4 MiB.
constexpr size_t kReplyProfileBytes = 2 * limits::kMiB;
constexpr size_t kReplyRulesetBytes = 1792 * limits::kKiB;
constexpr size_t kReplyProblemBytes = limits::kMiB;
constexpr size_t kReplyFixBytes = 768 * limits::kKiB;

bool HasError(std::span<const v1::Problem> problems) {
  return std::any_of(problems.begin(), problems.end(), [](const v1::Problem& problem) {
    return problem.severity() == v1::SEVERITY_ERROR;
  });
}

void AddNote(v1::Severity severity, std::string message, v1::ValidateProfileResponse& response) {
  v1::Problem& note = *response.add_problems();
  note.set_severity(severity);
  note.set_message(std::move(message));
}

// Puts each fix's profile in `form`, and drops the fixes past the budget.
absl::Status ConvertFixes(const Message& prototype, v1::PayloadForm form,
                          v1::ValidateProfileResponse& response) {
  size_t bytes = 0;
  for (v1::Problem& problem : *response.mutable_problems()) {
    if (problem.has_fix() && bytes <= kReplyFixBytes) {
      ASSIGN_OR_RETURN(const MessagePtr fixed,
                       ParseMessage(prototype, problem.fix().profile().proto()));
      *problem.mutable_fix()->mutable_profile() = ToPayload(*fixed, form);
      bytes += problem.fix().ByteSizeLong();
    }
    if (bytes > kReplyFixBytes) problem.clear_fix();
  }
  return absl::OkStatus();
}

void AddProblems(std::span<v1::Problem> problems, v1::ValidateProfileResponse& response) {
  for (size_t bytes = 0; !problems.empty(); problems = problems.subspan(1)) {
    bytes += problems.front().ByteSizeLong() - problems.front().fix().ByteSizeLong();
    if (bytes > kReplyProblemBytes) break;
    *response.add_problems() = std::move(problems.front());
  }
  if (problems.empty()) return;
  AddNote(HasError(problems) ? v1::SEVERITY_ERROR : v1::SEVERITY_WARNING,
          fmt::format("and {} more problems, which do not fit in one reply", problems.size()),
          response);
}

}  // namespace

v1::Ruleset PresentRuleset(const RulesetInfo& info, v1::PayloadForm form) {
  v1::Ruleset shown;
  shown.set_name(info.name);
  shown.set_version(info.version);
  shown.set_summary(info.summary);
  shown.set_min_seats(info.min_seats);
  shown.set_max_seats(info.max_seats);
  shown.set_sandbox(info.sandbox);
  shown.set_log_only(info.log_only);
  if (!IsDocument(*info.action)) {
    shown.set_proto_package(info.action->GetDescriptor()->file()->package());
  }
  *shown.mutable_default_profile() = ToPayload(*info.default_profile, form);
  return shown;
}

absl::StatusOr<v1::ListRulesetsResponse> ListRulesets(const ScriptRegistry& registry,
                                                      const v1::ListRulesetsRequest& request) {
  size_t skip = 0;
  if (!request.cursor().empty() && !absl::SimpleAtoi(request.cursor(), &skip)) {
    return Refuse(v1::REASON_INVALID_CURSOR, "{} is no cursor of a list of rulesets",
                  Quote(request.cursor()));
  }
  ASSIGN_OR_RETURN(const Registry::Versions games, registry.ListVersions());
  v1::ListRulesetsResponse response;
  size_t place = 0;
  size_t profile_bytes = 0;
  size_t other_bytes = 0;
  for (const auto& [name, versions] : games) {
    for (const std::string& version : versions) {
      if (other_bytes > kReplyRulesetBytes) {
        response.set_next_cursor(std::to_string(place));
        return response;
      }
      if (place++ < skip) continue;
      v1::Ruleset& listed = *response.add_rulesets();
      ASSIGN_OR_RETURN(listed, registry.Describe(name, version, request.form()));
      const size_t bytes = listed.default_profile().ByteSizeLong();
      other_bytes += listed.ByteSizeLong() - bytes;
      if (profile_bytes + bytes > kReplyProfileBytes) {
        listed.clear_default_profile();
      } else {
        profile_bytes += bytes;
      }
    }
  }
  return response;
}

absl::StatusOr<v1::GetCatalogueResponse> GetCatalogue(const Registry& registry,
                                                      const v1::GetCatalogueRequest& request) {
  ASSIGN_OR_RETURN(const Ruleset* ruleset, registry.Find(request.game(), request.version()));
  if (request.stacks() > kMaxStacks) {
    return Invalid("stacks: {} is outside the range 1 to {}", request.stacks(), kMaxStacks);
  }
  ASSIGN_OR_RETURN(const MessagePtr profile, ValidProfile(*ruleset, request.profile()));

  v1::GetCatalogueResponse response;
  for (v1::CatalogueEntry& entry : ruleset->Catalogue(*profile, std::max(request.stacks(), 1U))) {
    *response.add_entries() = std::move(entry);
  }
  return response;
}

absl::StatusOr<v1::ValidateProfileResponse> ValidateProfile(
    const Registry& registry, const v1::ValidateProfileRequest& request) {
  ASSIGN_OR_RETURN(const Ruleset* ruleset, registry.Find(request.game(), request.version()));
  ASSIGN_OR_RETURN(const MessagePtr profile, WholeProfile(*ruleset, request.profile()));
  ASSIGN_OR_RETURN(const MessagePtr setup, ReadPayload(request.setup(), *ruleset->info().setup,
                                                       "setup", limits::kSetupBytes));
  std::vector<v1::Problem> problems = ruleset->Validate(*profile, *setup);

  v1::ValidateProfileResponse response;
  response.set_valid(!HasError(problems));
  AddProblems(problems, response);
  RETURN_IF_ERROR(ConvertFixes(*profile, request.form(), response));

  *response.mutable_profile() = ToPayload(*profile, request.form());
  if (response.profile().ByteSizeLong() > kReplyProfileBytes) {
    response.clear_profile();
    AddNote(v1::SEVERITY_WARNING,
            "the whole profile does not fit in the reply as JSON; ask for the proto form",
            response);
  }
  return response;
}

}  // namespace scoresheet
