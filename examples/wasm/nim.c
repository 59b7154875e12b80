// Nim with one pile, as examples/lua/nim.lua has it. docs/reference/wasm.md says how to build it.
//
// Every call starts from the same memory, so the buffers here need no clearing.

#define JSMN_STATIC
#include <jsmn.h>
#include <string.h>

#include "scoresheet.h"

#define TEXT(literal) literal, sizeof(literal) - 1

enum { kAbsent = -1, kNotACount = -2 };

static char input[64 * 1024];
static char output[16 * 1024];
static size_t written;

// A field of the object in `input`, if it is a whole number of up to 15 digits.
static int64_t Field(size_t size, const char* name) {
  jsmntok_t tokens[16];
  jsmn_parser parser;
  jsmn_init(&parser);
  const int count = size <= sizeof(input) ? jsmn_parse(&parser, input, size, tokens, 16) : -1;
  if (count < 0) return kNotACount;
  for (int key = 1, next = 1; key + 1 < count; key = next) {
    const jsmntok_t* value = &tokens[key + 1];
    for (next = key + 2; next < count && tokens[next].start < value->end;) ++next;
    const size_t length = tokens[key].end - tokens[key].start;
    if (length != strlen(name) || memcmp(input + tokens[key].start, name, length) != 0) continue;
    if (value->type != JSMN_PRIMITIVE || value->end - value->start > 15) return kNotACount;
    int64_t number = 0;
    for (int at = value->start; at < value->end; ++at) {
      if (input[at] < '0' || input[at] > '9') return kNotACount;
      number = 10 * number + (input[at] - '0');
    }
    return number;
  }
  return kAbsent;
}

static size_t Argument(uint32_t index) { return ctx_argument(index, input, sizeof(input)); }
static int64_t MaxTake(void) { return Field(ctx_profile(input, sizeof(input)), "max_take"); }

static int SeatArgument(void) {
  Argument(1);
  return input[0] - '0';
}

static void Write(const char* text, size_t size) {
  memcpy(output + written, text, size);
  written += size;
}

static void WriteCount(int64_t count) {
  if (count >= 10) WriteCount(count / 10);
  output[written++] = (char)('0' + count % 10);
}

static void Send(void (*to)(const char*, size_t)) {
  to(output, written);
  written = 0;
}

static void SetState(int64_t pile, int to_move) {
  Write(TEXT("{\"pile\":"));
  WriteCount(pile);
  Write(TEXT(",\"to_move\":"));
  WriteCount(to_move);
  Write(TEXT("}"));
  Send(ctx_result);
}

// How many stones the seat may take: none, unless it is to move.
static int64_t MostAllowed(int seat, int64_t* pile) {
  const size_t state = Argument(0);
  *pile = Field(state, "pile");
  if (Field(state, "to_move") != seat) return 0;
  const int64_t max_take = MaxTake();
  return max_take < *pile ? max_take : *pile;
}

SCORESHEET_HOOK(declare) {
  ctx_result(
      TEXT("{\"name\":\"nim\",\"summary\":\"Take stones in turn; the last stone wins.\","
           "\"seats\":2,\"profile\":{\"max_take\":3},\"public_setup\":true}"));
}

SCORESHEET_HOOK(validate) {
  const int64_t max_take = Field(Argument(0), "max_take");
  if (max_take < 1 || max_take > 1000)
    ctx_result(TEXT("{\"max_take\":\"must be from 1 to 1000\"}"));
}

SCORESHEET_HOOK(init) {
  int64_t pile = Field(Argument(0), "pile");
  if (pile == kAbsent) pile = 10 + ctx_random(TEXT("pile"), 10);
  if (pile < 1) ctx_reject(TEXT("the pile needs at least one stone"));
  SetState(pile, 0);
}

SCORESHEET_HOOK(apply) {
  int64_t pile = 0;
  const int seat = SeatArgument();
  const int64_t most = MostAllowed(seat, &pile);
  if (most == 0) ctx_reject(TEXT("it is not your turn"));
  const int64_t take = Field(Argument(2), "take");
  if (take < 1 || take > most) {
    Write(TEXT("you must take from 1 to "));
    WriteCount(most);
    Send(ctx_reject);
  }

  SetState(pile - take, 1 - seat);
  Write(TEXT("{\"kind\":\"take\",\"source\":\"seat "));
  WriteCount(seat);
  Write(TEXT("\",\"target\":\"pile\",\"value\":"));
  WriteCount(take);
  Write(TEXT(",\"visible_to\":\"all\"}"));
  Send(ctx_emit);
  if (take < pile) return;
  Write(TEXT("{\"winners\":["));
  WriteCount(seat);
  Write(TEXT("],\"detail\":\"took the last stone\"}"));
  Send(ctx_finish);
}

SCORESHEET_HOOK(legal_actions) {
  int64_t pile = 0;
  const int64_t most = MostAllowed(SeatArgument(), &pile);
  Write(TEXT("["));
  for (int64_t take = 1; take <= most; ++take) {
    if (take > 1) Write(TEXT(","));
    Write(TEXT("{\"take\":"));
    WriteCount(take);
    Write(TEXT("}"));
  }
  Write(TEXT("]"));
  Send(ctx_result);
}

// Nothing in nim is secret.
SCORESHEET_HOOK(view) { ctx_result(input, Argument(0)); }
SCORESHEET_HOOK(view_action) { ctx_result(input, Argument(0)); }
