#include "engine/script/validation.h"

#include <nlohmann/json.hpp>

#include "engine/core/document.h"
#include "engine/core/status.h"
#include "engine/script/fault.h"

namespace scoresheet::script {
namespace {

constexpr size_t kMostProblems = 100;

void AddProblem(std::string_view path, std::string_view message,
                std::vector<v1::Problem>& problems) {
  if (problems.size() == kMostProblems) return;
  v1::Problem& problem = problems.emplace_back();
  problem.set_severity(v1::SEVERITY_ERROR);
  if (!path.empty()) problem.add_paths(Printable(path));
  problem.set_message(Printable(message));
}

std::string_view KindOf(const nlohmann::json& json) {
  return json.is_array()     ? "a list"
         : json.is_object()  ? "an object"
         : json.is_string()  ? "a string"
         : json.is_boolean() ? "true or false"
                             : "a number";
}

// A value must be of the same kind as its default. An empty table may have been meant as either a
// list or an object, and only the outermost object is closed to new keys.
void CheckShape(const nlohmann::json& object, const nlohmann::json& defaults,
                const std::string& prefix, std::vector<v1::Problem>& problems) {
  for (const auto& [key, value] : object.items()) {
    const auto usual = defaults.find(key);
    if (usual == defaults.end()) {
      if (prefix.empty()) AddProblem(key, "the script's profile has no such field", problems);
    } else if (usual->is_object() && value.is_object()) {
      CheckShape(value, *usual, prefix + key + ".", problems);
    } else if (KindOf(value) != KindOf(*usual) &&
               !(usual->is_array() && usual->empty() && value.is_object())) {
      AddProblem(prefix + key, fmt::format("expected {}, found {}", KindOf(*usual), KindOf(value)),
                 problems);
    }
  }
}

// The result has a message for each path, or place in a list.
absl::Status ReadProblems(const Value& result, std::vector<v1::Problem>& problems) {
  constexpr char kExpected[] = "it must return nil, or a table of strings";
  if (result.type() == Value::Type::kNull) return absl::OkStatus();
  const auto add = [&](std::string_view path, const Value& message) {
    if (message.type() != Value::Type::kString) return Invalid("{}", kExpected);
    AddProblem(path, message.text(), problems);
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const bool is_table, result.ForEach(Value::Shape::kAny, add));
  return is_table ? absl::OkStatus() : Invalid("{}", kExpected);
}

absl::Status FindProblems(const ScriptRuleset& rules, const Message& profile,
                          std::vector<v1::Problem>& problems) {
  ASSIGN_OR_RETURN(const nlohmann::json json, ReadDocument(profile));
  ASSIGN_OR_RETURN(const nlohmann::json defaults, ReadDocument(*rules.info().default_profile));
  RETURN_IF_ERROR(CheckInput(json, "profile", Form::kProfile, rules.script().api_version));
  CheckShape(json, defaults, "", problems);
  if (!problems.empty() || !rules.script().Defines(Hook::kValidate)) return absl::OkStatus();
  return rules.Run(Hook::kValidate, {JsonText{DocumentText(profile), Form::kProfile}},
                   [&](const Value& result) { return ReadProblems(result, problems); });
}

}  // namespace

std::vector<v1::Problem> ValidateProfile(const ScriptRuleset& rules, const Message& profile) {
  std::vector<v1::Problem> problems;
  if (const absl::Status status = FindProblems(rules, profile, problems); !status.ok()) {
    AddProblem("", MessageOf(status), problems);
  }
  return problems;
}

}  // namespace scoresheet::script
