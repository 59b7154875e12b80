#include "engine/core/json.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/core/document.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "google/protobuf/util/json_util.h"

namespace scoresheet {
namespace {

using Json = nlohmann::json;
using google::protobuf::Descriptor;
using google::protobuf::EnumDescriptor;
using google::protobuf::FieldDescriptor;

absl::Status Expected(std::string_view path, std::string_view what, const Json& found) {
  const std::string shown = found.is_string()       ? Quote(found.get_ref<const std::string&>())
                            : found.is_structured() ? fmt::format("an {}", found.type_name())
                                                    : found.dump();
  return Invalid("{}: expected {}, found {}", path, what, shown);
}

// Writes the like of "1.50e2" as "150", digit by digit, so that nothing is rounded. Empty if it is
// not a whole number.
std::string WithoutExponent(const std::string& text) {
  const size_t mark = text.find_first_of("eE");
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(text.substr(0, mark), absl::MaxSplits('.', 1));
  const auto& [whole, fraction] = parts;
  int exponent = 0;
  if (mark != std::string::npos && !absl::SimpleAtoi(text.substr(mark + 1), &exponent)) return "";
  if (whole.empty() || !absl::ascii_isdigit(whole.back())) return "";
  if (!std::ranges::all_of(fraction, absl::ascii_isdigit)) return "";

  constexpr int64_t kMaxDigits = 20;  // Of 64 bits. More zeros than that change nothing.
  std::string digits = whole + fraction;
  int64_t zeros = exponent - std::ssize(fraction);
  for (; zeros < 0 && digits.ends_with('0'); ++zeros) digits.pop_back();
  if (digits.empty() || digits == "-") return "0";
  return zeros < 0 ? "" : digits.append(std::min(zeros, kMaxDigits), '0');
}

// Takes 500, 500.0 and 5e2, bare or in quotes, as the mapping does.
template <typename Int>
absl::StatusOr<Int> ReadInteger(const Json& json, std::string_view path) {
  std::string text = json.is_string() ? json.get<std::string>() : "";
  // From 2^53 on, the parser may have rounded a bare number with a fraction or an exponent.
  if (json.is_number_integer() || (json.is_number() && std::abs(json.get<double>()) < 0x1p53)) {
    text = json.dump();
  }
  if (text.find_first_of(".eE") != std::string::npos) text = WithoutExponent(text);
  if (Int value = 0; absl::SimpleAtoi(text, &value)) return value;
  using Limits = std::numeric_limits<Int>;
  return Expected(path, fmt::format("a whole number from {} to {}", Limits::min(), Limits::max()),
                  json);
}

absl::StatusOr<int> ReadEnum(const Json& json, std::string_view path, const EnumDescriptor& type) {
  constexpr std::string_view kZero = "UNSPECIFIED";
  const std::string& first = type.value(0)->name();
  const size_t prefix_size = first.ends_with(kZero) ? first.size() - kZero.size() : 0;

  std::string wanted = json.is_string() ? absl::AsciiStrToUpper(json.get<std::string>()) : "";
  std::replace(wanted.begin(), wanted.end(), '-', '_');
  std::vector<std::string> choices;
  for (int i = 0; i < type.value_count(); ++i) {
    const auto& value = *type.value(i);
    std::string name = value.name().substr(std::min(prefix_size, value.name().size()));
    if (wanted == name || wanted == value.name() || json == value.number()) return value.number();
    if (name != kZero) choices.push_back(std::move(name));
  }
  return Expected(path, "one of " + absl::StrJoin(choices, ", "), json);
}

absl::StatusOr<std::string> ReadString(const Json& json, std::string_view path, bool base64) {
  if (!json.is_string()) return Expected(path, "a string", json);
  const auto& text = json.get_ref<const std::string&>();
  if (!base64) return text;
  std::string bytes;
  if (absl::Base64Unescape(text, &bytes) || absl::WebSafeBase64Unescape(text, &bytes)) return bytes;
  return Expected(path, "base64", json);
}

// The mapping writes these messages as strings.
absl::Status ReadWellKnown(const Json& json, std::string_view path, std::string_view what,
                           Message& message) {
  const bool read =
      json.is_string() && google::protobuf::util::JsonStringToMessage(json.dump(), &message).ok();
  return read ? absl::OkStatus() : Expected(path, what, json);
}

// Sets a field, or adds to it if it is a list.
absl::Status ReadValue(const Json& json, std::string_view path, const FieldDescriptor* field,
                       Message& message) {
  using R = google::protobuf::Reflection;
  const R& reflection = *message.GetReflection();
  const auto store = [&](auto value, auto set, auto add) -> absl::Status {
    if (!value.ok()) return value.status();
    (reflection.*(field->is_repeated() ? add : set))(&message, field, *std::move(value));
    return absl::OkStatus();
  };
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_INT32:
      return store(ReadInteger<int32_t>(json, path), &R::SetInt32, &R::AddInt32);
    case FieldDescriptor::CPPTYPE_INT64:
      return store(ReadInteger<int64_t>(json, path), &R::SetInt64, &R::AddInt64);
    case FieldDescriptor::CPPTYPE_UINT32:
      return store(ReadInteger<uint32_t>(json, path), &R::SetUInt32, &R::AddUInt32);
    case FieldDescriptor::CPPTYPE_UINT64:
      return store(ReadInteger<uint64_t>(json, path), &R::SetUInt64, &R::AddUInt64);
    case FieldDescriptor::CPPTYPE_ENUM:
      return store(ReadEnum(json, path, *field->enum_type()), &R::SetEnumValue, &R::AddEnumValue);
    case FieldDescriptor::CPPTYPE_STRING:
      return store(ReadString(json, path, field->type() == FieldDescriptor::TYPE_BYTES),
                   &R::SetString, &R::AddString);
    case FieldDescriptor::CPPTYPE_BOOL:
      if (!json.is_boolean()) return Expected(path, "true or false", json);
      return store(absl::StatusOr<bool>(json.get<bool>()), &R::SetBool, &R::AddBool);
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return ReadJson(json, path,
                      field->is_repeated() ? *reflection.AddMessage(&message, field)
                                           : *reflection.MutableMessage(&message, field));
    case FieldDescriptor::CPPTYPE_DOUBLE:
      if (field->file()->package() == "scoresheet.v1") {
        if (!json.is_number()) return Expected(path, "a number", json);
        return store(absl::StatusOr<double>(json.get<double>()), &R::SetDouble, &R::AddDouble);
      }
      [[fallthrough]];
    default:
      return Invalid("{}: fractions have no place in a deterministic game", path);
  }
}

// Protobuf has no list of lists, so games wrap the inner one in a message that holds nothing else.
const FieldDescriptor* SoleList(const google::protobuf::Descriptor* type) {
  if (type == nullptr || type->field_count() != 1) return nullptr;
  return type->field(0)->is_repeated() ? type->field(0) : nullptr;
}

absl::Status ReadField(const Json& json, const std::string& path, const FieldDescriptor* field,
                       Message& message) {
  if (!field->is_repeated()) return ReadValue(json, path, field, message);
  if (field->is_map()) {
    if (!json.is_object()) return Expected(path, "an object", json);
    for (const auto& [key, value] : json.items()) {
      Message& entry = *message.GetReflection()->AddMessage(&message, field);
      const std::string entry_path = fmt::format("{}[{}]", path, Quote(key));
      RETURN_IF_ERROR(ReadValue(key, entry_path, field->message_type()->map_key(), entry));
      RETURN_IF_ERROR(ReadValue(value, entry_path, field->message_type()->map_value(), entry));
    }
    return absl::OkStatus();
  }
  if (!json.is_array()) return Expected(path, "a list", json);
  const FieldDescriptor* inner_list = SoleList(field->message_type());
  for (size_t i = 0; i < json.size(); ++i) {
    const std::string item_path = fmt::format("{}[{}]", path, i);
    if (inner_list != nullptr && json[i].is_array()) {
      Message& item = *message.GetReflection()->AddMessage(&message, field);
      RETURN_IF_ERROR(ReadField(json[i], item_path, inner_list, item));
    } else {
      RETURN_IF_ERROR(ReadValue(json[i], item_path, field, message));
    }
  }
  return absl::OkStatus();
}

absl::Status UnknownField(std::string_view path, std::string_view name, const Message& message) {
  const auto& type = *message.GetDescriptor();
  std::vector<std::string> names;
  names.reserve(type.field_count());
  for (int i = 0; i < type.field_count(); ++i) names.push_back(type.field(i)->name());
  return Invalid("{}: unknown field {}; it has {}", path, Quote(name),
                 names.empty() ? "none" : absl::StrJoin(names, ", "));
}

std::string Print(const Message& message, bool zeros) {
  if (IsDocument(message)) return std::string(DocumentText(message));
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = zeros;
  std::string json;
  const bool printed = google::protobuf::util::MessageToJsonString(message, &json, options).ok();
  return printed ? json : "null";  // Only an Any of unknown type or a time out of range cannot be.
}

// What people and programs most often put where JSON has no place for it. `read` ends there.
std::string_view LiteralHint(std::string_view read) {
  if (read.ends_with('/') || read.ends_with('#')) return "; JSON has no comments";
  if (read.ends_with('`')) return "; take out the Markdown fence";
  if (read.ends_with('N') || read.ends_with('I')) return "; JSON has no NaN, Infinity or None";
  return read.ends_with('\'') || read.ends_with('\xE2') ? "; strings need straight double quotes"
                                                        : "";
}

// Builds the tree from the parser's events, and stops at the first problem. The library's own
// builder can be watched only through a callback, with which a list of objects takes quadratic
// time.
class TreeBuilder final : public Json::json_sax_t {
 public:
  TreeBuilder(Json& root, size_t max_values) : max_values_(max_values), next_(&root) {}

