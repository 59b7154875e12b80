#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>

#include "engine/core/message.h"

namespace scoresheet {

// One JSON object on one line, for programs. Messages follow protobuf's JSON mapping, with
// snake_case names and zero values printed, and with three changes that spare a reader work: a
// Payload is the game's message itself (null if it is hidden), a list of Detail is one flat object,
// and 64-bit integers are numbers, with their true value where `exact_totals` or `fractional_value`
// has it.
class JsonLine {
 public:
  JsonLine& Add(std::string_view name, std::string_view text) {
    return AddJson(name, String(text));
  }
  JsonLine& Add(std::string_view name, const Message& message) {
    return AddJson(name, Object(message));
  }
  template <std::integral Number>
  JsonLine& Add(std::string_view name, Number number) {
    if constexpr (std::same_as<Number, bool>) return AddJson(name, number ? "true" : "false");
    return AddJson(name, std::to_string(number));
  }

  // `json` is one value, already in JSON.
  JsonLine& AddJson(std::string_view name, std::string_view json);

  // Adds the fields of `message` as the line's own.
  JsonLine& AddFields(const Message& message, std::initializer_list<std::string_view> except = {});

  std::string Text() const { return "{" + members_ + "}"; }

  // Writes it to standard output.
  void Print() const;

  static std::string String(std::string_view text);
  static std::string Object(const Message& message);

  // A JSON array of what `to_json` makes of each item.
  static std::string Array(const auto& items, const auto& to_json) {
    std::string json = "[";
    for (const auto& item : items) json.append(json.size() > 1 ? "," : "").append(to_json(item));
    return json + "]";
  }

 private:
  std::string members_;
};

// The same JSON over several lines, for a file that people will edit.
std::string PrettyJson(std::string_view json);

}  // namespace scoresheet
