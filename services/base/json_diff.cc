#include "services/base/json_diff.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "absl/strings/ascii.h"
#include "engine/core/json.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

std::string JsonText(const nlohmann::json* value) {
  if (value == nullptr) return "";
  return value->dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// A key that could be misread as a path is quoted: `hands["a.b"]`.
std::string MemberPath(const std::string& path, const std::string& key) {
  const auto plain = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
  if (!key.empty() && std::ranges::all_of(key, plain)) return path.empty() ? key : path + "." + key;
  const nlohmann::json quoted = key;
  return fmt::format("{}[{}]", path, JsonText(&quoted));
}

const nlohmann::json* Member(const nlohmann::json& object, const std::string& key) {
  const auto found = object.find(key);
  return found == object.end() ? nullptr : &*found;
}

const nlohmann::json* Element(const nlohmann::json& list, size_t place) {
  return place < list.size() ? &list[place] : nullptr;
}

// A side is null where it has no such field.
void CollectChanges(const std::string& path, const nlohmann::json* before,
                    const nlohmann::json* after, std::vector<v1::FieldChange>& changes) {
  const bool both = before != nullptr && after != nullptr;
  if (both && *before == *after) return;
  if (both && before->is_object() && after->is_object()) {
    std::set<std::string> keys;
    for (const auto& member : before->items()) keys.insert(member.key());
    for (const auto& member : after->items()) keys.insert(member.key());
    for (const std::string& key : keys) {
      CollectChanges(MemberPath(path, key), Member(*before, key), Member(*after, key), changes);
    }
  } else if (both && before->is_array() && after->is_array()) {
    for (size_t i = 0; i < std::max(before->size(), after->size()); ++i) {
      CollectChanges(fmt::format("{}[{}]", path, i), Element(*before, i), Element(*after, i),
                     changes);
    }
  } else {
    v1::FieldChange& change = changes.emplace_back();
    change.set_path(path);
    change.set_before(JsonText(before));
    change.set_after(JsonText(after));
  }
}

std::string ShortValue(const std::string& json) {
  constexpr size_t kShownBytes = 60;
  return json.empty() ? "(none)" : Truncate(json, kShownBytes);
}

}  // namespace

std::vector<v1::FieldChange> DiffJson(const nlohmann::json& before, const nlohmann::json& after) {
  std::vector<v1::FieldChange> changes;
  CollectChanges("", &before, &after, changes);
  return changes;
}

std::vector<v1::FieldChange> DiffMessages(const Message& before, const Message& after) {
  const auto parse = [](const Message& message) {
    return nlohmann::json::parse(ToJson(message), nullptr, /*allow_exceptions=*/false);
  };
  return DiffJson(parse(before), parse(after));
}

std::string ChangeText(const v1::FieldChange& change) {
  return fmt::format("{}: {} -> {}", change.path(), ShortValue(change.before()),
                     ShortValue(change.after()));
}

}  // namespace scoresheet
