#include "engine/script/wasm/instance.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "engine/core/status.h"
#include "engine/script/budgets.h"
#include "engine/script/fault.h"
#include "engine/script/wasm/host.h"

namespace scoresheet::script::wasm {
namespace {

constexpr size_t kWasmPageBytes = 64 * limits::kKiB;
constexpr uint64_t kFuelPerImport = 200;
constexpr uint64_t kFuelPerByte = 16;

std::string_view ToView(const wasm_name_t* name) { return {name->data, name->size}; }

// As an Import writes them, with `?` for any other type.
std::string Letters(const wasm_valtype_vec_t* types) {
  std::string letters;
  for (const wasm_valtype_t* type : std::span(types->data, types->size)) {
    const wasm_valkind_t kind = wasm_valtype_kind(type);
    letters += kind == WASM_I32 ? 'i' : kind == WASM_I64 ? 'I' : '?';
  }
  return letters;
}

absl::StatusOr<const Import*> FindImport(const wasm_importtype_t* wanted,
                                         std::span<const Import> imports) {
  const std::string_view module = ToView(wasm_importtype_module(wanted));
  const std::string_view name = ToView(wasm_importtype_name(wanted));
  const wasm_functype_t* type = wasm_externtype_as_functype_const(wasm_importtype_type(wanted));
  if (module == kWasi) imports = WasiImports();
  const auto found = std::ranges::find_if(
      imports, [&](const Import& one) { return one.module == module && one.name == name; });
  if (type != nullptr) {
    const std::string result = Letters(wasm_functype_results(type));
    if (found == imports.end() && module == kWasi && result == "i") return &UnsupportedWasi();
    if (found != imports.end() && result == found->result &&
        Letters(wasm_functype_params(type)) == found->parameters) {
      return &*found;
    }
  }
  return Fault(fmt::format("it imports {} from {}, which {}", Quote(name), Quote(module),
                           found == imports.end() ? "the host lacks" : "has another type"));
}

// Wasmtime counts on the thread to have the stack that it allows, and aborts if it has not.
absl::Status CheckThreadStack(Pass pass) {
  constexpr size_t kHostBytes = 256 * limits::kKiB;
  thread_local const auto kBottom = [] {
    pthread_attr_t attributes;
    void* bottom = nullptr;
    size_t size = 0;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
    return reinterpret_cast<uintptr_t>(bottom);
  }();
  const size_t left = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - kBottom;
  if (left >= StackBytes(pass) + kHostBytes) return absl::OkStatus();
  return absl::UnavailableError(
      fmt::format("JavaScript and WebAssembly need 8 MiB of stack, and this thread has {} KiB "
                  "left; see ulimit -s",
                  left / limits::kKiB));
}

bool IsZeros(std::span<const uint8_t> bytes) {
  return bytes[0] == 0 && std::memcmp(bytes.data(), &bytes[1], bytes.size() - 1) == 0;
}

}  // namespace

Instance::Instance(wasm_engine_t* engine, Pass pass)
    : pass_(pass),
      store_(wasmtime_store_new(engine, this, nullptr)),
      context_(wasmtime_store_context(store_.get())) {
  constexpr int64_t kTables = 8;
  constexpr int64_t kTableItems = 100'000;
  wasmtime_store_limiter(store_.get(), kWasmMemoryBytes, kTableItems, 1, kTables, 1);
  wasmtime_store_epoch_deadline_callback(store_.get(), OnEpoch, this, nullptr);
}

absl::StatusOr<std::unique_ptr<Instance>> Instance::New(const Module& module,
                                                        const Interface& interface, Pass pass,
                                                        const Snapshot* snapshot) {
  RETURN_IF_ERROR(CheckThreadStack(pass));
  std::unique_ptr<Instance> instance(new Instance(module.engine(pass), pass));
  RETURN_IF_ERROR(instance->Instantiate(module, interface.imports));
  RETURN_IF_ERROR(instance->FindExports(interface.exports));
  if (snapshot != nullptr) RETURN_IF_ERROR(instance->Restore(*snapshot));
  return instance;
}

absl::Status Instance::Instantiate(const Module& module, std::span<const Import> imports) {
  wasm_importtype_vec_t wanted;
  wasmtime_module_imports(module.get(pass_), &wanted);
  const absl::Cleanup free_wanted = [&] { wasm_importtype_vec_delete(&wanted); };
  std::vector<wasmtime_extern_t> given(wanted.size, {.kind = WASMTIME_EXTERN_FUNC});
  for (size_t i = 0; i < wanted.size; ++i) {
    ASSIGN_OR_RETURN(const Import* import, FindImport(wanted.data[i], imports));
    wasmtime_func_new_unchecked(
        context_, wasm_externtype_as_functype_const(wasm_importtype_type(wanted.data[i])), OnImport,
        const_cast<Import*>(import), nullptr, &given[i].of.func);
  }

  // What this takes differs between hosts, so it is no part of a call's budget.
  wasmtime_context_set_fuel(context_, INT64_MAX);
  wasmtime_context_set_epoch_deadline(context_, UINT32_MAX);
  wasm_trap_t* trap = nullptr;
  if (auto* error = wasmtime_instance_new(context_, module.get(pass_), given.data(), given.size(),
                                          &instance_, &trap)) {
    return Fault(fmt::format("it cannot start within {} MiB of memory: {}",
                             kWasmMemoryBytes / limits::kMiB, TakeMessage(error)));
  }
  const Owned<wasm_trap_t, wasm_trap_delete> owned(trap);
  return owned ? Explain(*owned) : absl::OkStatus();
}

absl::Status Instance::FindExports(std::span<const Export> exports) {
  wasmtime_extern_t item;
  const auto has = [&](std::string_view name, wasmtime_extern_kind_t kind) {
    return wasmtime_instance_export_get(context_, &instance_, name.data(), name.size(), &item) &&
           item.kind == kind;
  };
  if (!has("memory", WASMTIME_EXTERN_MEMORY)) return Fault("it must export its `memory`");
  memory_ = item.of.memory;
  base_ = wasmtime_memory_data(context_, &memory_);
  while (has(GlobalExport(globals_.size()), WASMTIME_EXTERN_GLOBAL)) {
    globals_.push_back(item.of.global);
  }
  for (const Export& wanted : exports) {
    ASSIGN_OR_RETURN(functions_.emplace_back(), FindFunction(wanted));
  }
  return absl::OkStatus();
}

// Calls are unchecked, for speed, so this is where their types are checked.
absl::StatusOr<wasmtime_func_t> Instance::FindFunction(const Export& wanted) const {
  wasmtime_extern_t item;
  if (!wasmtime_instance_export_get(context_, &instance_, wanted.name.data(), wanted.name.size(),
                                    &item)) {
    return wasmtime_func_t{};
  }
  if (item.kind == WASMTIME_EXTERN_FUNC) {
    const Owned<wasm_functype_t, wasm_functype_delete> type(
        wasmtime_func_type(context_, &item.of.func));
    if (Letters(wasm_functype_params(type.get())) == std::string(wanted.parameters, 'i') &&
        Letters(wasm_functype_results(type.get())) == std::string(wanted.results, 'i')) {
      return item.of.func;
    }
  }
  return Fault(fmt::format("its export `{}` must be a function with {} parameters and {} results",
                           wanted.name, wanted.parameters, wanted.results));
}

absl::Status Instance::Begin(Host& host, uint64_t fuel) {
  host_ = &host;
  fuel_budget_ = fuel;
  watchdog_ = Watchdog(kWasmProcessorMs);
  stop_ = absl::OkStatus();
  wasmtime_context_set_fuel(context_, fuel);
  wasmtime_context_set_epoch_deadline(context_, 1);
  return CheckThreadStack(pass_);
}

absl::Status Instance::Initialize() {
  for (const char* name : {kStartExport, "_initialize"}) {
    ASSIGN_OR_RETURN(const wasmtime_func_t function, FindFunction({name}));
    if (function.store_id != 0) RETURN_IF_ERROR(Invoke(function, {}));
  }
  return absl::OkStatus();
}

absl::StatusOr<uint32_t> Instance::Call(size_t function,
                                        std::initializer_list<uint32_t> arguments) {
  std::array<wasmtime_val_raw_t, 4> values{};
  for (size_t i = 0; const uint32_t argument : arguments) {
    values.at(i++).i32 = static_cast<int32_t>(argument);
  }
  RETURN_IF_ERROR(Invoke(functions_[function], values));
  return values[0].i32;
}

absl::Status Instance::Invoke(const wasmtime_func_t& function,
                              std::span<wasmtime_val_raw_t> values) {
  const WriteTracker::Scope writing(tracker_);
  wasm_trap_t* trap = nullptr;
  wasmtime_error_t* error =
      wasmtime_func_call_unchecked(context_, &function, values.data(), values.size(), &trap);
  if (error == nullptr && trap == nullptr) return absl::OkStatus();
  const Owned<wasm_trap_t, wasm_trap_delete> owned(trap);
  const absl::Status cause = owned ? Explain(*owned) : Fault(TakeMessage(error));
  return stop_.ok() ? cause : stop_;
}

absl::Status Instance::Explain(const wasm_trap_t& trap) const {
  wasmtime_trap_code_t code = 0;
  if (!wasmtime_trap_code(&trap, &code)) return Fault("it trapped");
  switch (code) {
    case WASMTIME_TRAP_CODE_OUT_OF_FUEL:
      return OutOfFuel();
    case WASMTIME_TRAP_CODE_STACK_OVERFLOW:
      return Fault("it ran out of stack, in a deep recursion");
    case WASMTIME_TRAP_CODE_MEMORY_OUT_OF_BOUNDS:
      return Fault("it reached outside its memory");
    case WASMTIME_TRAP_CODE_UNREACHABLE_CODE_REACHED:
      return Fault("it aborted, as a panic or a lack of memory makes it do");
    case WASMTIME_TRAP_CODE_INTEGER_DIVISION_BY_ZERO:
      return Fault("it divided by zero");
    case WASMTIME_TRAP_CODE_INTEGER_OVERFLOW:
    case WASMTIME_TRAP_CODE_BAD_CONVERSION_TO_INTEGER:
      return Fault("a number did not fit in an integer");
    default:
      return Fault("it used a bad function pointer, or reached outside a table");
  }
}

wasm_trap_t* Instance::OnImport(void* import, wasmtime_caller_t* caller, wasmtime_val_raw_t* values,
                                size_t /*count*/) {
  auto& self = *static_cast<Instance*>(wasmtime_context_get_data(wasmtime_caller_context(caller)));
  absl::Status status = self.Charge(kFuelPerImport);
  if (status.ok()) status = static_cast<const Import*>(import)->run(*self.host_, values);
  if (status.ok()) return nullptr;
  self.stop_ = std::move(status);
  return wasmtime_trap_new("", 0);
}

wasmtime_error_t* Instance::OnEpoch(wasmtime_context_t* /*context*/, void* instance,
                                    uint64_t* ticks, wasmtime_update_deadline_kind_t* /*kind*/) {
  auto& self = *static_cast<Instance*>(instance);
  *ticks = 1;
  self.stop_.Update(self.CheckTime());
  return self.stop_.ok() ? nullptr : wasmtime_error_new("");
}

absl::Status Instance::CheckTime() {
  if (pass_ == Pass::kReplay || !watchdog_.Expired()) return absl::OkStatus();
  return Fault(fmt::format("it ran past its {} ms of processor time", kWasmProcessorMs));
}

std::span<uint8_t> Instance::memory() const {
  return {base_, wasmtime_memory_data_size(context_, &memory_)};
}

absl::StatusOr<std::string_view> Instance::Read(uint32_t address, uint32_t size) {
  const uint64_t end = uint64_t{address} + size;
  if (end > least_memory_bytes_) least_memory_bytes_ = memory_bytes();
  if (end > least_memory_bytes_) {
    return Fault(fmt::format("it passed {} bytes at address {}, but its memory ends at {}", size,
                             address, memory_bytes()));
  }
  RETURN_IF_ERROR(Charge(kFuelPerByte * size));
  return std::string_view(reinterpret_cast<const char*>(base_) + address, size);
}

absl::StatusOr<uint32_t> Instance::ReadWord(uint32_t address) {
  uint32_t word = 0;
  ASSIGN_OR_RETURN(const std::string_view bytes, Read(address, sizeof(word)));
  std::memcpy(&word, bytes.data(), bytes.size());
  return word;
}

absl::Status Instance::Write(uint32_t address, std::string_view bytes) {
  RETURN_IF_ERROR(Read(address, bytes.size()).status());
  const WriteTracker::Scope writing(tracker_);
  bytes.copy(reinterpret_cast<char*>(base_) + address, bytes.size());
  return absl::OkStatus();
}

absl::Status Instance::WriteWord(uint32_t address, uint32_t word) {
  return Write(address, {reinterpret_cast<const char*>(&word), sizeof(word)});
}

absl::Status Instance::Charge(uint64_t fuel) {
  const uint64_t left = fuel_budget_ - fuel_used();
  if (fuel > left) return OutOfFuel();
  wasmtime_context_set_fuel(context_, left - fuel);
  return absl::OkStatus();
}

uint64_t Instance::fuel_used() const {
  uint64_t left = 0;
  wasmtime_context_get_fuel(context_, &left);
  return fuel_budget_ - left;
}

absl::Status Instance::OutOfFuel() const {
  return Fault(
      fmt::format("it ran past its budget of {} million instructions", fuel_budget_ / 1'000'000));
}

Snapshot Instance::Save() const {
  const std::span<const uint8_t> all = memory();
  Snapshot snapshot{.memory_bytes = all.size()};
  for (size_t start = 0; start < all.size(); start += PageBytes()) {
    const std::span page = all.subspan(start, PageBytes());
    snapshot.pages.emplace_back(page.begin(), IsZeros(page) ? page.begin() : page.end());
  }
  for (const wasmtime_global_t& global : globals_) {
    wasmtime_global_get(context_, &global, &snapshot.globals.emplace_back());
  }
  return snapshot;
}

absl::Status Instance::Restore(const Snapshot& snapshot) {
  snapshot_ = &snapshot;
  const size_t initial_bytes = memory_bytes();
  uint64_t before = 0;
  if (auto* error = wasmtime_memory_grow(
          context_, &memory_, (snapshot.memory_bytes - initial_bytes) / kWasmPageBytes, &before)) {
    return absl::UnavailableError(TakeMessage(error));
  }
  // A page of zeros takes no memory until it is written.
  for (size_t start = 0; const std::string& saved : snapshot.pages) {
    const std::span page = memory().subspan(start, PageBytes());
    if (saved.empty() && start < initial_bytes && !IsZeros(page)) std::ranges::fill(page, 0);
    std::memcpy(page.data(), saved.data(), saved.size());
    start += PageBytes();
  }
  tracker_.Protect(memory());
  return RestoreGlobals() ? absl::OkStatus() : Fault("it exports a name that is the host's");
}

bool Instance::RestoreGlobals() {
  for (size_t i = 0; i < globals_.size(); ++i) {
    const Owned<wasmtime_error_t, wasmtime_error_delete> error(
        wasmtime_global_set(context_, &globals_[i], &snapshot_->globals[i]));
    if (error) return false;
  }
  return true;
}

bool Instance::Rewind() {
  if (!tracker_.complete() || memory_bytes() != snapshot_->memory_bytes) return false;
  const size_t page_bytes = PageBytes();
  for (const uint32_t number : tracker_.written()) {
    const std::string& saved = snapshot_->pages[number];
    if (saved.empty()) {
      std::memset(base_ + number * page_bytes, 0, page_bytes);
    } else {
      std::memcpy(base_ + number * page_bytes, saved.data(), page_bytes);
    }
  }
  // Or every later call would pay for the pages of one large one.
  constexpr uint32_t kRewindsPerProtect = 4'096;
  if (++rewinds_ % kRewindsPerProtect == 0) tracker_.Protect(memory());
  return RestoreGlobals();
}

size_t Instance::bytes() const {
  const size_t saved = snapshot_->pages.size() - std::ranges::count(snapshot_->pages, "");
  return (saved + WriteTracker::kMostPages) * PageBytes();
}

}  // namespace scoresheet::script::wasm