  const absl::Status& problem() const { return problem_; }

  bool null() override { return Put(nullptr); }
  bool boolean(bool value) override { return Put(value); }
  bool number_integer(int64_t value) override { return Put(value); }
  bool number_unsigned(uint64_t value) override { return Put(value); }
  bool number_float(double value, const std::string& /*text*/) override { return Put(value); }
  bool string(std::string& value) override { return Put(std::move(value)); }
  bool binary(Json::binary_t& /*value*/) override { return false; }  // Never in text.
  bool start_object(size_t /*size*/) override { return Open(Json::object()); }
  bool start_array(size_t /*size*/) override { return Open(Json::array()); }
  bool end_object() override { return Close(); }
  bool end_array() override { return Close(); }

  bool key(std::string& name) override {
    const auto [place, is_new] = open_.back()->get_ref<Json::object_t&>().try_emplace(name);
    if (!is_new) problem_ = Invalid("the field {} is given twice", Quote(name));
    next_ = &place->second;
    return is_new;
  }

  bool parse_error(size_t byte, const std::string& token, const Json::exception& error) override {
    // Its text is "[id] parse error at ...: syntax error while ... - CAUSE; last read: ...".
    const std::string_view text = error.what();
    const std::string_view cause = dynamic_cast<const Json::out_of_range*>(&error) != nullptr
                                       ? "a number is too large"
                                       : text.substr(text.find(" - ") + 3);
    problem_ =
        Invalid("not valid JSON at byte {}: {}{}", byte, cause.substr(0, cause.find("; last read")),
                cause.starts_with("invalid literal") ? LiteralHint(token) : "");
    return false;
  }

