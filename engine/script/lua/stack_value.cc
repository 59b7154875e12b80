#include "engine/script/lua/stack_value.h"

#include <algorithm>

#include "engine/core/status.h"
#include "engine/script/lua/json_reader.h"
#include "engine/script/lua/json_writer.h"
#include "engine/script/lua/meter.h"
#include "engine/script/lua/stack.h"
#include "engine/script/lua/tables.h"

namespace scoresheet::script {

Value::Type StackValue::type() const {
  switch (lua_type(lua_, index_)) {
    case LUA_TNONE:
    case LUA_TNIL:
      return Type::kNull;
    case LUA_TBOOLEAN:
      return Type::kBoolean;
    case LUA_TNUMBER:
      return Type::kNumber;
    case LUA_TSTRING:
      return Type::kString;
    case LUA_TTABLE:
      return Type::kTable;
    default:
      return Type::kOther;
  }
}

bool StackValue::boolean() const { return lua_toboolean(lua_, index_) != 0; }

double StackValue::number() const { return lua_tonumber(lua_, index_); }

std::string_view StackValue::text() const { return ToText(lua_, index_); }

std::optional<int64_t> StackValue::integer() const {
  int whole = 0;
  const lua_Integer value = lua_tointegerx(lua_, index_, &whole);
  if (whole == 0 || lua_type(lua_, index_) != LUA_TNUMBER) return std::nullopt;
  return value;
}

absl::StatusOr<bool> StackValue::ForEach(Shape shape, Visitor visit) const {
  if (!lua_istable(lua_, index_)) return false;
  if (shape == Shape::kList) {
    const lua_Integer count = ListEnd(lua_, index_);
    for (lua_Integer i = 1; i <= count; ++i) {
      lua_rawgeti(lua_, index_, i);
      RETURN_IF_ERROR(VisitTop("", visit));
    }
    return count != 0 || SortedKeys(lua_, index_) == std::vector<Key>();
  }

  const std::optional<std::vector<Key>> keys = SortedKeys(lua_, index_);
  const auto name_of = [](const Key& key) { return std::get_if<std::string_view>(&key); };
  if (!keys || (shape == Shape::kObject && !std::ranges::all_of(*keys, name_of))) return false;
  for (const Key& key : *keys) {
    PushKey(lua_, key);
    lua_rawget(lua_, index_);
    RETURN_IF_ERROR(VisitTop(name_of(key) != nullptr ? *name_of(key) : "", visit));
  }
  return true;
}

absl::StatusOr<std::string> StackValue::ToJson(const Output& output) const {
  return WriteObject(lua_, index_, output, loaded_);
}

void StackValue::Charge(size_t bytes) const { ChargeBytes(lua_, bytes); }

absl::Status StackValue::VisitTop(std::string_view name, Visitor visit) const {
  absl::Status status = visit(name, StackValue(lua_, lua_gettop(lua_)));
  lua_pop(lua_, 1);
  return status;
}

void PushArgument(lua_State* lua, const Argument& argument, LoadedState* loaded) {
  if (const auto* json = std::get_if<JsonText>(&argument)) {
    PushJson(lua, *json, loaded);
  } else if (const auto* integer = std::get_if<int64_t>(&argument)) {
    lua_pushinteger(lua, *integer);
  } else if (const auto* text = std::get_if<std::string_view>(&argument)) {
    PushText(lua, *text);
  } else {
    lua_pushnil(lua);
  }
}

void RaiseIfError(lua_State* lua, const absl::Status& status) {
  if (status.ok()) return;
  if (ReasonOf(status) == v1::REASON_INVALID_REQUEST) Raise(lua, MessageOf(status));
  Meter::Of(lua).Halt(lua, status);
}

}  // namespace scoresheet::script
