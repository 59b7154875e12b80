#include "engine/script/wasm/program.h"

#include "engine/core/status.h"

namespace scoresheet::script::wasm {

absl::StatusOr<std::shared_ptr<const Program>> Program::Load(std::shared_ptr<const Module> module,
                                                             const Interface& interface, Pass pass,
                                                             Work load) {
  auto program = std::make_shared<Program>();
  program->module_ = std::move(module);
  program->interface_ = interface;
  ASSIGN_OR_RETURN(const auto first, Instance::New(*program->module_, interface, pass));
  RETURN_IF_ERROR(load(*first));
  program->loaded_ = first->Save();
  return program;
}

absl::Status Program::Run(Pass pass, Work work) const {
  MachinePool<Instance>& idle = idle_[static_cast<size_t>(pass)];
  std::unique_ptr<Instance> instance = idle.Take();
  if (instance == nullptr) {
    ASSIGN_OR_RETURN(instance, NewInstance(pass));
  }
  absl::Status status = work(*instance);
  if (instance->Rewind()) idle.Put(std::move(instance));
  return status;
}

absl::StatusOr<std::unique_ptr<Instance>> Program::NewInstance(Pass pass) const {
  auto instance = Instance::New(*module_, interface_, pass, &loaded_);
  if (instance.ok()) return instance;
  // It started once, so the machine is at fault, and not the rules.
  return absl::UnavailableError(std::string(MessageOf(instance.status())));
}

}  // namespace scoresheet::script::wasm
