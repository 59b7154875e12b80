#pragma once

#include <cstdint>
#include <span>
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
  explicit JsonValue(std::string_view text) : node_{.type = Type::kString, .text = text} {}
  JsonValue(JsonValue&&) = default;

  // It is good while `json` is, and until this thread parses again. The paths in errors begin at
  // `name`.
  static absl::StatusOr<JsonValue> Parse(std::string_view json, std::string_view name);

  Type type() const override { return node_.type; }
  bool boolean() const override { return node_.number != 0; }
  double number() const override { return node_.number; }
  std::string_view text() const override { return node_.text; }
  std::optional<int64_t> integer() const override { return node_.integer; }
  absl::StatusOr<bool> ForEach(Shape shape, Visitor visit) const override;

  // A state keeps the script's own text, since its language may show the order of keys.
  absl::StatusOr<std::string> ToJson(const Output& output) const override;

  // The script has paid for the text.
  void Charge(size_t /*bytes*/) const override {}

  // They must not outlive it.
  std::vector<JsonValue> items() const;

 private:
  class Parser;

  // A text's values lie in one array, each followed by all that is inside it.
  struct Node {
    Type type = Type::kNull;
    bool is_list = false;
    size_t inside = 0;  // How many nodes.
    double number = 0;
    std::optional<int64_t> integer;
    std::string_view text;  // A string's, or the JSON of the outermost table.
    std::string_view name;  // In its object.
  };

  explicit JsonValue(const Node* node) : node_(*node), inside_(node + 1, node->inside) {}

  nlohmann::json ToTree() const;

  Node node_;
  std::span<const Node> inside_;
  std::vector<Node> nodes_;  // The outermost value owns the array.
};

}  // namespace scoresheet::script
