#pragma once

#include <cstddef>
#include <memory>
#include <string>

namespace scoresheet::script {

// An interpreter or an instance, which one call at a time runs in.
class Pooled {
 public:
  virtual ~Pooled() = default;

  virtual size_t bytes() const = 0;  // That it takes while idle.
};

class UntypedPool {
 public:
  UntypedPool();
  UntypedPool(const UntypedPool&) = delete;
  UntypedPool& operator=(const UntypedPool&) = delete;
  ~UntypedPool();

  std::unique_ptr<Pooled> Take();
  void Put(std::unique_ptr<Pooled> machine);

 private:
  const std::string key_;
};

// One script's machines that no call is using. They are nearly all the memory that a loaded script
// takes, so all the pools of a process share one budget, and the script that has been idle for
// longest loses its own. Thread-safe.
template <typename Machine>
class MachinePool {
 public:
  // Null if there is none.
  std::unique_ptr<Machine> Take() {
    return std::unique_ptr<Machine>(static_cast<Machine*>(pool_.Take().release()));
  }

  void Put(std::unique_ptr<Machine> machine) { pool_.Put(std::move(machine)); }

 private:
  UntypedPool pool_;
};

}  // namespace scoresheet::script
