// Shows what a module can observe of WebAssembly's sandbox. Its golden names the hash of
// probe.wasm, so that is frozen. It was made by:
//
//   clang --target=wasm32-wasi -nostdlib -msimd128 -Oz -I. -Wl,--no-entry,--strip-all \
//     tests/goldens/probe.c -o tests/goldens/probe.wasm

#include <wasm_simd128.h>

#include "examples/wasm/scoresheet.h"

#define TEXT(literal) literal, sizeof(literal) - 1
#define WASI(name) __attribute__((import_module("wasi_snapshot_preview1"), import_name(#name)))

WASI(clock_time_get) int32_t wasi_clock(int32_t clock, int64_t precision, uint64_t* time);
WASI(random_get) int32_t wasi_random(void* buffer, size_t size);

// Emits eight bytes, in hex.
static void Show(const void* bytes) {
  char effect[] = "{\"kind\":\"saw\",\"source\":\"0123456789abcdef\",\"visible_to\":\"all\"}";
  char* digit = effect + sizeof("{\"kind\":\"saw\",\"source\":");
  for (int place = 7; place >= 0; --place) {
    const uint8_t byte = ((const uint8_t*)bytes)[place];
    *digit++ = "0123456789abcdef"[byte >> 4];
    *digit++ = "0123456789abcdef"[byte & 15];
  }
  ctx_emit(TEXT(effect));
}

SCORESHEET_HOOK(declare) {
  ctx_result(TEXT("{\"name\":\"probe\",\"seats\":3,\"profile\":{\"scale\":2}}"));
}

SCORESHEET_HOOK(init) { ctx_result(TEXT("{ \"kept\": \"as it is written\", \"a\": 1.50 }")); }

SCORESHEET_HOOK(apply) {
  static int calls;
  const double roll = ctx_random(TEXT("die"), 6);
  const v128_t lanes = wasm_f32x4_sqrt(wasm_f32x4_splat(-(float)roll));
  const double reals[] = {__builtin_sqrt(-roll), __builtin_sqrt(roll) / 3 * 0.1 + 1e-9,
                          roll * 1e-310};
  uint64_t words[] = {0,
                      0,
                      ++calls,
                      ctx_turn(),
                      ctx_sender(),
                      ctx_profile(NULL, 0),
                      wasm_i64x2_extract_lane(lanes, 0)};
  wasi_clock(0, 0, &words[0]);
  wasi_random(&words[1], sizeof(words[1]));
  for (size_t i = 0; i < sizeof(reals) / 8; ++i) Show(&reals[i]);
  for (size_t i = 0; i < sizeof(words) / 8; ++i) Show(&words[i]);

  char action[256];
  ctx_result(action, ctx_argument(2, action, sizeof(action)));
  ctx_set_timer(TEXT("soon"), 700, TEXT("[1]"));
  if (ctx_turn() == 2) ctx_retract(1);
}

SCORESHEET_HOOK(on_timer) {
  if (ctx_now() > 700) ctx_finish(TEXT("{\"ranks\":[2,1,3],\"scores\":[0.5,1e9,-2]}"));
}

SCORESHEET_HOOK(on_leave) { ctx_eliminate(2); }