 private:
  bool Put(Json value) {
    if (!open_.empty() && open_.back()->is_array()) next_ = &open_.back()->emplace_back();
    *next_ = std::move(value);
    if (++values_ > max_values_) problem_ = CheckLimit("JSON", values_, max_values_, "values");
    return problem_.ok();
  }

  bool Open(Json container) {
    if (!Put(std::move(container))) return false;
    open_.push_back(next_);
    problem_ = CheckLimit("JSON", open_.size(), limits::kJsonNesting, "levels of nesting");
    return problem_.ok();
  }

  bool Close() {
    open_.pop_back();
    return true;
  }

  const size_t max_values_;
  size_t values_ = 0;
  Json* next_;               // Where the next value goes, unless that is the end of a list.
  std::vector<Json*> open_;  // The objects and lists not yet closed, from the outside in.
  absl::Status problem_;
};

}  // namespace

absl::StatusOr<Json> ParseJson(std::string_view text, size_t max_values) {
  // The parser takes a NUL for the end of the text, and would ignore the rest.
  if (const size_t nul = text.find('\0'); nul != std::string_view::npos) {
    return Invalid("not valid JSON at byte {}: a NUL byte", nul + 1);
  }
  Json json;
  TreeBuilder builder(json, max_values);
  if (!Json::sax_parse(text, &builder)) return builder.problem();
  return json;
}

absl::Status ReadJson(const Json& json, std::string_view path, Message& message) {
  if (message.GetDescriptor()->well_known_type() == Descriptor::WELLKNOWNTYPE_TIMESTAMP) {
    return ReadWellKnown(json, path, "a time such as 2026-03-01T10:00:00Z", message);
  }
  if (message.GetDescriptor()->well_known_type() == Descriptor::WELLKNOWNTYPE_DURATION) {
    return ReadWellKnown(json, path, "a duration such as 1.5s", message);
  }
  if (!json.is_object()) return Expected(path, "an object", json);
  if (IsDocument(message)) {
    WriteDocument(json, message);
    return absl::OkStatus();
  }
  const auto& type = *message.GetDescriptor();
  for (const auto& [name, value] : json.items()) {
    const FieldDescriptor* field = type.FindFieldByName(name);
    if (field == nullptr) field = type.FindFieldByCamelcaseName(name);
    if (field == nullptr) return UnknownField(path, name, message);
    if (name != field->name() && json.contains(field->name())) {
      return Invalid("{}: {} is given twice, once as {}", path, field->name(), name);
    }
    if (value.is_null()) continue;
    if (const auto* oneof = field->containing_oneof()) {
      if (const auto* other = message.GetReflection()->GetOneofFieldDescriptor(message, oneof)) {
        return Invalid("{}: give {} or {}, not both", path, other->name(), field->name());
      }
    }
    RETURN_IF_ERROR(ReadField(value, fmt::format("{}.{}", path, field->name()), field, message));
  }
  return absl::OkStatus();
}

std::string ToJson(const Message& message) { return Print(message, /*zeros=*/true); }

std::string ToShortJson(const Message& message) { return Print(message, /*zeros=*/false); }

}  // namespace scoresheet
