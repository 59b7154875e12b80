#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/status/statusor.h"
#include "engine/script/api.h"
#include "engine/script/wasm/instance.h"

namespace scoresheet::script::wasm {

// What a module's imports reach during one call. A failure of any of them ends the call. This much
// is the part of WASI that languages' own libraries need; a runtime derives from it to add the
// rest.
class Host {
 public:
  Host(Instance& instance, Call& call) : instance_(instance), call_(call) {}

  absl::StatusOr<uint32_t> WriteFile(uint32_t file, uint32_t parts, uint32_t count,
                                     uint32_t written);
  absl::StatusOr<uint32_t> GetTime(uint32_t clock, int64_t precision, uint32_t time);
  absl::StatusOr<uint32_t> GetRandom(uint32_t buffer, uint32_t size);
  absl::StatusOr<uint32_t> CountNothing(uint32_t count, uint32_t bytes);

 protected:
  Instance& instance_;
  Call& call_;
};

inline constexpr std::string_view kWasi = "wasi_snapshot_preview1";
std::span<const Import> WasiImports();
const Import& UnsupportedWasi();  // For any other of its functions.

template <auto kMethod>
struct Binding;

// A method takes integers, and returns a Status or a StatusOr of one.
template <typename Derived, typename Result, typename... Parameters,
          Result (Derived::*kMethod)(Parameters...)>
struct Binding<kMethod> {
  static constexpr bool kReturns = !std::is_same_v<Result, absl::Status>;
  static constexpr bool kReturnsI64 = std::is_same_v<Result, absl::StatusOr<int64_t>>;
  static constexpr char kParameters[] = {(sizeof(Parameters) == 8 ? 'I' : 'i')..., '\0'};

  static absl::Status Run(Host& host, wasmtime_val_raw_t* values) {
    Result result = [&]<size_t... kPlace>(std::index_sequence<kPlace...>) {
      return (static_cast<Derived&>(host).*kMethod)(static_cast<Parameters>(
          sizeof(Parameters) == 8 ? values[kPlace].i64 : values[kPlace].i32)...);
    }
    (std::index_sequence_for<Parameters...>());
    if constexpr (kReturns) {
      if (result.ok()) values[0].i64 = *result;
      return result.status();
    } else {
      return result;
    }
  }
};

// Makes a method of a Host an import.
template <auto kMethod>
constexpr Import Bind(std::string_view module, std::string_view name) {
  using Bound = Binding<kMethod>;
  const char* result = Bound::kReturnsI64 ? "I" : "i";
  return {module, name, Bound::kParameters, Bound::kReturns ? result : "", Bound::Run};
}

// An import that does nothing but return a number.
template <int32_t kResult>
absl::Status Returns(Host& /*host*/, wasmtime_val_raw_t* values) {
  values[0].i32 = kResult;
  return absl::OkStatus();
}

}  // namespace scoresheet::script::wasm
