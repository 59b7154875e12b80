#include "engine/script/lua/json_reader.h"

#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "engine/core/status.h"
#include "engine/script/lua/meter.h"
#include "engine/script/lua/plain_json.h"
#include "engine/script/lua/stack.h"
#include "engine/script/lua/tables.h"

namespace scoresheet::script {
namespace {

namespace dom = simdjson::dom;

// Each function pushes what it reads.
class JsonReader {
 public:
  JsonReader(lua_State* lua, Form form, LoadedState* loaded)
      : lua_(lua),
        loaded_(loaded),
        form_(form),
        fractions_(AllowsFractions(form, SandboxOf(lua))),
        holes_(AllowsHoles(form, SandboxOf(lua))) {}

  void Read(std::string_view json) {
    thread_local dom::parser parser;
    dom::element root;
    Require(parser.parse(json.data(), json.size()).get(root) == simdjson::SUCCESS);
    Require(root.is_object() || (root.is_array() && form_ == Form::kPlain));
    has_escapes_ = json.find('\\') != std::string_view::npos;
    ReadValue(root, Key(), /*depth=*/1);
    if (loaded_ != nullptr) loaded_->Save(json);
  }

  // Whether a profile has a name that may stand for an integer.
  bool saw_digits() const { return saw_digits_; }

 private:
  void ReadValue(dom::element value, const Key& key, int depth) {
    switch (value.type()) {
      case dom::element_type::NULL_VALUE:
        return lua_pushnil(lua_);
      case dom::element_type::BOOL:
        return lua_pushboolean(lua_, value.get_bool().value_unsafe() ? 1 : 0);
      case dom::element_type::INT64:
        return lua_pushinteger(lua_, value.get_int64().value_unsafe());
      case dom::element_type::UINT64:
      case dom::element_type::DOUBLE:
        Require(fractions_);
        return lua_pushnumber(lua_, value.get_double().value_unsafe());
      case dom::element_type::STRING:
        ReadText(value.get_string().value_unsafe());
        return;
      case dom::element_type::ARRAY:
        return ReadList(value.get_array().value_unsafe(), key, depth);
      case dom::element_type::OBJECT:
        return ReadObject(value.get_object().value_unsafe(), key, depth);
    }
  }

  void ReadList(dom::array items, const Key& key, int depth) {
    NewTable(items.size(), 0, key, depth);
    for (lua_Integer place = 0; const dom::element item : items) {
      Require(holes_ || !item.is_null());
      ReadValue(item, ++place, depth + 1);
      lua_rawseti(lua_, -2, place);
    }
  }

  void ReadObject(dom::object fields, const Key& key, int depth) {
    NewTable(0, fields.size(), key, depth);
    for (const auto [name, value] : fields) {
      ReadValue(value, ReadKey(name), depth + 1);
      lua_rawset(lua_, -3);
    }
  }

  Key ReadKey(std::string_view name) {
    if (holes_ && form_ == Form::kState && name.starts_with(kKeyMark)) {
      name.remove_prefix(1);
      if (const std::optional<lua_Integer> index = ParseIndex(name)) {
        lua_pushinteger(lua_, *index);
        return *index;
      }
    }
    if (holes_ && form_ == Form::kProfile && ParseIndex(name)) saw_digits_ = true;
    return ReadText(name);
  }

  // Returns Lua's copy, which lasts.
  std::string_view ReadText(std::string_view text) {
    // simdjson lets the second half of a surrogate pair be escaped alone.
    Require(!has_escapes_ || IsUtf8(text));
    return {lua_pushlstring(lua_, text.data(), text.size()), text.size()};
  }

  // A state's table starts at the size that it would have grown to, so no call needs more memory
  // for that. Other JSON may be full of nulls, which take no room.
  void NewTable(size_t items, size_t fields, const Key& key, int depth) {
    Require(depth <= limits::kJsonNesting);
    luaL_checkstack(lua_, 4, nullptr);
    if (form_ != Form::kState) return lua_newtable(lua_);
    const auto slots = static_cast<int>(items == 0 ? 0 : std::bit_ceil(items));
    if (loaded_ == nullptr) return lua_createtable(lua_, slots, static_cast<int>(fields));
    loaded_->NewTable(lua_, slots, static_cast<int>(fields), key, items + fields);
  }

  void Require(bool condition) const {
    if (!condition) Refuse();
  }

  [[noreturn]] void Refuse() const {
    Meter::Of(lua_).Halt(lua_, Invalid("the script cannot be given this JSON"));
  }

  lua_State* lua_;
  LoadedState* loaded_;
  Form form_;
  bool fractions_;
  bool holes_;
  bool has_escapes_ = false;
  bool saw_digits_ = false;
};

// A profile is plain JSON, so its integer keys arrive as digits. They become integers again in each
// table whose counterpart in the script's defaults has integer keys. Pops that counterpart; the
// table is below it.
void RestoreIntegerKeys(lua_State* lua) {
  luaL_checkstack(lua, 4, nullptr);
  const int usual = lua_gettop(lua);
  const int table = usual - 1;
  const auto get = [lua](int from, const Key& key) {
    PushKey(lua, key);
    return lua_rawget(lua, from);
  };
  using Keys = std::vector<Key>;
  const auto keys_of = [lua](int index) { return SortedKeys(lua, index).value_or(Keys()); };
  const bool both = lua_istable(lua, table) && lua_istable(lua, usual);
  const Keys usual_keys = both ? keys_of(usual) : Keys();
  const bool indexed = !usual_keys.empty() && std::holds_alternative<lua_Integer>(usual_keys[0]);
  for (Key key : usual_keys.empty() ? Keys() : keys_of(table)) {
    get(table, key);
    const auto* name = std::get_if<std::string_view>(&key);
    const std::optional<int64_t> index = name != nullptr ? ParseIndex(*name) : std::nullopt;
    if (indexed && index && !std::ranges::binary_search(usual_keys, key)) {
      PushKey(lua, key);
      lua_pushnil(lua);
      lua_rawset(lua, table);
      lua_pushvalue(lua, -1);
      lua_rawseti(lua, table, *index);
      key = *index;
    }
    // An item that the defaults lack is taken to be like their first.
    const bool added = indexed && !std::ranges::binary_search(usual_keys, key);
    get(usual, added ? usual_keys.front() : key);
    RestoreIntegerKeys(lua);
    lua_pop(lua, 1);
  }
  lua_pop(lua, 1);
}

}  // namespace

void PushJson(lua_State* lua, const JsonText& json, LoadedState* loaded) {
  constexpr size_t kLeastBytesToNote = 256;
  const bool note = json.form == Form::kState && json.text.size() >= kLeastBytesToNote;
  JsonReader reader(lua, json.form, note ? loaded : nullptr);
  reader.Read(json.text);
  if (!reader.saw_digits()) return;
  PushRuleset(lua);
  PushField(lua, -1, "profile");
  lua_remove(lua, -2);
  RestoreIntegerKeys(lua);
}

}  // namespace scoresheet::script
