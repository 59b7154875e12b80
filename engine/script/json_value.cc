#include "engine/script/json_value.h"

#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "absl/container/inlined_vector.h"
#include "engine/core/document.h"
#include "engine/core/status.h"
#include "engine/script/budgets.h"

namespace scoresheet::script {

// Every call passes through here, and nlohmann's parser would take longer than a small call does.
// simdjson's DOM refuses whole numbers past 2^64, which JavaScript writes, so this reads on demand.
class JsonValue::Parser {
 public:
  using Source = simdjson::simdjson_result<simdjson::ondemand::value>;

  explicit Parser(std::string_view json)
      : has_escapes_(json.find('\\') != std::string_view::npos) {}

  bool Read(Source source, size_t depth, JsonValue& value) {
    using simdjson::ondemand::json_type;
    json_type type{};
    if (!Check(source.type().get(type))) return false;
    switch (type) {
      case json_type::null: {
        bool is_null = false;
        return Check(source.is_null().get(is_null)) && (is_null || Fail("is not JSON"));
      }
      case json_type::boolean: {
        bool truth = false;
        if (!Check(source.get(truth))) return false;
        value.type_ = Type::kBoolean;
        value.number_ = truth ? 1 : 0;
        return true;
      }
      case json_type::number:
        return ReadNumber(source, value);
      case json_type::string:
        value.type_ = Type::kString;
        return ReadString(source.get_string(), value.text_);
      default:
        if (depth == kNesting) return Fail(fmt::format("is more than {} deep", kNesting));
        value.type_ = Type::kTable;
        value.is_list_ = type == json_type::array;
        return value.is_list_ ? ReadList(source, depth, value) : ReadObject(source, depth, value);
    }
  }

  bool Check(simdjson::error_code error) {
    if (error == simdjson::SUCCESS) return true;
    return Fail(error == simdjson::STRING_ERROR ? "is not valid Unicode" : "is not JSON");
  }

  bool Fail(std::string_view cause) {
    error_ = fmt::format(" {}", cause);
    return false;
  }

  const std::string& error() const { return error_; }  // The path, and then the cause.

 private:
  bool ReadNumber(Source& source, JsonValue& value) {
    if (int64_t integer = 0; source.get(integer) == simdjson::SUCCESS) {
      value.integer_ = integer;
      value.number_ = static_cast<double>(integer);
    } else if (!Check(source.get(value.number_))) {
      return false;
    } else if (std::abs(value.number_) <= 0x1p53 && value.number_ == std::trunc(value.number_)) {
      value.integer_ = static_cast<int64_t>(value.number_);
    }
    value.type_ = Type::kNumber;
    return true;
  }

  bool ReadString(simdjson::simdjson_result<std::string_view> source, std::string& text) {
    if (!Check(source.error())) return false;
    text.append(source.value_unsafe());
    // simdjson lets the second half of a surrogate pair be escaped alone.
    return !has_escapes_ || IsUtf8(text) || Fail("is not valid Unicode");
  }

  bool ReadList(Source& source, size_t depth, JsonValue& list) {
    simdjson::ondemand::array items;
    if (!Check(source.get(items))) return false;
    for (const Source item : items) {
      if (Read(item, depth + 1, list.items_.emplace_back())) continue;
      error_.insert(0, fmt::format("[{}]", list.items_.size() - 1));
      return false;
    }
    return true;
  }

  bool ReadObject(Source& source, size_t depth, JsonValue& object) {
    constexpr size_t kUsualFields = 6;
    simdjson::ondemand::object fields;
    if (!Check(source.get(fields))) return false;
    for (auto field : fields) {
      object.items_.reserve(kUsualFields);
      JsonValue& item = object.items_.emplace_back();
      if (!ReadString(field.unescaped_key(), item.name_)) return false;
      if (Read(field.value(), depth + 1, item)) continue;
      error_.insert(0, FieldStep(item.name_));
      return false;
    }
    return true;
  }

  bool has_escapes_;
  std::string error_;
};

JsonValue::JsonValue(int64_t integer)
    : type_(Type::kNumber), number_(static_cast<double>(integer)), integer_(integer) {}

absl::StatusOr<JsonValue> JsonValue::Parse(std::string_view json, std::string_view name) {
  RETURN_IF_ERROR(CheckLimit(name, json.size(), kResultBytes, "bytes as JSON"));
  thread_local simdjson::ondemand::parser scanner;
  thread_local std::string padded;
  // Inside a list, a lone number or string is read like any other value.
  padded.reserve(json.size() + 2 + simdjson::SIMDJSON_PADDING);
  padded.assign("[").append(json).append("]");

  Parser parser(json);
  JsonValue value;
  size_t count = 0;
  simdjson::ondemand::document document;
  simdjson::ondemand::array list;
  const auto read_all = [&] {
    if (!parser.Check(scanner.iterate(padded, padded.capacity()).get(document))) return false;
    if (!parser.Check(document.get_array().get(list))) return false;
    for (const Parser::Source item : list) {
      if (++count > 1) break;
      if (!parser.Read(item, /*depth=*/0, value)) return false;
    }
    const bool at_end = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    return (count == 1 && at_end) || parser.Fail("is not JSON");
  };
  if (!read_all()) return Invalid("{}{}", name, parser.error());
  value.json_ = json.substr(json.find_first_not_of(" \t\r\n"));
  return value;
}

absl::StatusOr<bool> JsonValue::ForEach(Shape shape, Visitor visit) const {
  if (type_ != Type::kTable || shape == (is_list_ ? Shape::kObject : Shape::kList)) return false;
  absl::InlinedVector<const JsonValue*, 8> ordered;
  for (const JsonValue& item : items_) ordered.push_back(&item);
  if (!is_list_) {
    std::ranges::sort(ordered, {}, &JsonValue::name_);
    const auto twice = std::ranges::adjacent_find(ordered, {}, &JsonValue::name_);
    if (twice != ordered.end())
      return Invalid("the field {} is given twice", Quote((*twice)->name_));
  }
  for (const JsonValue* item : ordered) RETURN_IF_ERROR(visit(item->name_, *item));
  return true;
}

absl::StatusOr<std::string> JsonValue::ToJson(const Output& output) const {
  if (type_ != Type::kTable || is_list_) return Invalid("{} must be an object", output.name);
  std::string json(json_);
  if (output.form != Form::kState) {
    v1::Document document;
    WriteDocument(ToTree(), document);
    json = std::move(*document.mutable_json());
  }
  RETURN_IF_ERROR(CheckLimit(output.name, json.size(), output.limit_bytes, "bytes as JSON"));
  return json;
}

nlohmann::json JsonValue::ToTree() const {
  switch (type_) {
    case Type::kBoolean:
      return boolean();
    case Type::kNumber:
      return integer_ ? nlohmann::json(*integer_) : nlohmann::json(number_);
    case Type::kString:
      return text_;
    case Type::kTable: {
      auto tree = is_list_ ? nlohmann::json::array() : nlohmann::json::object();
      for (const JsonValue& item : items_) {
        (is_list_ ? tree.emplace_back() : tree[item.name_]) = item.ToTree();
      }
      return tree;
    }
    default:
      return nullptr;
  }
}

}  // namespace scoresheet::script
