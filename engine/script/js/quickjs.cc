#include "engine/script/js/quickjs.h"

#include <array>

#include "engine/core/limits.h"
#include "engine/core/status.h"
#include "engine/script/fault.h"

namespace scoresheet::script::js {
namespace {

constexpr std::string_view kPrelude =
#include "prelude.js.inc"
    ;

// In the order of kEngineExports.
enum Function : size_t {
  kAllocate,
  kAllocatedBytes,
  kCall,
  kCollect,
  kEval,
  kFree,
  kFreeString,
  kGetBuffer,
  kGetException,
  kGetField,
  kGetString,
  kGetUndefined,
  kInit,
  kIsException,
  kIsJobPending,
  kNewHostFunction,
  kNewString,
  kPromiseResult,
  kPromiseState,
  kRunJob,
  kSetCollectorThreshold,
  kSetInterruptHandler,
  kSetStackSize,
};

constexpr auto kEngineExports = std::to_array<wasm::Export>({
    {"wasm_malloc", 1, 1},
    {"qjs_get_allocated_size", 0, 1},
    {"qjs_call", 4, 1},
    {"qjs_run_gc", 0, 0},
    {"qjs_eval", 4, 1},
    {"wasm_free", 1, 0},
    {"qjs_free_cstring", 1, 0},
    {"qjs_get_array_buffer", 2, 1},
    {"qjs_get_exception", 0, 1},
    {"qjs_get_prop_string", 2, 1},
    {"qjs_get_string_len", 2, 1},
    {"qjs_get_undefined", 0, 1},
    {"qjs_init", 0, 1},
    {"qjs_is_exception", 1, 1},
    {"qjs_is_job_pending", 0, 1},
    {"qjs_new_host_function", 3, 1},
    {"qjs_new_string", 2, 1},
    {"qjs_promise_result", 1, 1},
    {"qjs_promise_state", 1, 1},
    {"qjs_execute_pending_job", 0, 1},
    {"qjs_set_gc_threshold", 1, 0},
    {"qjs_set_interrupt_handler", 1, 0},
    {"qjs_set_max_stack_size", 1, 0},
});

constexpr auto kEngineImports = std::to_array<wasm::Import>({
    wasm::Bind<&QuickJs::OnCall>("env", "host_call"),
    wasm::Bind<&QuickJs::OnInterrupt>("env", "host_interrupt"),
    {"env", "host_get_timezone_offset", "ii", "i", wasm::Returns<0>},
    // These are never turned on.
    {"env", "host_promise_rejection", "iii", "", wasm::Returns<0>},
    {"env", "host_module_normalize", "ii", "i", wasm::Returns<0>},
    {"env", "host_module_load", "ii", "i", wasm::Returns<0>},
});

absl::Status OutOfMemory() { return Fault("it ran out of memory"); }

}  // namespace

wasm::Interface QuickJs::interface() { return {kEngineImports, kEngineExports}; }

absl::StatusOr<std::string> QuickJs::Load(std::string_view source) {
  // It runs out before the machine's stack does, so the fault has its line.
  constexpr uint32_t kStackBytes = 576 * limits::kKiB;
  RETURN_IF_ERROR(instance_.Initialize());
  RETURN_IF_ERROR(instance_.Call(kInit).status());
  RETURN_IF_ERROR(instance_.Call(kSetStackSize, {kStackBytes}).status());
  RETURN_IF_ERROR(InstallPrelude());
  RETURN_IF_ERROR(instance_.Call(kSetInterruptHandler, {1}).status());

  ASSIGN_OR_RETURN(const auto evaluated, Evaluate(source, kScriptName));
  ASSIGN_OR_RETURN(const Handle next, Field(handles_.prelude, evaluated.first ? "load" : "thrown"));
  ASSIGN_OR_RETURN(const Handle reply, Apply(next, evaluated.second));
  return ToText(reply);
}

absl::Status QuickJs::InstallPrelude() {
  ASSIGN_OR_RETURN(handles_.scratch, instance_.Call(kAllocate, {sizeof(uint32_t)}));
  ASSIGN_OR_RETURN(handles_.undefined, instance_.Call(kGetUndefined));
  ASSIGN_OR_RETURN(const auto module, Evaluate(kPrelude, "prelude"));
  ASSIGN_OR_RETURN(const Handle install, Field(module.second, "default"));
  ASSIGN_OR_RETURN(const Handle host, instance_.Call(kNewHostFunction, {handles_.scratch, 0, 2}));
  ASSIGN_OR_RETURN(handles_.prelude, Apply(install, host));
  ASSIGN_OR_RETURN(handles_.run, Field(handles_.prelude, "run"));
  ASSIGN_OR_RETURN(handles_.stack, Field(handles_.prelude, "stack"));
  ASSIGN_OR_RETURN(const Handle header, Field(handles_.prelude, "header"));
  ASSIGN_OR_RETURN(handles_.header, instance_.Call(kGetBuffer, {header, handles_.scratch}));
  return absl::OkStatus();
}

// Gives true and the module's exports, or false and what it threw.
absl::StatusOr<std::pair<bool, Handle>> QuickJs::Evaluate(std::string_view source,
                                                          std::string_view name) {
  constexpr uint32_t kAsModule = 1;
  enum PromiseState : uint32_t { kPending, kFulfilled };
  ASSIGN_OR_RETURN(const uint32_t text, Copy(source));
  ASSIGN_OR_RETURN(const uint32_t file, Copy(name));
  const auto size = static_cast<uint32_t>(source.size());
  ASSIGN_OR_RETURN(const Handle promise, instance_.Call(kEval, {text, size, file, kAsModule}));
  RETURN_IF_ERROR(instance_.Call(kFree, {text}).status());
  ASSIGN_OR_RETURN(const uint32_t threw, instance_.Call(kIsException, {promise}));
  if (threw != 0) {
    ASSIGN_OR_RETURN(const Handle error, instance_.Call(kGetException));
    return std::pair(false, error);
  }

  // A library may queue a job as it loads, which would otherwise be pending in every call.
  for (uint32_t ran = 1; ran != 0;) {
    ASSIGN_OR_RETURN(ran, instance_.Call(kRunJob));
  }
  ASSIGN_OR_RETURN(const uint32_t state, instance_.Call(kPromiseState, {promise}));
  if (state == kPending) return Fault("it awaits what will never come, and rules cannot be async");
  ASSIGN_OR_RETURN(const Handle result, instance_.Call(kPromiseResult, {promise}));
  return std::pair(state == kFulfilled, result);
}

absl::Status QuickJs::PrepareForCalls(std::string_view default_profile) {
  ASSIGN_OR_RETURN(const Handle keep, Field(handles_.prelude, "keepProfile"));
  ASSIGN_OR_RETURN(const Handle profile, NewString(default_profile));
  RETURN_IF_ERROR(Apply(keep, profile).status());

  // A call that grows the memory costs a new instance, and one that collects writes every page.
  constexpr uint32_t kRoomBytes = 4 * limits::kMiB;
  RETURN_IF_ERROR(instance_.Call(kCollect).status());
  ASSIGN_OR_RETURN(const uint32_t used, instance_.Call(kAllocatedBytes));
  RETURN_IF_ERROR(instance_.Call(kSetCollectorThreshold, {used + kRoomBytes}).status());
  ASSIGN_OR_RETURN(const uint32_t room, instance_.Call(kAllocate, {kRoomBytes}));
  return instance_.Call(kFree, {room}).status();
}

absl::StatusOr<std::string> QuickJs::Run(const Header& header, std::string_view arguments) {
  RETURN_IF_ERROR(
      instance_.Write(handles_.header, {reinterpret_cast<const char*>(&header), sizeof(header)}));
  ASSIGN_OR_RETURN(const Handle text, NewString(arguments));
  ASSIGN_OR_RETURN(const Handle reply, Apply(handles_.run, text));
  ASSIGN_OR_RETURN(const uint32_t pending, instance_.Call(kIsJobPending));
  if (pending != 0) return Fault("it left a promise's callback to run, and rules cannot be async");
  return ToText(reply);
}

absl::StatusOr<uint32_t> QuickJs::OnCall(uint32_t /*name*/, uint32_t /*name_size*/, Handle /*self*/,
                                         uint32_t count, uint32_t arguments) {
  std::array<std::string, 2> texts;
  for (uint32_t i = 0; i < count && i < texts.size(); ++i) {
    ASSIGN_OR_RETURN(const Handle argument, instance_.ReadWord(arguments + 4 * i));
    ASSIGN_OR_RETURN(texts[i], ToText(argument));
  }
  const absl::StatusOr<std::string> reply = Answer(texts[0], texts[1]);
  if (!reply.ok()) return Stop(reply.status());
  return reply->empty() ? instance_.Call(kGetUndefined) : NewString(*reply);
}

// The engine calls this now and then. Stopping a little early leaves the fuel to find the line.
absl::StatusOr<uint32_t> QuickJs::OnInterrupt() {
  if (stopping_) return 0;
  const bool nearly_out = instance_.fuel_used() > instance_.fuel_budget() / 20 * 19;
  const absl::Status status = nearly_out ? instance_.OutOfFuel() : instance_.CheckTime();
  if (!status.ok()) return Stop(status);
  return 0;
}

absl::Status QuickJs::Stop(absl::Status cause) {
  if (std::exchange(stopping_, true) || ReasonOf(cause) == v1::REASON_ILLEGAL_EVENT) return cause;
  const absl::StatusOr<Handle> stack = Apply(handles_.stack, handles_.undefined);
  if (stack.ok()) stack_ = ToText(*stack).value_or("");
  return cause;
}

// With a NUL after it.
absl::StatusOr<uint32_t> QuickJs::Copy(std::string_view text) {
  const auto size = static_cast<uint32_t>(text.size());
  ASSIGN_OR_RETURN(const uint32_t address, instance_.Call(kAllocate, {size + 1}));
  if (address == 0) return OutOfMemory();
  RETURN_IF_ERROR(instance_.Write(address, text));
  RETURN_IF_ERROR(instance_.Write(address + size, {"\0", 1}));
  return address;
}

absl::StatusOr<Handle> QuickJs::NewString(std::string_view text) {
  ASSIGN_OR_RETURN(const uint32_t address, Copy(text));
  ASSIGN_OR_RETURN(const Handle string,
                   instance_.Call(kNewString, {address, static_cast<uint32_t>(text.size())}));
  RETURN_IF_ERROR(instance_.Call(kFree, {address}).status());
  return string;
}

absl::StatusOr<std::string> QuickJs::ToText(Handle value) {
  ASSIGN_OR_RETURN(const uint32_t address, instance_.Call(kGetString, {value, handles_.scratch}));
  if (value == 0 || address == 0) return OutOfMemory();  // Too little even to say what was thrown.
  ASSIGN_OR_RETURN(const uint32_t size, instance_.ReadWord(handles_.scratch));
  ASSIGN_OR_RETURN(const std::string_view bytes, instance_.Read(address, size));
  std::string text(bytes);
  RETURN_IF_ERROR(instance_.Call(kFreeString, {address}).status());
  return text;
}

absl::StatusOr<Handle> QuickJs::Field(Handle object, std::string_view name) {
  ASSIGN_OR_RETURN(const uint32_t address, Copy(name));
  return instance_.Call(kGetField, {object, address});
}

absl::StatusOr<Handle> QuickJs::Apply(Handle function, Handle argument) {
  RETURN_IF_ERROR(instance_.WriteWord(handles_.scratch, argument));
  return instance_.Call(kCall, {function, handles_.undefined, 1, handles_.scratch});
}

}  // namespace scoresheet::script::js
