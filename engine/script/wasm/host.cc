#include "engine/script/wasm/host.h"

#include <array>

#include "absl/strings/str_split.h"
#include "engine/core/status.h"
#include "engine/script/fault.h"

namespace scoresheet::script::wasm {
namespace {

// WASI's numbers for them.
constexpr int32_t kSuccess = 0;
constexpr int32_t kBadFile = 8;
constexpr int32_t kNotImplemented = 52;

absl::Status OnExit(Host& /*host*/, wasmtime_val_raw_t* values) {
  return Fault(fmt::format("it exited with status {}", values[0].i32));
}

}  // namespace

absl::StatusOr<uint32_t> Host::WriteFile(uint32_t file, uint32_t parts, uint32_t count,
                                         uint32_t written) {
  if (file != 1 && file != 2) return kBadFile;
  std::string text;
  for (uint32_t part = 0; part < count && text.size() < limits::kMiB; ++part) {
    ASSIGN_OR_RETURN(const uint32_t address, instance_.ReadWord(parts + 8 * part));
    ASSIGN_OR_RETURN(const uint32_t size, instance_.ReadWord(parts + 8 * part + 4));
    ASSIGN_OR_RETURN(const std::string_view bytes,
                     instance_.Read(address, std::min<uint32_t>(size, limits::kMiB)));
    text += bytes;
  }
  for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    Print(call_, Printable({line.data(), line.size()}));
  }
  RETURN_IF_ERROR(instance_.WriteWord(written, text.size()));
  return kSuccess;
}

absl::StatusOr<uint32_t> Host::GetTime(uint32_t clock, int64_t /*precision*/, uint32_t time) {
  // Some runtimes take a monotonic clock at 0 for a broken one.
  const uint64_t ns = static_cast<uint64_t>(call_.turn.now_ms) * 1'000'000 + (clock == 0 ? 0 : 1);
  RETURN_IF_ERROR(instance_.Write(time, {reinterpret_cast<const char*>(&ns), sizeof(ns)}));
  return kSuccess;
}

// Hash tables ask for a seed even where there are no dice. There they get zeros.
absl::StatusOr<uint32_t> Host::GetRandom(uint32_t buffer, uint32_t size) {
  RETURN_IF_ERROR(instance_.Read(buffer, size).status());
  std::string bytes(size, '\0');
  if (call_.dice != nullptr) {
    RETURN_IF_ERROR(instance_.Charge(uint64_t{200} * size));
    for (char& byte : bytes) {
      ASSIGN_OR_RETURN(const uint32_t roll, Roll(call_, "random_get", "random_get", 256));
      byte = static_cast<char>(roll);
    }
  }
  RETURN_IF_ERROR(instance_.Write(buffer, bytes));
  return kSuccess;
}

absl::StatusOr<uint32_t> Host::CountNothing(uint32_t count, uint32_t bytes) {
  RETURN_IF_ERROR(instance_.WriteWord(count, 0));
  RETURN_IF_ERROR(instance_.WriteWord(bytes, 0));
  return kSuccess;
}

std::span<const Import> WasiImports() {
  static constexpr auto kImports = std::to_array<Import>({
      Bind<&Host::WriteFile>(kWasi, "fd_write"),
      Bind<&Host::GetTime>(kWasi, "clock_time_get"),
      Bind<&Host::GetRandom>(kWasi, "random_get"),
      Bind<&Host::CountNothing>(kWasi, "args_sizes_get"),
      Bind<&Host::CountNothing>(kWasi, "environ_sizes_get"),
      {kWasi, "args_get", "ii", "i", Returns<kSuccess>},
      {kWasi, "environ_get", "ii", "i", Returns<kSuccess>},
      {kWasi, "fd_prestat_get", "ii", "i", Returns<kBadFile>},  // So ends the list of folders.
      {kWasi, "proc_exit", "i", "", OnExit},
  });
  return kImports;
}

const Import& UnsupportedWasi() {
  static constexpr Import kImport{.run = Returns<kNotImplemented>};
  return kImport;
}

}  // namespace scoresheet::script::wasm
