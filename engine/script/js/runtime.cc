#include "engine/script/js/runtime.h"

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>

#include "engine/core/json.h"
#include "engine/core/mutex.h"
#include "engine/core/status.h"
#include "engine/script/budgets.h"
#include "engine/script/fault.h"
#include "engine/script/js/hosts.h"
#include "engine/script/js/source_map.h"
#include "engine/script/json_runtime.h"
#include "engine/script/json_value.h"
#include "engine/script/spelling.h"
#include "engine/script/wasm/program.h"

namespace scoresheet::script::js {
namespace {

// Every hook has at least one.
std::string ListOf(std::initializer_list<Argument> arguments) {
  std::string list;
  for (const Argument& argument : arguments) AppendJson(argument, list += list.empty() ? '[' : ',');
  return list += ']';
}

// Where two replies first differ, if both are results.
std::string NameDifference(std::string_view a, std::string_view b) {
  const absl::StatusOr<nlohmann::json> first = ParseJson(a);
  const absl::StatusOr<nlohmann::json> second = ParseJson(b);
  if (!first.ok() || !second.ok()) return "";
  const nlohmann::json changes = nlohmann::json::diff(*first, *second);
  const std::string path = changes.empty() ? "" : changes[0].value("path", "");
  return path.empty() ? "" : fmt::format(" in {}", Quote(path.substr(1)));
}

class JavaScriptRuntime final : public JsonRuntime {
 public:
  explicit JavaScriptRuntime(std::string source)
      : source_(std::make_shared<const std::string>(std::move(source))) {
    declared_.camel_case = true;
  }

  absl::Status Load(Pass pass, std::string& printed) {
    Call call{.script = declared_};
    std::string stack;
    const auto load = [&](wasm::Instance& instance) -> absl::Status {
      ApiHost engine(instance, call);
      RETURN_IF_ERROR(instance.Begin(engine, kLoadFuel * BudgetFactor(pass)));
      const absl::StatusOr<std::string> reply = engine.Load(*source_);
      handles_ = engine.handles();
      stack = engine.stack();
      RETURN_IF_ERROR(reply.status());
      if (reply->starts_with('!')) return ReadThrown(*reply, call, stack);
      RETURN_IF_ERROR(ReadLoaded(*reply));
      return engine.PrepareForCalls(declared_.profile);
    };
    ASSIGN_OR_RETURN(auto module, wasm::Module::QuickJs());
    auto program = wasm::Program::Load(std::move(module), QuickJs::interface(), pass, load);
    printed = std::move(call.printed);
    if (!program.ok()) return FailedIn("", Locate(stack, *source_), program.status());
    program_ = *std::move(program);
    return absl::OkStatus();
  }

  absl::Status Run(Hook hook, std::initializer_list<Argument> arguments, Call& call,
                   Reader read) const override {
    constexpr size_t kCostlyJsonBytes = 100'000;
    const Header header = HeaderOf(hook, call);
    const std::string list = ListOf(arguments);
    std::vector<Exchange> exchanges;
    std::string reply;
    std::string stack;
    absl::Status status = program_->Run(call.pass(), [&](wasm::Instance& instance) -> absl::Status {
      ApiHost engine(instance, call, handles_);
      if (watch_) engine.RecordIn(exchanges);
      RETURN_IF_ERROR(instance.Begin(engine, kFuel * BudgetFactor(call.pass())));
      absl::StatusOr<std::string> returned = engine.Run(header, list);
      call.steps = instance.fuel_used() / kFuelPerStep;
      stack = engine.stack();
      ASSIGN_OR_RETURN(reply, std::move(returned));
      return absl::OkStatus();
    });
    if (!status.ok() && list.size() > kCostlyJsonBytes &&
        MessageOf(status).starts_with("it ran past its budget")) {
      status = Fault(fmt::format("{}, which must also cover reading and writing {} KB of JSON",
                                 MessageOf(status), list.size() / 1000));
    }
    if (status.ok() && watch_)
      status = CompareWithoutRewinding(header, list, call, exchanges, reply);
    if (status.ok() && reply.starts_with('!')) status = ReadThrown(reply, call, stack);
    if (status.ok()) status = Respelt(ReadResult(hook, reply, read));
    if (status.ok() || ReasonOf(status) == v1::REASON_ILLEGAL_EVENT) return status;
    return FailedIn(InJavaScriptWords(InfoOf(hook).name), Locate(stack, *source_), status);
  }

  absl::StatusOr<std::unique_ptr<Runtime>> Watched() const override {
    auto copy = std::make_unique<JavaScriptRuntime>(*this);
    copy->watch_ = std::make_shared<Watch>();
    return copy;
  }

