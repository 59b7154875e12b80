#include "engine/script/wasm/write_tracker.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <utility>

namespace scoresheet::script::wasm {
namespace {

thread_local WriteTracker* active_tracker = nullptr;
struct sigaction next_handler;

void OnFault(int signal, siginfo_t* fault, void* context) {
  const int saved_errno = errno;
  const bool ours = active_tracker != nullptr && active_tracker->Allow(fault->si_addr);
  errno = saved_errno;
  if (!ours) next_handler.sa_sigaction(signal, fault, context);
}

void InstallHandler() {
  struct sigaction action {};
  action.sa_sigaction = OnFault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;  // As Wasmtime's has.
  sigaction(SIGSEGV, &action, &next_handler);
}

}  // namespace

size_t PageBytes() {
  static const size_t kBytes = sysconf(_SC_PAGESIZE);
  return kBytes;
}

// The fences keep the compiler from moving a write out of the scope, or dropping the scope.
WriteTracker::Scope::Scope(WriteTracker& tracker)
    : outer_(std::exchange(active_tracker, &tracker)) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

WriteTracker::Scope::~Scope() {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  active_tracker = outer_;
}

void WriteTracker::Protect(std::span<uint8_t> memory) {
  static std::once_flag installed;
  std::call_once(installed, InstallHandler);
  memory_ = memory;
  count_ = 0;
  complete_ = mprotect(memory.data(), memory.size(), PROT_READ) == 0;
}

bool WriteTracker::Allow(const void* address) {
  const uintptr_t offset =
      reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(memory_.data());
  if (offset >= memory_.size()) return false;
  const size_t page = offset / PageBytes();
  if (count_ < kMostPages &&
      mprotect(&memory_[page * PageBytes()], PageBytes(), PROT_READ | PROT_WRITE) == 0) {
    written_[count_++] = static_cast<uint32_t>(page);
    return true;
  }
  // A process may have only so many mappings, and a call of this size can pay for a new instance.
  complete_ = false;
  return mprotect(memory_.data(), memory_.size(), PROT_READ | PROT_WRITE) == 0;
}

}  // namespace scoresheet::script::wasm
