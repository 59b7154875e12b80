#pragma once

#include <memory>
#include <string>

#include "engine/script/lua/machine.h"

namespace scoresheet::script {

// One script's interpreters that no call is using. They are nearly all the memory that a loaded
// script takes, so all the pools of a process share one budget, and the script that has been idle
// for longest loses its own. Thread-safe.
class MachinePool {
 public:
  MachinePool();
  MachinePool(const MachinePool&) = delete;
  MachinePool& operator=(const MachinePool&) = delete;
  ~MachinePool();

  // Null if there is none.
  std::unique_ptr<Machine> Take();
  void Put(std::unique_ptr<Machine> machine);

 private:
  const std::string key_;
};

}  // namespace scoresheet::script
