#include "tools/terminal/json_line.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>
#include <vector>

#include "absl/strings/escaping.h"
#include "engine/core/json.h"
#include "google/protobuf/reflection.h"
#include "scoresheet/v1/event.pb.h"
#include "tools/terminal/text.h"

namespace scoresheet {
namespace {

using Field = google::protobuf::FieldDescriptor;

// A singular field's value, or with an `index` one of a repeated field's.
std::string ValueJson(const Message& message, const Field* field, int index = -1) {
  const auto& fields = *message.GetReflection();
#define VALUE(Type) \
  (index < 0 ? fields.Get##Type(message, field) : fields.GetRepeated##Type(message, field, index))
  switch (field->cpp_type()) {
    case Field::CPPTYPE_INT32:
      return std::to_string(VALUE(Int32));
    case Field::CPPTYPE_INT64:
      return std::to_string(VALUE(Int64));
    case Field::CPPTYPE_UINT32:
      return std::to_string(VALUE(UInt32));
    case Field::CPPTYPE_UINT64:
      return std::to_string(VALUE(UInt64));
    case Field::CPPTYPE_FLOAT:
      return nlohmann::ordered_json(VALUE(Float)).dump();
    case Field::CPPTYPE_DOUBLE:
      return nlohmann::ordered_json(VALUE(Double)).dump();
    case Field::CPPTYPE_BOOL:
      return VALUE(Bool) ? "true" : "false";
    case Field::CPPTYPE_ENUM:
      return JsonLine::String(VALUE(Enum)->name());
    case Field::CPPTYPE_STRING:
      return JsonLine::String(field->type() == Field::TYPE_BYTES ? absl::Base64Escape(VALUE(String))
                                                                 : VALUE(String));
    case Field::CPPTYPE_MESSAGE:
      return JsonLine::Object(VALUE(Message));
  }
#undef VALUE
  return "null";
}

// A map's entries and a list's details are both a name, in field 1, and one value.
std::string PairsJson(const Message& message, const Field* field) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const Message& pair :
       message.GetReflection()->GetRepeatedFieldRef<Message>(message, field)) {
    const auto& type = *pair.GetDescriptor();
    const auto& fields = *pair.GetReflection();
    const Field* value =
        field->is_map() ? type.field(1) : fields.GetOneofFieldDescriptor(pair, type.oneof_decl(0));
    pairs.emplace_back(fields.GetString(pair, type.field(0)),
                       value != nullptr ? ValueJson(pair, value) : "null");
  }
  if (field->is_map()) std::sort(pairs.begin(), pairs.end());
  JsonLine object;
  for (const auto& [name, json] : pairs) object.AddJson(name, json);
  return object.Text();
}

constexpr char kExactTotals[] = "exact_totals";

// Empty unless the field's true value is past its range, or not whole.
std::string ExactTotalJson(const Message& message, const Field* field) {
  if (field->cpp_type() != Field::CPPTYPE_INT64) return "";
  if (field->name() == "value") {
    const Field* fraction = message.GetDescriptor()->FindFieldByName("fractional_value");
    const bool whole = fraction == nullptr || !message.GetReflection()->HasField(message, fraction);
    return whole ? "" : ValueJson(message, fraction);
  }
  const Field* totals = message.GetDescriptor()->FindFieldByName(kExactTotals);
  if (totals == nullptr) return "";
  for (const Message& pair :
       message.GetReflection()->GetRepeatedFieldRef<Message>(message, totals)) {
    const auto text = [&pair](int index) {
      return pair.GetReflection()->GetString(pair, pair.GetDescriptor()->field(index));
    };
    if (text(0) == field->name()) return text(1);
  }
  return "";
}

std::string FieldJson(const Message& message, const Field* field) {
  if (std::string exact = ExactTotalJson(message, field); !exact.empty()) return exact;
  if (!field->is_repeated()) return ValueJson(message, field);
  if (field->is_map() || field->message_type() == v1::Detail::descriptor()) {
    return PairsJson(message, field);
  }
  std::vector<int> indexes(message.GetReflection()->FieldSize(message, field));
  std::iota(indexes.begin(), indexes.end(), 0);
  return JsonLine::Array(indexes, [&](int index) { return ValueJson(message, field, index); });
}

// Lists that most games never have are left out when empty, as an unset message is.
bool IsAbsent(const Message& message, const Field* field) {
  constexpr std::string_view kRareLists[] = {
      "differences", "eliminated_seats", "ranks", "resumptions", "scores", "segment", "timers"};
  const auto& fields = *message.GetReflection();
  if (!field->is_repeated()) return field->has_presence() && !fields.HasField(message, field);
  return fields.FieldSize(message, field) == 0 && std::ranges::count(kRareLists, field->name()) > 0;
}

// A payload may be a file as somebody wrote it. No string in JSON holds a raw line break or tab, so
// each goes with the indentation after it, and every number keeps its digits.
std::string OnOneLine(std::string_view json) {
  std::string line;
  for (size_t at = 0; at < json.size();) {
    const size_t end = json.find_first_of("\n\r\t", at);
    line += json.substr(at, end - at);
    at = json.find_first_not_of("\n\r\t ", end);
  }
  return line;
}

}  // namespace

JsonLine& JsonLine::AddJson(std::string_view name, std::string_view json) {
  members_.append(members_.empty() ? "" : ",").append(String(name)).append(":").append(json);
  return *this;
}

JsonLine& JsonLine::AddFields(const Message& message,
                              std::initializer_list<std::string_view> except) {
  const auto& type = *message.GetDescriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    const Field* field = type.field(i);
    if (std::find(except.begin(), except.end(), field->name()) != except.end()) continue;
    if (field->name() == kExactTotals || IsAbsent(message, field)) continue;
    AddJson(field->name(), FieldJson(message, field));
  }
  return *this;
}

void JsonLine::Print() const { Write(Text() + '\n'); }

std::string JsonLine::String(std::string_view text) {
  const auto plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::all_of(text.begin(), text.end(), plain)) return fmt::format("\"{}\"", text);
  // JSON lets some control characters stand as they are, unless all is escaped to ASCII.
  const bool ascii = Printable(text) != text;
  return nlohmann::ordered_json(text).dump(-1, ' ', ascii,
                                           nlohmann::ordered_json::error_handler_t::replace);
}

std::string JsonLine::Object(const Message& message) {
  if (message.GetDescriptor() == v1::Payload::descriptor()) {
    const auto& payload = As<v1::Payload>(message);
    return payload.has_json() ? OnOneLine(payload.json()) : "null";
  }
  if (message.GetDescriptor()->file()->package() == "google.protobuf") return ToJson(message);
  return JsonLine().AddFields(message).Text();
}

std::string PrettyJson(std::string_view json) {
  const auto value = nlohmann::ordered_json::parse(json, nullptr, /*allow_exceptions=*/false);
  return value.dump(2, ' ', /*ensure_ascii=*/true) + '\n';
}

}  // namespace scoresheet
