#include "engine/script/wasm/runtime.h"

#include <nlohmann/json.hpp>

#include "engine/core/status.h"
#include "engine/script/budgets.h"
#include "engine/script/fault.h"
#include "engine/script/json_runtime.h"
#include "engine/script/json_value.h"
#include "engine/script/wasm/host.h"
#include "engine/script/wasm/program.h"

namespace scoresheet::script::wasm {
namespace {

// The hooks by their own names, and then `declare`.
constexpr size_t kDeclare = kHooks.size();
constexpr auto kAbiExports = [] {
  std::array<Export, kDeclare + 1> exports{};
  for (size_t hook = 0; hook < kHooks.size(); ++hook) exports[hook].name = kHooks[hook].name;
  exports[kDeclare].name = "declare";
  return exports;
}();

class AbiHost final : public Host {
 public:
  AbiHost(Instance& instance, Call& call, std::span<const Argument> arguments = {})
      : Host(instance, call), arguments_(arguments) {}

  const std::optional<std::string>& result() const { return result_; }

  absl::StatusOr<uint32_t> GetArgument(uint32_t index, uint32_t buffer, uint32_t capacity) {
    if (index >= arguments_.size()) return Invalid("there is no argument {}", index);
    if (const auto* given = std::get_if<JsonText>(&arguments_[index])) {
      return Give(given->text, buffer, capacity);
    }
    std::string json;
    AppendJson(arguments_[index], json);
    return Give(json, buffer, capacity);
  }

  absl::StatusOr<uint32_t> GetProfile(uint32_t buffer, uint32_t capacity) {
    return Give(call_.profile.empty() ? "{}" : call_.profile, buffer, capacity);
  }

  absl::StatusOr<uint32_t> Seats() { return call_.seats; }
  absl::StatusOr<uint32_t> BotSeat() { return call_.seat.value_or(UINT32_MAX); }
  absl::StatusOr<uint32_t> TurnNumber() { return call_.turn.number; }
  absl::StatusOr<int64_t> Now() { return call_.turn.now_ms; }
  absl::StatusOr<uint32_t> SentBy() { return static_cast<uint32_t>(call_.turn.sender); }

  absl::Status SetResult(uint32_t json, uint32_t size) {
    RETURN_IF_ERROR(CheckLimit("a result", size, kResultBytes, "bytes"));
    ASSIGN_OR_RETURN(result_, instance_.Read(json, size));
    return absl::OkStatus();
  }

  absl::StatusOr<uint32_t> RollDie(uint32_t name, uint32_t size, uint32_t sides) {
    ASSIGN_OR_RETURN(const std::string_view stream, instance_.Read(name, size));
    return script::RollDie(call_, stream, sides);
  }

  absl::Status Emit(uint32_t json, uint32_t size) {
    ASSIGN_OR_RETURN(const JsonValue effect, ReadJson(json, size, "effect"));
    return script::Emit(call_, effect);
  }

  absl::Status Finish(uint32_t json, uint32_t size) {
    ASSIGN_OR_RETURN(const JsonValue result, ReadJson(json, size, "result"));
    return script::Finish(call_, result);
  }

  absl::Status Reject(uint32_t text, uint32_t size) {
    ASSIGN_OR_RETURN(const std::string_view reason, instance_.Read(text, size));
    return script::Reject(call_, reason);
  }

  absl::Status SetTimer(uint32_t name, uint32_t name_size, int64_t ms, uint32_t json,
                        uint32_t json_size) {
    ASSIGN_OR_RETURN(const std::string_view timer, instance_.Read(name, name_size));
    ASSIGN_OR_RETURN(const JsonValue visible_to, ReadJson(json, json_size, "visible_to"));
    return script::SetTimer(call_, JsonValue(timer), JsonValue(ms), visible_to);
  }

  absl::Status ClearTimer(uint32_t name, uint32_t size) {
    ASSIGN_OR_RETURN(const std::string_view timer, instance_.Read(name, size));
    return script::ClearTimer(call_, JsonValue(timer));
  }

  absl::Status Eliminate(int32_t seat) { return script::Eliminate(call_, JsonValue(seat)); }
  absl::Status Retract(int32_t turn) { return script::Retract(call_, JsonValue(turn)); }

  absl::Status Log(uint32_t text, uint32_t size) {
    ASSIGN_OR_RETURN(const std::string_view line, instance_.Read(text, size));
    Print(call_, Printable(line));
    return absl::OkStatus();
  }

 private:
  // Returns its size, and writes it only if it fits.
  absl::StatusOr<uint32_t> Give(std::string_view json, uint32_t buffer, uint32_t capacity) {
    RETURN_IF_ERROR(json.size() <= capacity ? instance_.Write(buffer, json)
                                            : instance_.Charge(json.size()));
    return json.size();
  }