  absl::Status Lint() const override {
    std::vector<std::string> known = {"summary", "seats", "profile", "publicSetup"};
    for (const HookInfo& hook : kHooks) known.push_back(InJavaScriptWords(hook.name));
    for (const std::string& wanted : known) {
      if (std::ranges::count(fields_, wanted) > 0) continue;
      for (const std::string& field : fields_) {
        if (!IsMisspelling(field, wanted, *source_)) continue;
        return FailedIn("", "",
                        Invalid("nothing uses its `{}`: did you mean `{}`?", field, wanted));
      }
    }
    return absl::OkStatus();
  }

 private:
  // An instance that keeps what calls leave in it, as Node.js or a browser would.
  struct Watch {
    Mutex mutex;
    std::unique_ptr<wasm::Instance> instance ABSL_GUARDED_BY(mutex);
  };

  static absl::Status Respelt(const absl::Status& status) {
    return status.ok() ? status : Fault(InJavaScriptWords(MessageOf(status)));
  }

  Header HeaderOf(Hook hook, const Call& call) const {
    const double checks = call.pass() == Pass::kAdmission ? 1 : 0;
    return {.hook = static_cast<double>(hook),
            .checks = watch_ ? 2 : checks,
            .seats = static_cast<double>(call.seats),
            .turn = static_cast<double>(call.turn.number),
            .now = static_cast<double>(call.turn.now_ms),
            .sender = static_cast<double>(call.turn.sender),
            .seat = call.seat ? static_cast<double>(*call.seat) : -1,
            .has_default_profile = !watch_ && call.profile == declared_.profile ? 1.0 : 0.0};
  }

  absl::Status ReadLoaded(std::string_view reply) {
    ASSIGN_OR_RETURN(const JsonValue loaded, JsonValue::Parse(reply, "its declarations"));
    const std::vector<JsonValue> parts = loaded.items();
    if (parts.size() != 3 || parts[1].items().size() != kHooks.size()) return Tampered();
    for (size_t hook = 0; hook < kHooks.size(); ++hook) {
      declared_.hooks[hook] = parts[1].items()[hook].boolean();
    }
    for (const JsonValue& field : parts[2].items()) fields_.emplace_back(field.text());
    return Respelt(ReadDeclarations(parts[0]));
  }

  static absl::Status ReadThrown(std::string_view reply, const Call& call, std::string& stack) {
    ASSIGN_OR_RETURN(const JsonValue thrown, JsonValue::Parse(reply.substr(1), "what it threw"));
    const std::vector<JsonValue> parts = thrown.items();
    if (parts.size() != 3) return Tampered();
    stack = parts[2].text();
    const bool refuses = parts[0].boolean() && call.context != nullptr;
    return refuses ? Reject(call, parts[1].text()) : Fault(parts[1].text());
  }

  static absl::Status Tampered() { return Fault("it has changed how arrays are written as JSON"); }

  // A cache in a module's variable is harmless, and libraries have many. So what counts is whether
  // the call goes otherwise where such variables last.
  absl::Status CompareWithoutRewinding(const Header& header, std::string_view list, Call& call,
                                       std::span<const Exchange> exchanges,
                                       std::string_view expected) const {
    const MutexLock lock(watch_->mutex);
    std::unique_ptr<wasm::Instance>& instance = watch_->instance;
    if (instance == nullptr || instance->memory_bytes() > kWasmMemoryBytes / 2) {
      ASSIGN_OR_RETURN(instance, program_->NewInstance(Pass::kReplay));
    }
    RecordedHost engine(*instance, call, handles_, exchanges);
    RETURN_IF_ERROR(instance->Begin(engine, 2 * kFuel));
    const std::string reply = engine.Run(header, list).value_or("");
    if (reply == expected && engine.used_all()) return absl::OkStatus();
    instance = nullptr;
    return Fault(
        fmt::format("earlier calls made a difference{}, so it changes a variable of its module, {}",
                    NameDifference(expected, reply), kOnlyStateIsKept));
  }

  std::shared_ptr<const std::string> source_;
  std::shared_ptr<const wasm::Program> program_;
  Handles handles_;
  std::vector<std::string> fields_;  // Of its default export.
  std::shared_ptr<Watch> watch_;     // Only for the checks.
};

}  // namespace
}  // namespace scoresheet::script::js

namespace scoresheet::script {

absl::StatusOr<std::unique_ptr<Runtime>> LoadJavaScript(std::string source, Pass pass,
                                                        std::string& printed) {
  if (!IsUtf8(source)) return Invalid("the script is not UTF-8 text; save it as UTF-8");
  auto runtime = std::make_unique<js::JavaScriptRuntime>(std::move(source));
  RETURN_IF_ERROR(runtime->Load(pass, printed));
  return runtime;
}

}  // namespace scoresheet::script
