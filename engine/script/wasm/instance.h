#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/script/machine_pool.h"
#include "engine/script/wasm/module.h"
#include "engine/script/wasm/write_tracker.h"
#include "engine/script/watchdog.h"

namespace scoresheet::script::wasm {

class Host;

// A function that a module may import. In its types, `i` is an i32 and `I` an i64.
struct Import {
  std::string_view module;
  std::string_view name;
  std::string_view parameters;
  std::string_view result;
  absl::Status (*run)(Host& host, wasmtime_val_raw_t* values);
};

// A function that a module may export, which takes and returns so many i32s.
struct Export {
  std::string_view name;
  size_t parameters = 0;
  size_t results = 0;
};

// What passes between a module and its host. Both lists must outlive its instances.
struct Interface {
  std::span<const Import> imports;
  std::span<const Export> exports;
};

// All that an instance can change. Thread-safe.
struct Snapshot {
  size_t memory_bytes = 0;
  std::vector<std::string> pages;  // Empty if it is all zeros, as most are.
  std::vector<wasmtime_val_t> globals;
};

// A module with its memory, for one call at a time. It checks every address that it is given.
class Instance final : public Pooled {
 public:
  // The module must outlive it, and so must a snapshot to start from. It runs none of its code.
  static absl::StatusOr<std::unique_ptr<Instance>> New(const Module& module,
                                                       const Interface& interface, Pass pass,
                                                       const Snapshot* snapshot = nullptr);

  // Begins a call's budgets. Its imports go to `host`.
  absl::Status Begin(Host& host, uint64_t fuel);

  // Runs the module's start function and `_initialize`, if it has them.
  absl::Status Initialize();

  // `function` is a place in the interface's exports. After a failure, only `Rewind` is of use.
  bool Exports(size_t function) const { return functions_[function].store_id != 0; }
  absl::StatusOr<uint32_t> Call(size_t function, std::initializer_list<uint32_t> arguments = {});

  // Each charges for the host's work on the bytes. The view lasts until the module runs again.
  absl::StatusOr<std::string_view> Read(uint32_t address, uint32_t size);
  absl::StatusOr<uint32_t> ReadWord(uint32_t address);
  absl::Status Write(uint32_t address, std::string_view bytes);
  absl::Status WriteWord(uint32_t address, uint32_t word);

  absl::Status Charge(uint64_t fuel);
  uint64_t fuel_used() const;
  uint64_t fuel_budget() const { return fuel_budget_; }
  absl::Status OutOfFuel() const;

  // Fails once a new call has had its processor time. Epochs call this, in a module that has them.
  absl::Status CheckTime();

  Snapshot Save() const;

  // Goes back to the snapshot that it started from. False if it cannot, as when its memory grew.
  bool Rewind();

  size_t memory_bytes() const { return memory().size(); }
  size_t bytes() const override;

 private:
  Instance(wasm_engine_t* engine, Pass pass);

  absl::Status Instantiate(const Module& module, std::span<const Import> imports);
  absl::Status FindExports(std::span<const Export> exports);
  absl::StatusOr<wasmtime_func_t> FindFunction(const Export& wanted) const;
  absl::Status Restore(const Snapshot& snapshot);
  bool RestoreGlobals();
  std::span<uint8_t> memory() const;
  absl::Status Invoke(const wasmtime_func_t& function, std::span<wasmtime_val_raw_t> values);
  absl::Status Explain(const wasm_trap_t& trap) const;

  static wasm_trap_t* OnImport(void* import, wasmtime_caller_t* caller, wasmtime_val_raw_t* values,
                               size_t count);
  static wasmtime_error_t* OnEpoch(wasmtime_context_t* context, void* instance, uint64_t* ticks,
                                   wasmtime_update_deadline_kind_t* kind);

  const Pass pass_;
  Owned<wasmtime_store_t, wasmtime_store_delete> store_;
  wasmtime_context_t* context_;
  wasmtime_instance_t instance_{};
  wasmtime_memory_t memory_{};
  uint8_t* base_ = nullptr;
  size_t least_memory_bytes_ = 0;  // It never shrinks, and asking Wasmtime for its size is slow.
  std::vector<wasmtime_func_t> functions_;
  std::vector<wasmtime_global_t> globals_;

  const Snapshot* snapshot_ = nullptr;
  WriteTracker tracker_;
  uint32_t rewinds_ = 0;

  Host* host_ = nullptr;
  uint64_t fuel_budget_ = 0;
  Watchdog watchdog_;
  absl::Status stop_;  // Why the host made the module trap.
};

}  // namespace scoresheet::script::wasm
