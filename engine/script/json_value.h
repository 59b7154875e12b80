#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/script/value.h"

namespace scoresheet::script {

// A value from a script that hands over JSON text. Null by default.
class JsonValue final : public Value {
 public:
  JsonValue() = default;
  explicit JsonValue(int64_t integer);
  explicit JsonValue(std::string_view text) : type_(Type::kString), text_(text) {}

  // `json` must outlive it. The paths in errors begin at `name`.
  static absl::StatusOr<JsonValue> Parse(std::string_view json, std::string_view name);

  Type type() const override { return type_; }
  bool boolean() const override { return number_ != 0; }
  double number() const override { return number_; }
  std::string_view text() const override { return text_; }
  std::optional<int64_t> integer() const override { return integer_; }
  absl::StatusOr<bool> ForEach(Shape shape, Visitor visit) const override;

  // A state keeps the script's own text, since its language may show the order of keys.
  absl::StatusOr<std::string> ToJson(const Output& output) const override;

  // The script has paid for the text.
  void Charge(size_t /*bytes*/) const override {}

  const std::vector<JsonValue>& items() const { return items_; }

 private:
  class Parser;

  nlohmann::json ToTree() const;

  Type type_ = Type::kNull;
  bool is_list_ = false;
  double number_ = 0;
  std::optional<int64_t> integer_;
  std::string text_;
  std::string name_;  // In its object.
  std::vector<JsonValue> items_;
  std::string_view json_;  // Only of the outermost value.
};

}  // namespace scoresheet::script
