#include <nlohmann/json.hpp>

#include "engine/core/document.h"
#include "engine/core/status.h"
#include "engine/script/game.h"
#include "engine/script/lua/stack.h"
#include "engine/script/lua/tables.h"
#include "engine/script/lua/values.h"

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

// Reads the table on top of the stack, which has a message for each path or place in a list.
void ReadProblems(lua_State* lua, std::vector<v1::Problem>& problems) {
  constexpr char kExpected[] = "it must return nil, or a table of strings";
  if (lua_isnil(lua, -1)) return;
  const auto keys = lua_istable(lua, -1) ? SortedKeys(lua, -1) : std::nullopt;
  if (!keys) Raise(lua, kExpected);
  for (const Key& key : *keys) {
    PushKey(lua, key);
    if (lua_rawget(lua, -2) != LUA_TSTRING) Raise(lua, kExpected);
    const auto* path = std::get_if<std::string_view>(&key);
    AddProblem(path != nullptr ? *path : "", ToText(lua, -1), problems);
    lua_pop(lua, 1);
  }
}

absl::Status FindProblems(const Program& program, const Message& profile,
                          std::vector<v1::Problem>& problems) {
  ASSIGN_OR_RETURN(const nlohmann::json json, ReadDocument(profile));
  ASSIGN_OR_RETURN(const nlohmann::json defaults, ReadDocument(*program.info().default_profile));
  RETURN_IF_ERROR(CheckInput(json, "profile"));
  CheckShape(json, defaults, "", problems);
  if (!problems.empty() || !program.Defines(Entry::kValidate)) return absl::OkStatus();
  return program.Run(
      Entry::kValidate, nullptr, [&](lua_State* lua) { PushChecked(lua, DocumentText(profile)); },
      [&](lua_State* lua) { ReadProblems(lua, problems); });
}

}  // namespace

std::vector<v1::Problem> ValidateProfile(const Program& program, const Message& profile) {
  std::vector<v1::Problem> problems;
  if (const absl::Status status = FindProblems(program, profile, problems); !status.ok()) {
    AddProblem("", MessageOf(status), problems);
  }
  return problems;
}

}  // namespace scoresheet::script
