#include "services/base/canonical_json.h"

#include <double-conversion/double-to-string.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <vector>

#include "absl/strings/escaping.h"
#include "engine/core/bytes.h"
#include "engine/core/hash.h"

namespace scoresheet {
namespace {

// UTF-16 sorts as UTF-8 does, except that U+E000 to U+FFFF come after the surrogate pairs. Those
// characters, and no others, have a byte EE or EF.
int Utf16Rank(char c) {
  const auto byte = static_cast<uint8_t>(c);
  return byte == 0xEE || byte == 0xEF ? byte + 0x100 : byte;
}

// RFC 8785 writes numbers as ECMAScript does.
std::string NumberText(double number) {
  std::array<char, 32> buffer{};
  double_conversion::StringBuilder text(buffer.data(), buffer.size());
  double_conversion::DoubleToStringConverter::EcmaScriptConverter().ToShortest(number, &text);
  return text.Finalize();
}

void AppendCanonical(const nlohmann::json& json, std::string& text) {
  if (json.is_primitive()) {
    text += json.is_number_float() ? NumberText(json.get<double>()) : json.dump();
    return;
  }
  std::vector<nlohmann::json::const_iterator> items;
  items.reserve(json.size());
  for (auto item = json.begin(); item != json.end(); ++item) items.push_back(item);
  if (json.is_object()) {
    std::sort(items.begin(), items.end(), [](const auto& a, const auto& b) {
      return std::ranges::lexicographical_compare(a.key(), b.key(), {}, Utf16Rank, Utf16Rank);
    });
  }
  text += json.is_object() ? '{' : '[';
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += ',';
    if (json.is_object()) text += nlohmann::json(items[i].key()).dump() + ':';
    AppendCanonical(*items[i], text);
  }
  text += json.is_object() ? '}' : ']';
}

}  // namespace

std::string CanonicalJson(const nlohmann::json& json) {
  std::string text;
  AppendCanonical(json, text);
  return text;
}

std::string ViewHash(std::string_view canonical_json) {
  return absl::BytesToHexString(std::string(AsBytes(Sha256({canonical_json}))));
}

}  // namespace scoresheet
