#include "engine/script/value.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "engine/core/status.h"
#include "engine/script/budgets.h"
#include "engine/script/fault.h"

namespace scoresheet::script {

absl::StatusOr<int64_t> ReadInteger(const Value& value, std::string_view what) {
  if (const std::optional<int64_t> integer = value.integer()) return *integer;
  return Invalid("{} must be an integer", what);
}

absl::StatusOr<double> ReadNumber(const Value& value, std::string_view what) {
  if (value.type() == Value::Type::kNumber && std::isfinite(value.number())) return value.number();
  return Invalid("{} must be a finite number", what);
}

absl::StatusOr<std::string_view> ReadText(const Value& value, std::string_view what) {
  if (value.type() != Value::Type::kString) return Invalid("{} must be a string", what);
  const std::string_view text = value.text();
  value.Charge(text.size());
  if (!IsUtf8(text)) return Invalid("{} is not UTF-8", Printable(what));
  return text;
}

absl::Status ReadFields(const Value& value, std::string_view what, Value::Visitor visit) {
  if (value.type() != Value::Type::kTable) return Invalid("{} must be a table", what);
  ASSIGN_OR_RETURN(const bool named, value.ForEach(Value::Shape::kObject, visit));
  return named ? absl::OkStatus() : Invalid("{} must have only named fields", what);
}

absl::Status ReadItems(const Value& value, std::string_view what, Value::Visitor visit) {
  ASSIGN_OR_RETURN(const bool listed, value.ForEach(Value::Shape::kList, visit));
  return listed ? absl::OkStatus() : Invalid("{} must be a list", what);
}

absl::Status CheckInput(const nlohmann::json& json, const std::string& path, Form form,
                        uint32_t api_version) {
  if (json.is_number_float() ? !AllowsFractions(form, api_version)
                             : json.is_number_unsigned() && json.get<uint64_t>() > INT64_MAX) {
    return Invalid("{}: expected a whole number of 64 bits, found {}", path, json.dump());
  }
  if (json.is_string()) {
    return CheckLimit(path, json.get_ref<const std::string&>().size(), kStringBytes, "bytes");
  }
  if (!json.is_structured()) return absl::OkStatus();
  for (const auto& [key, value] : json.items()) {
    const std::string inner = path + (json.is_array() ? fmt::format("[{}]", key) : FieldStep(key));
    if (json.is_array() && value.is_null() && !AllowsHoles(form, api_version)) {
      return Invalid("{}: a list cannot hold null", inner);
    }
    RETURN_IF_ERROR(CheckInput(value, inner, form, api_version));
  }
  return absl::OkStatus();
}

std::string FieldStep(std::string_view name) {
  const auto in_word = [](char letter) { return absl::ascii_isalnum(letter) || letter == '_'; };
  const bool plain =
      !name.empty() && name.size() <= kWordBytes && std::ranges::all_of(name, in_word);
  return plain ? fmt::format(".{}", name) : fmt::format("[{}]", Quote(name));
}

}  // namespace scoresheet::script
