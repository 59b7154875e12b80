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

const nlohmann::json* Member(const nlohmann::json& object, const std::string& key) {
  const auto found = object.find(key);
  return found == object.end() ? nullptr : &*found;
}

const nlohmann::json* Element(const nlohmann::json& list, size_t index) {
  return index < list.size() ? &list[index] : nullptr;
}

void AppendKey(const std::string& key, std::string_view unquoted, std::string& path) {
  const auto plain = [&](char c) {
    return absl::ascii_isalnum(c) || unquoted.find(c) != std::string_view::npos;
  };
  if (key.empty() || !std::ranges::all_of(key, plain)) {
    const nlohmann::json quoted = key;
    path += fmt::format("[{}]", JsonText(&quoted));
  } else {
    path += path.empty() ? key : "." + key;
  }
}

void VisitDifferences(const nlohmann::json* before, const nlohmann::json* after,
                      std::string_view unquoted, std::string& path, DifferenceVisitor visit) {
  const bool same_type = before != nullptr && after != nullptr && before->type() == after->type();
  const size_t length = path.size();
  if (same_type && before->is_object()) {
    std::set<std::string> keys;
    for (const auto& member : before->items()) keys.insert(member.key());
    for (const auto& member : after->items()) keys.insert(member.key());
    for (const std::string& key : keys) {
      AppendKey(key, unquoted, path);
      VisitDifferences(Member(*before, key), Member(*after, key), unquoted, path, visit);
      path.resize(length);
    }
  } else if (same_type && before->is_array()) {
    for (size_t i = 0; i < std::max(before->size(), after->size()); ++i) {
      path += fmt::format("[{}]", i);
      VisitDifferences(Element(*before, i), Element(*after, i), unquoted, path, visit);
      path.resize(length);
    }
  } else if (!same_type || *before != *after) {
    visit(path, before, after);
  }
}

std::string ShortValue(const std::string& json) {
  constexpr size_t kShownBytes = 60;
  return json.empty() ? "(none)" : Truncate(json, kShownBytes);
}

}  // namespace

void ForEachDifference(const nlohmann::json& before, const nlohmann::json& after,
                       std::string_view unquoted, DifferenceVisitor visit) {
  std::string path;
  VisitDifferences(&before, &after, unquoted, path, visit);
}

std::vector<v1::FieldChange> DiffJson(const nlohmann::json& before, const nlohmann::json& after) {
  std::vector<v1::FieldChange> changes;
  ForEachDifference(before, after, "_-", [&](const auto& path, const auto* from, const auto* to) {
    v1::FieldChange& change = changes.emplace_back();
    change.set_path(path);
    change.set_before(JsonText(from));
    change.set_after(JsonText(to));
  });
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
