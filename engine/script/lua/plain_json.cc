#include "engine/script/lua/plain_json.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <nlohmann/json.hpp>

namespace scoresheet::script {
namespace {

void RemoveMarks(nlohmann::json& json) {
  if (!json.is_structured()) return;
  for (nlohmann::json& item : json) RemoveMarks(item);
  if (!json.is_object()) return;

  nlohmann::json plain = nlohmann::json::object();
  std::map<int64_t, nlohmann::json> indexed;
  for (auto& [name, value] : json.get_ref<nlohmann::json::object_t&>()) {
    if (!name.starts_with(kKeyMark)) {
      plain[name] = std::move(value);
    } else if (const std::optional<int64_t> index = ParseIndex(name.substr(1))) {
      indexed[*index] = std::move(value);
    } else {
      plain[name.substr(1)] = std::move(value);
    }
  }
  const auto taken = [&](const std::string& name) { return plain.contains(name); };
  for (auto& [index, value] : indexed) plain[PlainName(index, taken)] = std::move(value);
  json = std::move(plain);
}

std::map<std::string, const nlohmann::json*> EntriesOf(const nlohmann::json& table) {
  std::map<std::string, const nlohmann::json*> entries;
  for (size_t place = 0; const auto& [name, value] : table.items()) {
    ++place;
    if (!value.is_null()) entries[table.is_array() ? std::to_string(place) : name] = &value;
  }
  return entries;
}

}  // namespace

std::optional<int64_t> ParseIndex(std::string_view text) {
  int64_t index = 0;
  const std::errc error = std::from_chars(text.data(), text.data() + text.size(), index).ec;
  if (error != std::errc() || std::to_string(index) != text) return std::nullopt;
  return index;
}

std::string PlainName(int64_t index, absl::FunctionRef<bool(const std::string&)> taken) {
  std::string name = std::to_string(index);
  while (taken(name)) name.insert(0, 1, '[').push_back(']');
  return name;
}

std::string WithPlainNames(std::string_view state) {
  constexpr char kMarked[] = {'"', kKeyMark, '\0'};
  if (state.find(kMarked) == std::string_view::npos) return std::string(state);
  nlohmann::json json = nlohmann::json::parse(state, nullptr, /*allow_exceptions=*/false);
  RemoveMarks(json);
  return json.dump();
}

bool SameInLua(const nlohmann::json& a, const nlohmann::json& b) {
  if (a.is_structured() != b.is_structured()) return false;
  if (!a.is_structured()) return a.dump() == b.dump();  // == would take 2^64 - 1 for -1.
  return std::ranges::equal(EntriesOf(a), EntriesOf(b), [](const auto& one, const auto& other) {
    return one.first == other.first && SameInLua(*one.second, *other.second);
  });
}

}  // namespace scoresheet::script
