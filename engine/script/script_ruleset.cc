#include "engine/script/script_ruleset.h"

#include "engine/core/document.h"
#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "engine/script/bot.h"
#include "engine/script/fault.h"
#include "engine/script/game.h"
#include "engine/script/validation.h"

namespace scoresheet::script {
namespace {

absl::StatusOr<v1::CatalogueEntry> ReadCatalogueEntry(const Value& value) {
  v1::CatalogueEntry entry;
  const auto read = [&](std::string_view name, const Value& field) -> absl::Status {
    if (name == "id") {
      ASSIGN_OR_RETURN(*entry.mutable_id(), ReadText(field, name));
    } else if (name == "name") {
      ASSIGN_OR_RETURN(*entry.mutable_name(), ReadText(field, name));
    } else if (name == "kind") {
      ASSIGN_OR_RETURN(*entry.mutable_kind(), ReadText(field, name));
    } else if (name == "description") {
      ASSIGN_OR_RETURN(*entry.mutable_description(), ReadText(field, name));
    } else {
      return Invalid("an entry has no field {}; it has id, name, kind, description", Quote(name));
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(ReadFields(value, "an entry", read));
  if (entry.id().empty()) return Invalid("an entry needs an id");
  if (entry.name().empty()) entry.set_name(entry.id());
  return entry;
}

}  // namespace

ScriptRuleset::ScriptRuleset(std::unique_ptr<Runtime> runtime, std::string version,
                             uint32_t sandbox, ScriptObserver observer)
    : runtime_(std::move(runtime)),
      script_(runtime_->declarations()),
      observer_(std::move(observer)),
      info_{.name = script_.name,
            .version = std::move(version),
            .summary = Printable(script_.summary),
            .min_seats = static_cast<uint32_t>(script_.min_seats),
            .max_seats = static_cast<uint32_t>(script_.max_seats),
            .sandbox = sandbox,
            .public_setup = script_.public_setup,
            .action = &v1::Document::default_instance(),
            .setup = &v1::Document::default_instance(),
            .state = &v1::Document::default_instance(),
            .default_profile = &default_profile_,
            .api_version = script_.api_version,
            .handles_leavers = script_.Defines(Hook::kOnLeave)} {
  default_profile_.set_json(script_.profile);
}

std::vector<v1::Problem> ScriptRuleset::Validate(const Message& profile,
                                                 const Message& /*setup*/) const {
  return ValidateProfile(*this, profile);
}

absl::StatusOr<std::unique_ptr<Game>> ScriptRuleset::Start(const Message& setup,
                                                           const Message& profile, uint32_t seats,
                                                           Context& context) const {
  return StartGame(*this, setup, profile, seats, context);
}

absl::StatusOr<std::unique_ptr<Game>> ScriptRuleset::StartForLoad(const Message& /*setup*/,
                                                                  const Message& profile,
                                                                  uint32_t seats,
                                                                  Context& /*context*/) const {
  return NewBlankGame(*this, profile, seats);
}

absl::StatusOr<MessagePtr> ScriptRuleset::Unpack(std::string_view action) const {
  if (!IsUtf8(action)) return Invalid("the action is not JSON");
  return ParseMessage(*info_.action, CanonicalBytes(*MakeDocument(std::string(action))));
}

absl::StatusOr<MessagePtr> ScriptRuleset::ViewAction(Seat seat, std::string_view action,
                                                     Viewer viewer) const {
  if (viewer.Knows(seat)) return Unpack(action);
  MessagePtr shown;
  if (!script_.Defines(Hook::kViewAction)) return shown;
  const auto read = [&](const Value& result) -> absl::Status {
    if (result.type() == Value::Type::kNull) return absl::OkStatus();
    ASSIGN_OR_RETURN(std::string json, result.ToJson({"action", limits::kActionBytes}));
    shown = MakeDocument(std::move(json));
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(Run(Hook::kViewAction,
                      {JsonText{action, script_.action_form}, seat, ViewerArgument(viewer)}, read));
  return shown;
}

std::string ScriptRuleset::DescribeSeen(Seat seat, const Message& action) const {
  if (!script_.Defines(Hook::kDescribe)) return Ruleset::DescribeSeen(seat, action);
  return DescribeAction(seat, DocumentText(action));
}

std::string ScriptRuleset::DescribeAction(Seat seat, std::string_view action) const {
  std::string line;
  const auto read = [&](const Value& result) -> absl::Status {
    if (result.type() == Value::Type::kNull) return absl::OkStatus();
    ASSIGN_OR_RETURN(line, ReadText(result, "its result"));
    return absl::OkStatus();
  };
  const bool is_json = action.starts_with('{');  // A damaged log is not the script's fault.
  const bool described = is_json && script_.Defines(Hook::kDescribe) &&
                         Run(Hook::kDescribe, {JsonText{action}, seat}, read).ok();
  return Printable(described && !line.empty() ? line : action);
}

std::vector<v1::CatalogueEntry> ScriptRuleset::Catalogue(const Message& profile,
                                                         uint32_t stacks) const {
  std::vector<v1::CatalogueEntry> entries;
  size_t bytes = 0;
  const auto add = [&](std::string_view /*name*/, const Value& item) -> absl::Status {
    ASSIGN_OR_RETURN(entries.emplace_back(), ReadCatalogueEntry(item));
    bytes += entries.back().ByteSizeLong();
    if (bytes <= limits::kProfileBytes) return absl::OkStatus();
    return Invalid("a catalogue may have at most {} bytes", limits::kProfileBytes);
  };
  const auto read = [&](const Value& result) { return ReadItems(result, "its result", add); };
  const JsonText whole{DocumentText(profile), Form::kProfile};
  if (!script_.Defines(Hook::kCatalogue) || !Run(Hook::kCatalogue, {whole, stacks}, read).ok()) {
    return {};
  }
  return entries;
}

std::unique_ptr<Bot> ScriptRuleset::NewBot(Seat seat, const Message& profile,
                                           Random& random) const {
  if (!script_.Defines(Hook::kBot)) return Ruleset::NewBot(seat, profile, random);
  return NewScriptBot(*this, seat, profile);
}

absl::Status ScriptRuleset::Run(Hook hook, std::initializer_list<Argument> arguments, Call& call,
                                Runtime::Reader read) const {
  if (stop_ && stop_()) return absl::CancelledError("the check ran out of time");
  absl::Status status = runtime_->Run(hook, arguments, call, read);
  if (observer_) Observe(observer_, InfoOf(hook).name, call.printed, status);
  return status;
}

absl::Status ScriptRuleset::Run(Hook hook, std::initializer_list<Argument> arguments,
                                Runtime::Reader read) const {
  Call call{.script = script_};
  return Run(hook, arguments, call, read);
}

void Observe(const ScriptObserver& observer, std::string_view hook, std::string_view printed,
             const absl::Status& status) {
  const bool faulted = !status.ok() && ReasonOf(status) == v1::REASON_SCRIPT_FAULT;
  if (faulted || !printed.empty()) observer({hook, printed, faulted ? status : absl::OkStatus()});
}

MessagePtr MakeDocument(std::string json) {
  auto document = std::make_unique<v1::Document>();
  document->set_json(std::move(json));
  return document;
}

Argument ViewerArgument(Viewer viewer) {
  if (viewer.seat()) return *viewer.seat();
  return nullptr;
}

}  // namespace scoresheet::script
