// Version 1 of Scoresheet's ABI, for C. docs/reference/wasm.md describes each function.

#pragma once

#include <stddef.h>
#include <stdint.h>

// Exports a hook, or `declare`: SCORESHEET_HOOK(apply) { ... }
#define SCORESHEET_HOOK(name) __attribute__((export_name(#name))) void hook_##name(void)

#define SCORESHEET_IMPORT(name) __attribute__((import_module("scoresheet_v1"), import_name(#name)))

// Each returns the size of the JSON, and writes it only if it fits.
SCORESHEET_IMPORT(argument) size_t ctx_argument(uint32_t index, char* buffer, size_t capacity);
SCORESHEET_IMPORT(profile) size_t ctx_profile(char* buffer, size_t capacity);

SCORESHEET_IMPORT(result) void ctx_result(const char* json, size_t size);

SCORESHEET_IMPORT(seats) int32_t ctx_seats(void);
SCORESHEET_IMPORT(seat) int32_t ctx_seat(void);
SCORESHEET_IMPORT(turn) int32_t ctx_turn(void);
SCORESHEET_IMPORT(now) int64_t ctx_now(void);
SCORESHEET_IMPORT(sender) int32_t ctx_sender(void);

SCORESHEET_IMPORT(random) uint32_t ctx_random(const char* stream, size_t size, uint32_t sides);
SCORESHEET_IMPORT(emit) void ctx_emit(const char* json, size_t size);
SCORESHEET_IMPORT(finish) void ctx_finish(const char* json, size_t size);
SCORESHEET_IMPORT(reject) _Noreturn void ctx_reject(const char* text, size_t size);
SCORESHEET_IMPORT(set_timer)
void ctx_set_timer(const char* name, size_t size, int64_t ms, const char* visible_to,
                   size_t visible_to_size);
SCORESHEET_IMPORT(clear_timer) void ctx_clear_timer(const char* name, size_t size);
SCORESHEET_IMPORT(eliminate) void ctx_eliminate(int32_t seat);
SCORESHEET_IMPORT(retract) void ctx_retract(int32_t turn);
SCORESHEET_IMPORT(print) void ctx_print(const char* text, size_t size);
