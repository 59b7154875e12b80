#include "engine/script/js/hosts.h"

#include <fmt/format.h>

#include "engine/core/status.h"
#include "engine/script/fault.h"
#include "engine/script/json_value.h"
#include "engine/script/spelling.h"

namespace scoresheet::script::js {
namespace {

// The prelude sends several arguments as a list.
std::vector<JsonValue> ArgumentsIn(const JsonValue& list, size_t count) {
  std::vector<JsonValue> arguments = list.items();
  arguments.resize(count);
  return arguments;
}

absl::Status Act(Call& call, std::string_view name, const JsonValue& value) {
  if (name == "emit") return Emit(call, value);
  if (name == "finish") return Finish(call, value);
  if (name == "clearTimer") return ClearTimer(call, value);
  if (name == "eliminate") return Eliminate(call, value);
  if (name == "retract") return Retract(call, value);
  const std::vector<JsonValue> arguments = ArgumentsIn(value, 3);
  return SetTimer(call, arguments[0], arguments[1], arguments[2]);
}

absl::StatusOr<std::string> UseMatch(Call& call, std::string_view name, std::string_view text) {
  if (name == "reject") return Reject(call, text);
  if (name == "fraction") {
    ASSIGN_OR_RETURN(const double fraction, RollFraction(call, "Math.random"));
    return fmt::to_string(fraction);
  }
  ASSIGN_OR_RETURN(const JsonValue value, JsonValue::Parse(text, "its argument"));
  if (name != "random") {
    RETURN_IF_ERROR(Act(call, name, value));
    return "";
  }
  const std::vector<JsonValue> arguments = ArgumentsIn(value, 2);
  ASSIGN_OR_RETURN(const std::string_view stream, ReadText(arguments[0], "a stream's name"));
  ASSIGN_OR_RETURN(const uint32_t roll, RollDie(call, stream, arguments[1].integer().value_or(0)));
  return fmt::to_string(roll);
}

}  // namespace

absl::StatusOr<std::string> ApiHost::Answer(std::string_view name, std::string_view text) {
  if (name == "profile") return std::string(call_.profile);
  if (name == "print") {
    Print(call_, Printable(text));
    return "";
  }
  absl::StatusOr<std::string> reply = UseMatch(call_, name, text);
  if (!reply.ok() && ReasonOf(reply.status()) != v1::REASON_ILLEGAL_EVENT) {
    return Fault(InJavaScriptWords(MessageOf(reply.status())));
  }
  if (reply.ok() && exchanges_ != nullptr) {
    exchanges_->push_back({std::string(name), std::string(text), *reply});
  }
  return reply;
}

absl::StatusOr<std::string> RecordedHost::Answer(std::string_view name, std::string_view text) {
  if (name == "profile") return std::string(call_.profile);
  if (name == "print") return "";
  if (left_.empty() || left_.front().name != name || left_.front().text != text) {
    return Fault("it asked for something else");
  }
  return std::exchange(left_, left_.subspan(1)).front().reply;
}

}  // namespace scoresheet::script::js
