#include "engine/core/document.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "engine/core/json.h"
#include "engine/core/status.h"

namespace scoresheet {
namespace {

void MakeWholeNumbersIntegers(nlohmann::json& json) {
  constexpr double kLargestExact = 0x1p53;
  if (json.is_structured()) {
    for (nlohmann::json& item : json) MakeWholeNumbersIntegers(item);
  } else if (json.is_number_float()) {
    const auto number = json.get<double>();
    if (std::abs(number) <= kLargestExact && number == std::trunc(number)) {
      json = static_cast<int64_t>(number);
    }
  }
}

void OverlayObject(const nlohmann::json& patch, nlohmann::json& base) {
  for (const auto& [key, value] : patch.items()) {
    if (value.is_null()) continue;
    nlohmann::json& below = base[key];
    if (value.is_object() && below.is_object()) {
      OverlayObject(value, below);
    } else {
      below = value;
    }
  }
}

}  // namespace

std::string_view DocumentText(const Message& document) {
  const std::string_view text = As<v1::Document>(document).json();
  return text.empty() ? "{}" : text;
}

absl::StatusOr<nlohmann::json> ReadDocument(const Message& document) {
  ASSIGN_OR_RETURN(nlohmann::json json, ParseJson(DocumentText(document)));
  if (!json.is_object()) return Invalid("expected a JSON object, found {}", json.type_name());
  return json;
}

void WriteDocument(nlohmann::json object, Message& document) {
  MakeWholeNumbersIntegers(object);
  static_cast<v1::Document&>(document).set_json(object.dump());
}

void OverlayDocument(const Message& patch, Message& base) {
  const absl::StatusOr<nlohmann::json> above = ReadDocument(patch);
  absl::StatusOr<nlohmann::json> below = ReadDocument(base);
  if (!above.ok() || !below.ok()) return;  // Whatever reads a document has checked it.
  OverlayObject(*above, *below);
  WriteDocument(*std::move(below), base);
}

}  // namespace scoresheet
