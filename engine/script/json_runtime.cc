#include "engine/script/json_runtime.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "engine/core/document.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "engine/script/fault.h"
#include "engine/script/json_value.h"

namespace scoresheet::script {
namespace {

// The range is checked with the other declarations.
absl::Status ReadSeatsDeclared(const Value& seats, Declarations& declared) {
  declared.min_seats = declared.max_seats = seats.integer().value_or(0);
  const auto read = [&](std::string_view name, const Value& count) {
    if (name == "min") declared.min_seats = count.integer().value_or(0);
    if (name == "max") declared.max_seats = count.integer().value_or(0);
    return absl::OkStatus();
  };
  return seats.ForEach(Value::Shape::kObject, read).status();
}

}  // namespace

std::string JsonRuntime::ShowState(std::string_view state) const {
  v1::Document document;
  WriteDocument(nlohmann::json::parse(state, nullptr, /*allow_exceptions=*/false), document);
  return std::move(*document.mutable_json());
}

bool JsonRuntime::Alike(const nlohmann::json& a, const nlohmann::json& b) const { return a == b; }

absl::Status JsonRuntime::ReadDeclarations(const Value& declarations) {
  const auto read = [&](std::string_view name, const Value& value) -> absl::Status {
    if (name == "name") {
      ASSIGN_OR_RETURN(declared_.name, ReadText(value, "`name`"));
    } else if (name == "summary") {
      ASSIGN_OR_RETURN(declared_.summary, ReadText(value, "`summary`"));
    } else if (name == "seats") {
      return ReadSeatsDeclared(value, declared_);
    } else if (name == "profile") {
      ASSIGN_OR_RETURN(declared_.profile,
                       value.ToJson({"`profile`", limits::kProfileBytes, Form::kProfile}));
    } else if (name != "public_setup") {
      return Invalid("it declares {}; there are name, summary, seats, profile and public_setup",
                     Quote(name));
    } else if (value.type() != Value::Type::kBoolean) {
      return Invalid("`public_setup` must be true or false");
    } else {
      declared_.public_setup = value.boolean();
    }
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const bool is_object, declarations.ForEach(Value::Shape::kObject, read));
  return is_object ? absl::OkStatus() : Invalid("its declarations must be an object");
}

absl::Status JsonRuntime::ReadResult(Hook hook, std::string_view json, Reader read) {
  const bool is_state = hook == Hook::kInit || InfoOf(hook).changes_state;
  ASSIGN_OR_RETURN(const JsonValue result, JsonValue::Parse(json, is_state ? "state" : "result"));
  return read(result);
}

void AppendJson(const Argument& argument, std::string& json) {
  if (const auto* given = std::get_if<JsonText>(&argument)) {
    json += given->text;
  } else if (const auto* integer = std::get_if<int64_t>(&argument)) {
    json += fmt::format_int(*integer).c_str();
  } else if (const auto* text = std::get_if<std::string_view>(&argument)) {
    json += nlohmann::json(*text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  } else {
    json += "null";
  }
}

absl::Status FailedIn(std::string_view hook, std::string_view place, absl::Status status) {
  if (status.ok() || absl::IsUnavailable(status) || ReasonOf(status) == v1::REASON_ILLEGAL_EVENT) {
    return status;
  }
  return Fault(fmt::format("the script failed{}{}{}{}: {}", hook.empty() ? "" : " in ", hook,
                           place.empty() ? "" : " at ", place, Printable(MessageOf(status))));
}

}  // namespace scoresheet::script
