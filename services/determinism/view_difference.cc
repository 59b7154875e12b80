#include "services/determinism/view_difference.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <string>

#include "absl/strings/ascii.h"
#include "engine/core/json.h"
#include "engine/core/status.h"
#include "services/base/canonical_json.h"

namespace scoresheet {
namespace {

// With these, the differences of every seat fit one reply.
constexpr int kListedFields = 50;
constexpr size_t kShownTextBytes = 256;

std::string CutShort(std::string_view text) { return Truncate(text, kShownTextBytes); }

std::string MemberPath(const std::string& path, const std::string& key) {
  const auto is_plain = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  if (key.empty() || !std::ranges::all_of(key, is_plain)) {
    return fmt::format("{}[{}]", path, nlohmann::json(key).dump());
  }
  return path.empty() ? key : fmt::format("{}.{}", path, key);
}

// A value is null where its side lacks the field.
void NoteDifferences(const nlohmann::json* reported, const nlohmann::json* expected,
                     const std::string& path, v1::Desync& desync) {
  const bool alike =
      reported != nullptr && expected != nullptr && reported->type() == expected->type();
  if (alike && reported->is_object()) {
    std::set<std::string> keys;
    for (const nlohmann::json* side : {reported, expected}) {
      for (const auto& member : side->items()) keys.insert(member.key());
    }
    for (const std::string& key : keys) {
      const auto at = [&](const auto* side) {
        return side->contains(key) ? &side->at(key) : nullptr;
      };
      NoteDifferences(at(reported), at(expected), CutShort(MemberPath(path, key)), desync);
    }
  } else if (alike && reported->is_array()) {
    for (size_t i = 0; i < std::max(reported->size(), expected->size()); ++i) {
      const auto at = [&](const auto* side) { return i < side->size() ? &side->at(i) : nullptr; };
      NoteDifferences(at(reported), at(expected), CutShort(fmt::format("{}[{}]", path, i)), desync);
    }
  } else if (!alike || *reported != *expected) {
    desync.set_differing_fields(desync.differing_fields() + 1);
    if (desync.fields_size() == kListedFields) return;
    v1::FieldDifference& field = *desync.add_fields();
    field.set_path(path);
    if (reported != nullptr) field.set_reported(CutShort(CanonicalJson(*reported)));
    if (expected != nullptr) field.set_expected(CutShort(CanonicalJson(*expected)));
  }
}

}  // namespace

absl::Status CompareViews(std::string_view reported, std::string_view expected,
                          v1::Desync& desync) {
  const absl::StatusOr<nlohmann::json> one = ParseJson(reported);
  const absl::StatusOr<nlohmann::json> other = ParseJson(expected);
  if (!one.ok() || !other.ok()) return Damaged("a view of turn {} is not JSON", desync.turn());
  desync.set_views_compared(true);
  NoteDifferences(&*one, &*other, "", desync);
  return absl::OkStatus();
}

}  // namespace scoresheet
