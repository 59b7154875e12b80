#include "engine/core/profile.h"

#include <algorithm>
#include <cstdlib>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/core/limits.h"
#include "engine/core/payload.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

using google::protobuf::FieldDescriptor;

// One step of a path: a field, and an index if it is a list.
struct PathStep {
  const FieldDescriptor* field = nullptr;
  int index = 0;
};

std::vector<PathStep> ParsePath(const Message& root, std::string_view path) {
  std::vector<PathStep> steps;
  const google::protobuf::Descriptor* type = root.GetDescriptor();
  for (const absl::string_view part : absl::StrSplit(absl::string_view(path.data(), path.size()),
                                                     absl::ByAnyChar(".[]"), absl::SkipEmpty())) {
    if (int index = 0; absl::SimpleAtoi(part, &index)) {
      steps.back().index = index;
      continue;
    }
    const FieldDescriptor* field = type->FindFieldByName(std::string{part});
    if (field == nullptr) std::abort();  // Paths come from a ruleset's code, never from users.
    steps.push_back({field});
    type = field->message_type();
  }
  return steps;
}

int64_t GetInteger(const Message& message, std::span<const PathStep> steps) {
  const auto& [field, index] = steps.front();
  const auto& reflection = *message.GetReflection();
  if (steps.size() > 1) {
    return GetInteger(field->is_repeated() ? reflection.GetRepeatedMessage(message, field, index)
                                           : reflection.GetMessage(message, field),
                      steps.subspan(1));
  }
  if (field->cpp_type() == FieldDescriptor::CPPTYPE_INT64)
    return reflection.GetInt64(message, field);
  if (field->cpp_type() == FieldDescriptor::CPPTYPE_INT32)
    return reflection.GetInt32(message, field);
  return reflection.GetUInt32(message, field);
}

void SetInteger(Message& message, std::span<const PathStep> steps, int64_t value) {
  const auto& [field, index] = steps.front();
  const auto& reflection = *message.GetReflection();
  if (steps.size() > 1) {
    SetInteger(field->is_repeated() ? *reflection.MutableRepeatedMessage(&message, field, index)
                                    : *reflection.MutableMessage(&message, field),
               steps.subspan(1), value);
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_INT64) {
    reflection.SetInt64(&message, field, value);
  } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_INT32) {
    reflection.SetInt32(&message, field, static_cast<int32_t>(value));
  } else {
    reflection.SetUInt32(&message, field, static_cast<uint32_t>(value));
  }
}

}  // namespace

absl::StatusOr<MessagePtr> WholeProfile(const Ruleset& ruleset, const v1::Payload& patch) {
  const Message& defaults = *ruleset.info().default_profile;
  ASSIGN_OR_RETURN(const MessagePtr differences,
                   ReadPayload(patch, defaults, "profile", limits::kProfileBytes));
  MessagePtr profile(defaults.New());
  profile->CopyFrom(defaults);
  Overlay(*differences, *profile);
  return profile;
}

absl::Status CheckProfile(const Ruleset& ruleset, const Message& profile, const Message& setup) {
  constexpr size_t kErrorsShown = 10;
  std::vector<std::string> errors;
  for (const v1::Problem& problem : ruleset.Validate(profile, setup)) {
    if (problem.severity() != v1::SEVERITY_ERROR) continue;
    const std::string paths = absl::StrJoin(problem.paths(), ", ");
    errors.push_back(paths.empty() ? problem.message() : paths + ": " + problem.message());
  }
  if (errors.empty()) return absl::OkStatus();
  if (errors.size() > kErrorsShown) {
    errors[kErrorsShown] = fmt::format("and {} more", errors.size() - kErrorsShown);
    errors.resize(kErrorsShown + 1);
  }
  return Refuse(v1::REASON_INVALID_PROFILE, "profile: {}", absl::StrJoin(errors, "; "));
}

void ProblemList::Add(v1::Severity severity, const std::vector<std::string>& paths,
                      std::string_view message, std::string_view fix, const Mend& mend) {
  v1::Problem& problem = problems_.emplace_back();
  problem.set_severity(severity);
  problem.mutable_paths()->Add(paths.begin(), paths.end());
  problem.set_message(std::string(message));

  // Each fix is a whole profile, so a huge profile full of problems gets only its first fixes.
  constexpr size_t kFixBudgetBytes = 128 * limits::kKiB;
  if (!mend || fix_bytes_ > kFixBudgetBytes) return;
  const MessagePtr mended(profile_.New());
  mended->CopyFrom(profile_);
  mend(*mended);
  problem.mutable_fix()->set_description(std::string(fix));
  *problem.mutable_fix()->mutable_profile() = ToPayload(*mended);
  fix_bytes_ += problem.fix().ByteSizeLong();
}

void ProblemList::CheckRange(std::string_view path, int64_t low, int64_t high) {
  const std::vector<PathStep> steps = ParsePath(profile_, path);
  const int64_t value = GetInteger(profile_, steps);
  const int64_t clamped = std::clamp(value, low, high);
  if (value == clamped) return;
  Add(v1::SEVERITY_ERROR, {std::string(path)},
      fmt::format("{} is outside the range {} to {}", value, low, high),
      fmt::format("clamp it to {}", clamped),
      [&](Message& profile) { SetInteger(profile, steps, clamped); });
}

}  // namespace scoresheet
