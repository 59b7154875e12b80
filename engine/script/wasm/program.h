#pragma once

#include <array>
#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/script/machine_pool.h"
#include "engine/script/wasm/instance.h"

namespace scoresheet::script::wasm {

// A module as it was when it had loaded, which is where every call starts. Thread-safe.
class Program {
 public:
  using Work = absl::FunctionRef<absl::Status(Instance&)>;

  // `load` is given a new instance.
  static absl::StatusOr<std::shared_ptr<const Program>> Load(std::shared_ptr<const Module> module,
                                                             const Interface& interface, Pass pass,
                                                             Work load);

  // Lends `work` an instance, and undoes whatever it does there.
  absl::Status Run(Pass pass, Work work) const;

  // An instance of the caller's own, which must not outlive this.
  absl::StatusOr<std::unique_ptr<Instance>> NewInstance(Pass pass) const;

 private:
  std::shared_ptr<const Module> module_;
  Interface interface_;
  Snapshot loaded_;
  mutable std::array<MachinePool<Instance>, 2> idle_;  // By pass.
};

}  // namespace scoresheet::script::wasm
