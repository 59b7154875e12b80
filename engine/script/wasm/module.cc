#include "engine/script/wasm/module.h"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "engine/core/hash.h"
#include "engine/core/lru_cache.h"
#include "engine/core/mutex.h"
#include "engine/core/status.h"
#include "engine/script/budgets.h"
#include "engine/script/fault.h"

namespace scoresheet::script::wasm {
namespace {

wasm_engine_t* NewEngine(Pass pass, Epochs epochs) {
  wasm_config_t* config = NewConfig(epochs);
  wasmtime_config_max_wasm_stack_set(config, StackBytes(pass));
  wasmtime_config_async_stack_size_set(config, 2 * StackBytes(pass));  // Unused, but checked.
  return wasm_engine_new_with_config(config);
}

wasm_engine_t* StartEpochs(wasm_engine_t* engine) {
  std::thread([engine] {
    while (true) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      wasmtime_engine_increment_epoch(engine);
    }
  }).detach();
  return engine;
}

// A file that is installed beside Wasmtime's library.
std::string RuntimeFile(std::string_view name) {
  static const std::string kFolder = [] {
    Dl_info library{};
    dladdr(dlsym(RTLD_DEFAULT, "wasmtime_module_new"), &library);
    const std::string path = library.dli_fname;
    return path.substr(0, path.rfind('/') + 1);
  }();
  return kFolder + std::string(name);
}

absl::Status CouldNotCompile(int error) {
  return absl::UnavailableError(fmt::format("cannot run {}: {}", RuntimeFile("compile-wasm"),
                                            std::generic_category().message(error)));
}

// Returns its status, as waitpid gives it.
absl::StatusOr<int> RunCompiler(int input, int output, int64_t processor_ms) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO);
  // A server blocks signals, and a child would inherit that.
  posix_spawnattr_t attributes;
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  std::string path = RuntimeFile("compile-wasm");
  std::string limit = std::to_string(processor_ms);
  const std::array<char*, 3> arguments = {path.data(), limit.data(), nullptr};
  pid_t child = 0;
  const int error =
      posix_spawn(&child, path.c_str(), &files, &attributes, arguments.data(), &arguments.back());
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) return CouldNotCompile(error);
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) return CouldNotCompile(errno);
  return status;
}

absl::Status ExplainRefusal(int status, int output, int64_t processor_ms) {
  std::string cause = "compiling it took too much memory";
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF) {
    cause = fmt::format("compiling it took more than {} ms, which is its budget", processor_ms);
  } else if (WIFEXITED(status)) {
    cause.resize(limits::kKiB);
    cause.resize(std::max<ssize_t>(0, pread(output, cause.data(), cause.size(), 0)));
    cause = absl::StrReplaceAll(cause, {{"\n\nCaused by:\n", ": "}});
    absl::RemoveExtraAsciiWhitespace(&cause);
  }
  return Fault(fmt::format("the module is refused: {}", Printable(cause)));
}

struct Compiled {
  Mutex mutex;
  LruCache<std::shared_ptr<const Module>> by_hash ABSL_GUARDED_BY(mutex){8};
};

}  // namespace

// A stack's limit belongs to an engine, so each pass has its own.
wasm_engine_t* Module::engine(Pass pass) const {
  if (epochs_ == Epochs::kOff) {
    static const std::array kEngines = {NewEngine(Pass::kAdmission, Epochs::kOff),
                                        NewEngine(Pass::kReplay, Epochs::kOff)};
    return kEngines[static_cast<size_t>(pass)];
  }
  // A replay is not timed.
  static const std::array kEngines = {StartEpochs(NewEngine(Pass::kAdmission, Epochs::kOn)),
                                      NewEngine(Pass::kReplay, Epochs::kOn)};
  return kEngines[static_cast<size_t>(pass)];
}

absl::StatusOr<std::shared_ptr<const Module>> Module::Compile(std::string_view bytes, Pass pass) {
  static auto* const kCompiled = new Compiled();
  const Bytes32 hash = Sha256({bytes});
  {
    const MutexLock lock(kCompiled->mutex);
    if (const auto* known = kCompiled->by_hash.Find(AsBytes(hash))) return *known;
  }

  const int input = memfd_create("module", MFD_CLOEXEC);
  const int output = memfd_create("machine code", MFD_CLOEXEC);
  const absl::Cleanup close_both = [&] {
    close(input);
    close(output);
  };
  if (output < 0 || pwrite(input, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
    return CouldNotCompile(errno);
  }
  const int64_t processor_ms = CompileMs(bytes.size(), pass);
  ASSIGN_OR_RETURN(const int status, RunCompiler(input, output, processor_ms));
  if (status != 0) return ExplainRefusal(status, output, processor_ms);
  ASSIGN_OR_RETURN(auto module, Load(fmt::format("/proc/self/fd/{}", output), Epochs::kOn));

  const MutexLock lock(kCompiled->mutex);
  kCompiled->by_hash.Put(AsBytes(hash), std::make_unique<decltype(module)>(module));
  return module;
}

absl::StatusOr<std::shared_ptr<const Module>> Module::QuickJs() {
  static const auto* const kEngine = new auto(Load(RuntimeFile("quickjs.cwasm"), Epochs::kOff));
  return *kEngine;
}

absl::StatusOr<std::shared_ptr<const Module>> Module::Load(const std::string& path, Epochs epochs) {
  auto module = std::make_shared<Module>();
  module->epochs_ = epochs;
  for (const Pass pass : {Pass::kAdmission, Pass::kReplay}) {
    wasmtime_module_t* loaded = nullptr;
    if (auto* error =
            wasmtime_module_deserialize_file(module->engine(pass), path.c_str(), &loaded)) {
      return absl::UnavailableError(fmt::format("cannot load {}: {}", path, TakeMessage(error)));
    }
    module->loaded_[static_cast<size_t>(pass)].reset(loaded);
  }
  return module;
}

}  // namespace scoresheet::script::wasm
