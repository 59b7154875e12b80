#include "engine/script/lua/call.h"

#include <algorithm>

#include "engine/core/status.h"
#include "engine/script/budgets.h"
#include "engine/script/lua/meter.h"
#include "engine/script/lua/stack.h"
#include "engine/script/lua/tables.h"
#include "engine/script/lua/values.h"

namespace scoresheet::script {
namespace {

Call& CallOf(lua_State* lua) {
  return *static_cast<Call*>(lua_touserdata(lua, lua_upvalueindex(1)));
}

Call& WritingCall(lua_State* lua, std::string_view function) {
  Call& call = CallOf(lua);
  if (call.context == nullptr) Fail(lua, "only init and apply may call ctx.{}", function);
  return call;
}

// Calls `read(name)` for each field of the table on top of the stack, in order, with its value on
// top. These readers name what they read as `what`.
void ForEachField(lua_State* lua, std::string_view what, const auto& read) {
  if (!lua_istable(lua, -1)) Fail(lua, "{} must be a table", what);
  const std::optional<std::vector<Key>> keys = SortedKeys(lua, -1);
  const auto named = [](const Key& key) { return std::holds_alternative<std::string_view>(key); };
  if (!keys || !std::ranges::all_of(*keys, named))
    Fail(lua, "{} must have only named fields", what);
  for (const Key& key : *keys) {
    PushKey(lua, key);
    lua_rawget(lua, -2);
    read(std::get<std::string_view>(key));
    lua_pop(lua, 1);
  }
}

std::string_view CheckedUtf8(lua_State* lua, std::string_view text, std::string_view what) {
  ChargeBytes(lua, text.size());
  if (!IsUtf8(text)) Fail(lua, "{} is not UTF-8", Printable(what));
  return text;
}

std::string_view ReadText(lua_State* lua, std::string_view what) {
  if (lua_type(lua, -1) != LUA_TSTRING) Fail(lua, "{} must be a string", what);
  return CheckedUtf8(lua, ToText(lua, -1), what);
}

int64_t ReadInteger(lua_State* lua, std::string_view what) {
  int whole = 0;
  const lua_Integer value = lua_tointegerx(lua, -1, &whole);
  if (whole == 0 || lua_type(lua, -1) != LUA_TNUMBER) Fail(lua, "{} must be an integer", what);
  return value;
}

SeatSet ReadSeats(lua_State* lua, std::string_view what, uint32_t seats) {
  const auto keys = lua_istable(lua, -1) ? SortedKeys(lua, -1) : std::nullopt;
  if (!keys) Fail(lua, "{} must be a list of seats", what);
  SeatSet set = 0;
  for (const Key& key : *keys) {
    PushKey(lua, key);
    lua_rawget(lua, -2);
    const int64_t seat = ReadInteger(lua, "a seat");
    if (seat < 0 || seat >= seats) Fail(lua, "{}: there is no seat {}", what, seat);
    set |= SeatBit(seat);
    lua_pop(lua, 1);
  }
  return set;
}

Audience ReadAudience(lua_State* lua, uint32_t seats) {
  if (lua_type(lua, -1) == LUA_TSTRING && ToText(lua, -1) == "all") return Audience::Everyone();
  return {.seats = ReadSeats(lua, "visible_to, unless it is \"all\",", seats)};
}

Detail ReadDetail(lua_State* lua, std::string_view name) {
  CheckedUtf8(lua, name, "a detail's name");
  if (lua_isboolean(lua, -1)) return {name, lua_toboolean(lua, -1) != 0};
  if (lua_type(lua, -1) == LUA_TSTRING) return {name, ReadText(lua, name)};
  if (lua_type(lua, -1) == LUA_TNUMBER) return {name, ReadInteger(lua, name)};
  Fail(lua, "the detail {} must be an integer, a string or a boolean", Quote(name));
}

// The effect is read even with effects off, so that its errors and its cost are the same.
int Emit(lua_State* lua) {
  Call& call = WritingCall(lua, "emit");
  lua_settop(lua, 1);
  Effect effect;
  ForEachField(lua, "an effect", [&](std::string_view name) {
    if (name == "kind") {
      effect.kind = ReadText(lua, name);
    } else if (name == "source") {
      effect.source = ReadText(lua, name);
    } else if (name == "target") {
      effect.target = ReadText(lua, name);
    } else if (name == "value") {
      effect.value = ReadInteger(lua, name);
    } else if (name == "visible_to") {
      effect.audience = ReadAudience(lua, call.seats);
    } else if (name == "details") {
      ForEachField(lua, name, [&](std::string_view detail) {
        effect.details.push_back(ReadDetail(lua, detail));
      });
    } else {
      Fail(lua,
           "an effect has no field {}; it has kind, source, target, value, details, visible_to",
           Quote(name));
    }
  });
  if (effect.kind.empty()) Fail(lua, "an effect needs a kind");
  call.effect_bytes += effect.Bytes();
  if (call.effect_bytes > limits::kEffectBytesPerEvent) {
    Meter::Of(lua).Halt(lua, Fault(fmt::format("one event's effects may have at most {} bytes",
                                               limits::kEffectBytesPerEvent)));
  }
  call.context->Emit([&] { return std::move(effect); });
  return 0;
}

int Finish(lua_State* lua) {
  Call& call = WritingCall(lua, "finish");
  if (call.result) Fail(lua, "ctx.finish has been called already");
  if (lua_isnoneornil(lua, 1)) {
    lua_newtable(lua);
  } else {
    lua_settop(lua, 1);
  }
  GameResult result;
  ForEachField(lua, "a result", [&](std::string_view name) {
    if (name == "winners") {
      const SeatSet winners = ReadSeats(lua, name, call.seats);
      for (Seat seat = 0; seat < call.seats; ++seat) {
        if ((winners & SeatBit(seat)) != 0) result.winners.push_back(seat);
      }
    } else if (name == "detail") {
      result.detail = ReadText(lua, name);
    } else {
      Fail(lua, "a result has no field {}; it has winners, detail", Quote(name));
    }
  });
  if (result.detail.size() > limits::kNameBytes) {
    Fail(lua, "a result's detail may have at most {} bytes", limits::kNameBytes);
  }
  call.result = std::move(result);
  return 0;
}

int Roll(lua_State* lua) {
  Random& random = WritingCall(lua, "random").context->random();
  const std::string_view stream = CheckText(lua, 1);
  const lua_Integer sides = luaL_checkinteger(lua, 2);
  luaL_argcheck(lua, stream.size() <= kWordBytes, 1, "the stream's name is too long");
  luaL_argcheck(lua, sides >= 1 && sides <= UINT32_MAX, 2, "expected 1 to 4294967295");
  Charge(lua, 16);
  lua_pushinteger(lua, lua_Integer{1} + random.Below(stream, sides));
  if (random.streams() > kStreams) {  // Each is part of every snapshot and digest.
    Meter::Of(lua).Halt(lua, Fault(fmt::format("a match may have at most {} streams", kStreams)));
  }
  return 1;
}

int Reject(lua_State* lua) {
  WritingCall(lua, "reject");
  const std::string reason = Printable(CheckText(lua, 1));
  Meter::Of(lua).Halt(lua, Illegal("{}", reason.empty() ? "the rules refuse it" : reason));
}

// ctx.profile is made when it is first read, since it may be large.
int MakeProfile(lua_State* lua) {
  if (lua_type(lua, 2) != LUA_TSTRING || ToText(lua, 2) != "profile") return 0;
  luaL_checktype(lua, 1, LUA_TTABLE);
  const std::string_view profile = CallOf(lua).profile;
  ChargeBytes(lua, profile.size());
  PushChecked(lua, profile);
  lua_pushvalue(lua, 2);
  lua_pushvalue(lua, -2);
  lua_rawset(lua, 1);
  return 1;
}

}  // namespace

void PushContext(lua_State* lua, Call& call) {
  static constexpr luaL_Reg kFunctions[] = {
      {"emit", Emit}, {"finish", Finish}, {"random", Roll}, {"reject", Reject}, {}};
  static constexpr luaL_Reg kMetamethods[] = {{"__index", MakeProfile}, {}};
  lua_createtable(lua, 0, std::size(kFunctions) + 1);
  lua_pushlightuserdata(lua, &call);
  luaL_setfuncs(lua, kFunctions, 1);
  lua_pushinteger(lua, call.seats);
  lua_setfield(lua, -2, "seats");

  lua_createtable(lua, 0, 1);
  lua_pushlightuserdata(lua, &call);
  luaL_setfuncs(lua, kMetamethods, 1);
  lua_setmetatable(lua, -2);
}

void PushChecked(lua_State* lua, std::string_view json) {
  if (!PushObject(lua, json)) {
    Meter::Of(lua).Halt(lua, Invalid("a script takes only JSON objects, without fractions"));
  }
}

void CheckProfileUnchanged(lua_State* lua, int ctx, const Call& call) {
  if (PushField(lua, ctx, "profile") == LUA_TNIL) return;
  PushChecked(lua, call.profile);
  const Output output{"ctx.profile", 2 * limits::kProfileBytes};
  if (WriteObject(lua, -1, output) != WriteObject(lua, -2, output)) {
    Fail(lua, "it changed ctx.profile, but only `state` is kept between calls");
  }
}

}  // namespace scoresheet::script
