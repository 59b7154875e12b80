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

  explicit Parser(std::string_view json) : has_escapes_(json.find('\\') != std::string_view::npos) {
    constexpr size_t kUsualBytesPerValue = 8;
    nodes_.reserve(1 + json.size() / kUsualBytesPerValue);
  }

  bool Read(Source source, size_t depth, std::string_view name = {}) {
    using simdjson::ondemand::json_type;
    json_type type{};
    if (!Check(source.type().get(type))) return false;
    Node& node = nodes_.emplace_back();
    node.name = name;
    switch (type) {
      case json_type::null: {
        bool is_null = false;
        return Check(source.is_null().get(is_null)) && (is_null || Fail("is not JSON"));
      }
      case json_type::boolean: {
        bool truth = false;
        if (!Check(source.get(truth))) return false;
        node.type = Type::kBoolean;
        node.number = truth ? 1 : 0;
        return true;
      }
      case json_type::number:
        return ReadNumber(source, node);
      case json_type::string:
        node.type = Type::kString;
        return ReadString(source.get_string(), node.text);
      default: {
        if (depth == kNesting) return Fail(fmt::format("is more than {} deep", kNesting));
        node.type = Type::kTable;
        node.is_list = type == json_type::array;
        const size_t first = nodes_.size();
        if (!(node.is_list ? ReadList(source, depth) : ReadObject(source, depth))) return false;
        nodes_[first - 1].inside = nodes_.size() - first;  // `node` may have moved.
        return true;
      }
    }
  }

  JsonValue TakeValue(std::string_view json) && {
    JsonValue value(nodes_.data());
    if (value.type() == Type::kTable) value.node_.text = json.substr(json.find_first_of("[{"));
    value.nodes_ = std::move(nodes_);
    return value;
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
  bool ReadNumber(Source& source, Node& node) {
    if (int64_t integer = 0; source.get(integer) == simdjson::SUCCESS) {
      node.integer = integer;
      node.number = static_cast<double>(integer);
    } else if (!Check(source.get(node.number))) {
      return false;
    } else if (std::abs(node.number) <= 0x1p53 && node.number == std::trunc(node.number)) {
      node.integer = static_cast<int64_t>(node.number);
    }
    node.type = Type::kNumber;
    return true;
  }

  bool ReadString(simdjson::simdjson_result<std::string_view> source, std::string_view& text) {
    if (!Check(source.error())) return false;
    text = source.value_unsafe();
    // simdjson lets the second half of a surrogate pair be escaped alone.
    return !has_escapes_ || IsUtf8(text) || Fail("is not valid Unicode");
  }

  bool ReadList(Source& source, size_t depth) {
    simdjson::ondemand::array items;
    if (!Check(source.get(items))) return false;
    for (size_t place = 0; const Source item : items) {
      if (!Read(item, depth + 1)) return FailWithin(fmt::format("[{}]", place));
      ++place;
    }
    return true;
  }

  bool ReadObject(Source& source, size_t depth) {
    simdjson::ondemand::object fields;
    if (!Check(source.get(fields))) return false;
    for (auto field : fields) {
      std::string_view name;
      if (!ReadString(field.unescaped_key(), name)) return false;
      if (!Read(field.value(), depth + 1, name)) return FailWithin(FieldStep(name));
    }
    return true;
  }

  bool FailWithin(std::string_view step) {
    error_.insert(0, step);
    return false;
  }

  bool has_escapes_;
  std::vector<Node> nodes_;
  std::string error_;
};

JsonValue::JsonValue(int64_t integer)
    : node_{.type = Type::kNumber, .number = static_cast<double>(integer), .integer = integer} {}

absl::StatusOr<JsonValue> JsonValue::Parse(std::string_view json, std::string_view name) {
  RETURN_IF_ERROR(CheckLimit(name, json.size(), kResultBytes, "bytes as JSON"));
  thread_local simdjson::ondemand::parser scanner;
  thread_local std::string padded;
  // Inside a list, a lone number or string is read like any other value.
  padded.reserve(json.size() + 2 + simdjson::SIMDJSON_PADDING);
  padded.assign("[").append(json).append("]");

  Parser parser(json);
  size_t count = 0;
  simdjson::ondemand::document document;
  simdjson::ondemand::array list;
  const auto read_all = [&] {
    if (!parser.Check(scanner.iterate(padded, padded.capacity()).get(document))) return false;
    if (!parser.Check(document.get_array().get(list))) return false;
    for (const Parser::Source item : list) {
      if (++count > 1) break;
      if (!parser.Read(item, /*depth=*/0)) return false;
    }
    const bool at_end = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    return (count == 1 && at_end) || parser.Fail("is not JSON");
  };
  if (!read_all()) return Invalid("{}{}", name, parser.error());
  return std::move(parser).TakeValue(json);
}

std::vector<JsonValue> JsonValue::items() const {
  std::vector<JsonValue> items;
  for (size_t at = 0; at < inside_.size(); at += 1 + inside_[at].inside) {
    items.push_back(JsonValue(&inside_[at]));
  }
  return items;
}

absl::StatusOr<bool> JsonValue::ForEach(Shape shape, Visitor visit) const {
  if (type() != Type::kTable || shape == (node_.is_list ? Shape::kObject : Shape::kList))
    return false;
  absl::InlinedVector<const Node*, 8> ordered;
  for (size_t at = 0; at < inside_.size(); at += 1 + inside_[at].inside) {
    ordered.push_back(&inside_[at]);
  }
  if (!node_.is_list) {
    std::ranges::sort(ordered, {}, &Node::name);
    const auto twice = std::ranges::adjacent_find(ordered, {}, &Node::name);
    if (twice != ordered.end())
      return Invalid("the field {} is given twice", Quote((*twice)->name));
  }
  for (const Node* item : ordered) RETURN_IF_ERROR(visit(item->name, JsonValue(item)));
  return true;
}

absl::StatusOr<std::string> JsonValue::ToJson(const Output& output) const {
  if (type() != Type::kTable || node_.is_list) return Invalid("{} must be an object", output.name);
  std::string json(node_.text);
  if (output.form != Form::kState) {
    v1::Document document;
    WriteDocument(ToTree(), document);
    json = std::move(*document.mutable_json());
  }
  RETURN_IF_ERROR(CheckLimit(output.name, json.size(), output.limit_bytes, "bytes as JSON"));
  return json;
}

nlohmann::json JsonValue::ToTree() const {
  switch (type()) {
    case Type::kBoolean:
      return boolean();
    case Type::kNumber:
      return node_.integer ? nlohmann::json(*node_.integer) : nlohmann::json(number());
    case Type::kString:
      return text();
    case Type::kTable: {
      auto tree = node_.is_list ? nlohmann::json::array() : nlohmann::json::object();
      for (const JsonValue& item : items()) {
        auto& place = node_.is_list ? tree.emplace_back() : tree[std::string(item.node_.name)];
        place = item.ToTree();
      }
      return tree;
    }
    default:
      return nullptr;
  }
}

}  // namespace scoresheet::script