  // No bytes are null.
  absl::StatusOr<JsonValue> ReadJson(uint32_t json, uint32_t size, std::string_view name) {
    if (size == 0) return JsonValue();
    ASSIGN_OR_RETURN(const std::string_view text, instance_.Read(json, size));
    return JsonValue::Parse(text, name);
  }

  std::span<const Argument> arguments_;
  std::optional<std::string> result_;
};

constexpr std::string_view kAbi = "scoresheet_v1";
constexpr auto kAbiImports = std::to_array<Import>({
    Bind<&AbiHost::GetArgument>(kAbi, "argument"),
    Bind<&AbiHost::GetProfile>(kAbi, "profile"),
    Bind<&AbiHost::Seats>(kAbi, "seats"),
    Bind<&AbiHost::BotSeat>(kAbi, "seat"),
    Bind<&AbiHost::TurnNumber>(kAbi, "turn"),
    Bind<&AbiHost::Now>(kAbi, "now"),
    Bind<&AbiHost::SentBy>(kAbi, "sender"),
    Bind<&AbiHost::SetResult>(kAbi, "result"),
    Bind<&AbiHost::RollDie>(kAbi, "random"),
    Bind<&AbiHost::Emit>(kAbi, "emit"),
    Bind<&AbiHost::Finish>(kAbi, "finish"),
    Bind<&AbiHost::Reject>(kAbi, "reject"),
    Bind<&AbiHost::SetTimer>(kAbi, "set_timer"),
    Bind<&AbiHost::ClearTimer>(kAbi, "clear_timer"),
    Bind<&AbiHost::Eliminate>(kAbi, "eliminate"),
    Bind<&AbiHost::Retract>(kAbi, "retract"),
    Bind<&AbiHost::Log>(kAbi, "print"),
});

class WasmRuntime final : public JsonRuntime {
 public:
  absl::Status Load(std::shared_ptr<const Module> module, Pass pass, std::string& printed) {
    Call call{.script = declared_};
    const auto load = [&](Instance& instance) -> absl::Status {
      if (!instance.Exports(kDeclare)) return Fault("it must export a `declare` function");
      AbiHost host(instance, call);
      RETURN_IF_ERROR(instance.Begin(host, kLoadFuel * BudgetFactor(pass)));
      RETURN_IF_ERROR(instance.Initialize());
      RETURN_IF_ERROR(instance.Call(kDeclare).status());
      for (size_t hook = 0; hook < kHooks.size(); ++hook) {
        declared_.hooks[hook] = instance.Exports(hook);
      }
      ASSIGN_OR_RETURN(const JsonValue declarations,
                       JsonValue::Parse(host.result() ? *host.result() : "null", "declarations"));
      return ReadDeclarations(declarations);
    };
    auto program = Program::Load(std::move(module), {kAbiImports, kAbiExports}, pass, load);
    printed = std::move(call.printed);
    ASSIGN_OR_RETURN(program_, std::move(program));
    return absl::OkStatus();
  }

  absl::Status Run(Hook hook, std::initializer_list<Argument> arguments, Call& call,
                   Reader read) const override {
    const auto work = [&](Instance& instance) -> absl::Status {
      AbiHost host(instance, call, arguments);
      RETURN_IF_ERROR(instance.Begin(host, kFuel * BudgetFactor(call.pass())));
      RETURN_IF_ERROR(instance.Call(static_cast<size_t>(hook)).status());
      call.steps = instance.fuel_used() / kFuelPerStep;
      if (host.result()) return ReadResult(hook, *host.result(), read);
      const bool unchanged = InfoOf(hook).changes_state;
      return ReadResult(hook, unchanged ? std::get<JsonText>(*arguments.begin()).text : "null",
                        read);
    };
    return FailedIn(InfoOf(hook).name, "", program_->Run(call.pass(), work));
  }

  // A module's statics are its working memory, so there is nothing to watch for.
  absl::StatusOr<std::unique_ptr<Runtime>> Watched() const override {
    return std::make_unique<WasmRuntime>(*this);
  }

  absl::Status Lint() const override { return absl::OkStatus(); }

 private:
  std::shared_ptr<const Program> program_;
};

}  // namespace
}  // namespace scoresheet::script::wasm

namespace scoresheet::script {

absl::StatusOr<std::unique_ptr<Runtime>> LoadWasm(std::string_view bytes, Pass pass,
                                                  std::string& printed) {
  if (!bytes.starts_with(std::string_view("\0asm", 4))) {
    return Invalid("it is not a WebAssembly module in the binary format");
  }
  ASSIGN_OR_RETURN(auto module, wasm::Module::Compile(bytes, pass));
  auto runtime = std::make_unique<wasm::WasmRuntime>();
  RETURN_IF_ERROR(FailedIn("", "", runtime->Load(std::move(module), pass, printed)));
  return runtime;
}

}  // namespace scoresheet::script
