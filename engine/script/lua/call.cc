#include "engine/script/lua/call.h"

#include <bit>

#include "engine/core/status.h"
#include "engine/script/budgets.h"
#include "engine/script/lua/json_reader.h"
#include "engine/script/lua/json_writer.h"
#include "engine/script/lua/meter.h"
#include "engine/script/lua/stack.h"
#include "engine/script/lua/stack_value.h"
#include "engine/script/lua/text.h"

namespace scoresheet::script {
namespace {

// Their addresses are keys in the registry.
constexpr char kCallKey[] = "call";
constexpr char kContextKey[] = "ctx";

constexpr uint64_t kStepsPerRoll = 16;
constexpr uint64_t kStepsPerTimer = 32;

Call& CallOf(lua_State* lua) {
  lua_rawgetp(lua, LUA_REGISTRYINDEX, kCallKey);
  void* call = lua_touserdata(lua, -1);
  lua_pop(lua, 1);
  return *static_cast<Call*>(call);
}

int Done(lua_State* lua, const absl::Status& status) {
  RaiseIfError(lua, status);
  return 0;
}

template <typename T>
T ValueOrRaise(lua_State* lua, const absl::StatusOr<T>& result) {
  RaiseIfError(lua, result.status());
  return *result;
}

int CtxEmit(lua_State* lua) { return Done(lua, Emit(CallOf(lua), StackValue(lua, 1))); }

int CtxFinish(lua_State* lua) { return Done(lua, Finish(CallOf(lua), StackValue(lua, 1))); }

int CtxReject(lua_State* lua) { return Done(lua, Reject(CallOf(lua), CheckText(lua, 1))); }

int CtxSetTimer(lua_State* lua) {
  Charge(lua, kStepsPerTimer);
  return Done(lua,
              SetTimer(CallOf(lua), StackValue(lua, 1), StackValue(lua, 2), StackValue(lua, 3)));
}

int CtxClearTimer(lua_State* lua) {
  Charge(lua, kStepsPerTimer);
  return Done(lua, ClearTimer(CallOf(lua), StackValue(lua, 1)));
}

int CtxEliminate(lua_State* lua) { return Done(lua, Eliminate(CallOf(lua), StackValue(lua, 1))); }

int CtxRetract(lua_State* lua) { return Done(lua, Retract(CallOf(lua), StackValue(lua, 1))); }

uint32_t RollBelow(lua_State* lua, std::string_view function, std::string_view stream,
                   uint32_t bound) {
  const Call& call = CallOf(lua);
  if (call.dice != nullptr) Charge(lua, kStepsPerRoll);
  return ValueOrRaise(lua, Roll(call, function, stream, bound));
}

int CtxRandom(lua_State* lua) {
  const std::string_view stream = CheckText(lua, 1);
  const lua_Integer sides = luaL_checkinteger(lua, 2);
  luaL_argcheck(lua, stream.size() <= kWordBytes, 1, "the stream's name is too long");
  luaL_argcheck(lua, sides >= 1 && sides <= UINT32_MAX, 2, "expected 1 to 4294967295");
  lua_pushinteger(lua, lua_Integer{1} + RollBelow(lua, "ctx.random", stream, sides));
  return 1;
}

// Uniform in [0, most]. A span that one roll cannot cover is drawn 16 bits at a time.
uint64_t RollUpTo(lua_State* lua, uint64_t most) {
  if (most < UINT32_MAX) return RollBelow(lua, "math.random", kRandomStream, most + 1);
  while (true) {
    uint64_t bits = 0;
    for (int part = 0; part < 4; ++part) bits = bits << 16 | RollUpTo(lua, UINT16_MAX);
    bits >>= std::countl_zero(most);
    if (bits <= most) return bits;
  }
}

int MathRandom(lua_State* lua) {
  const int arguments = lua_gettop(lua);
  if (arguments > 2) Fail(lua, "wrong number of arguments to 'random'");
  if (arguments == 0) {
    Charge(lua, 2 * kStepsPerRoll);
    lua_pushnumber(lua, ValueOrRaise(lua, RollFraction(CallOf(lua), "math.random")));
    return 1;
  }
  lua_Integer low = arguments == 2 ? luaL_checkinteger(lua, 1) : 1;
  lua_Integer high = luaL_checkinteger(lua, arguments);
  if (arguments == 1 && high == 0) {
    low = LUA_MININTEGER;
    high = LUA_MAXINTEGER;
  }
  luaL_argcheck(lua, low <= high, arguments, "interval is empty");
  const auto start = static_cast<uint64_t>(low);
  const uint64_t drawn = start + RollUpTo(lua, static_cast<uint64_t>(high) - start);
  lua_pushinteger(lua, static_cast<lua_Integer>(drawn));
  return 1;
}

int PrintValues(lua_State* lua) {
  std::string line;
  for (int i = 1, count = lua_gettop(lua); i <= count; ++i) {
    PushWithoutAddress(lua, i);
    const std::string text = Printable(ToText(lua, -1));
    lua_settop(lua, count);
    Charge(lua, 8 + text.size());
    line.append(i > 1 ? " " : "").append(text);
  }
  Print(CallOf(lua), line);
  return 0;
}

// ctx.profile is made when it is first read, since it may be large.
int MakeProfile(lua_State* lua) {
  if (lua_type(lua, 2) != LUA_TSTRING || ToText(lua, 2) != "profile") return 0;
  luaL_checktype(lua, 1, LUA_TTABLE);
  const std::string_view profile = CallOf(lua).profile;
  ChargeBytes(lua, profile.size());
  PushJson(lua, {profile, Form::kProfile});
  lua_pushvalue(lua, 2);
  lua_pushvalue(lua, -2);
  lua_rawset(lua, 1);
  return 1;
}

void SetInteger(lua_State* lua, const char* name, lua_Integer value) {
  lua_pushinteger(lua, value);
  lua_setfield(lua, -2, name);
}

}  // namespace

void OpenApi(lua_State* lua) {
  static constexpr luaL_Reg kVersion1[] = {
      {"emit", CtxEmit}, {"finish", CtxFinish}, {"random", CtxRandom}, {"reject", CtxReject}, {}};
  static constexpr luaL_Reg kVersion2[] = {{"set_timer", CtxSetTimer},
                                           {"clear_timer", CtxClearTimer},
                                           {"eliminate", CtxEliminate},
                                           {"retract", CtxRetract},
                                           {}};
  constexpr int kRoomForFields = 16;
  lua_createtable(lua, 0, kRoomForFields);
  luaL_setfuncs(lua, kVersion1, 0);
  if (!InSandbox1(lua)) luaL_setfuncs(lua, kVersion2, 0);
  lua_newtable(lua);
  lua_pushcfunction(lua, MakeProfile);
  lua_setfield(lua, -2, "__index");
  lua_setmetatable(lua, -2);
  lua_rawsetp(lua, LUA_REGISTRYINDEX, kContextKey);
  if (InSandbox1(lua)) return;

  lua_register(lua, "print", PrintValues);
  lua_getglobal(lua, "math");
  lua_pushcfunction(lua, MathRandom);
  lua_setfield(lua, -2, "random");
  lua_pop(lua, 1);
}

void SetCall(lua_State* lua, Call* call) {
  lua_pushlightuserdata(lua, call);
  lua_rawsetp(lua, LUA_REGISTRYINDEX, kCallKey);
}

void PushContext(lua_State* lua, const Call& call) {
  lua_rawgetp(lua, LUA_REGISTRYINDEX, kContextKey);
  SetInteger(lua, "seats", call.seats);
  if (call.script.api_version == 1) return;
  SetInteger(lua, "turn", call.turn.number);
  SetInteger(lua, "now", call.turn.now_ms);
  if (call.seat) return SetInteger(lua, "seat", *call.seat);
  PushText(lua, call.turn.sender_name());
  lua_setfield(lua, -2, "sender");
}

void CheckProfileUnchanged(lua_State* lua, int ctx, const Call& call) {
  if (PushField(lua, ctx, "profile") == LUA_TNIL) return;
  PushJson(lua, {call.profile, Form::kProfile});
  const Output output{"ctx.profile", 2 * limits::kProfileBytes, Form::kProfile};
  if (WriteObject(lua, -1, output) != WriteObject(lua, -2, output)) {
    Fail(lua, "it changed ctx.profile, {}", kOnlyStateIsKept);
  }
}

}  // namespace scoresheet::script
