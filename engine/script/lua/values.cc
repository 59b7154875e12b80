#include "engine/script/lua/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "engine/core/status.h"
#include "engine/script/budgets.h"
#include "engine/script/lua/meter.h"
#include "engine/script/lua/plain_json.h"
#include "engine/script/lua/stack.h"
#include "engine/script/lua/tables.h"

namespace scoresheet::script {
namespace {

using Keys = std::vector<Key>;

// They are sorted, and integers come first.
bool HasIntegerKey(const Keys& keys) {
  return !keys.empty() && std::holds_alternative<lua_Integer>(keys.front());
}

// Builds tables as the parser goes. The open ones, and their pending keys, are on Lua's stack.
class TableBuilder final : public nlohmann::json::json_sax_t {
 public:
  TableBuilder(lua_State* lua, Form form, uint32_t sandbox)
      : lua_(lua),
        form_(form),
        fractions_(AllowsFractions(form, sandbox)),
        holes_(AllowsHoles(form, sandbox)) {}

  // Whether a profile has a name that may stand for an integer.
  bool saw_digits() const { return saw_digits_; }

  bool null() override {
    lua_pushnil(lua_);
    return depth_ > 0 && (holes_ || sizes_[depth_ - 1] == kObject) && Store();
  }
  bool boolean(bool value) override {
    lua_pushboolean(lua_, value ? 1 : 0);
    return Store();
  }
  bool number_integer(int64_t value) override {
    lua_pushinteger(lua_, value);
    return Store();
  }
  bool number_unsigned(uint64_t value) override {
    if (value > INT64_MAX) return number_float(static_cast<double>(value), "");
    return number_integer(static_cast<int64_t>(value));
  }
  bool number_float(double value, const std::string& /*text*/) override {
    lua_pushnumber(lua_, value);
    return fractions_ && Store();
  }
  bool string(std::string& value) override {
    PushText(lua_, value);
    return Store();
  }
  bool key(std::string& name) override {
    if (holes_ && form_ == Form::kState && name.starts_with(kKeyMark)) {
      const std::string_view rest = std::string_view(name).substr(1);
      const std::optional<int64_t> index = ParseIndex(rest);
      PushKey(lua_, index ? Key(*index) : Key(rest));
      return true;
    }
    if (holes_ && form_ == Form::kProfile && ParseIndex(name)) saw_digits_ = true;
    PushText(lua_, name);
    return true;
  }
  bool start_object(size_t /*size*/) override { return Open(kObject); }
  bool start_array(size_t /*size*/) override {
    return (depth_ > 0 || form_ == Form::kPlain) && Open(0);
  }
  bool end_object() override { return --depth_ == 0 || Store(); }
  bool end_array() override { return end_object(); }

  bool binary(binary_t& /*value*/) override { return false; }
  bool parse_error(size_t /*at*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

 private:
  static constexpr int kObject = -1;

  bool Open(int size) {
    if (depth_ == sizes_.size()) return false;
    sizes_[depth_++] = size;
    luaL_checkstack(lua_, 4, nullptr);
    lua_newtable(lua_);
    return true;
  }

  bool Store() {
    if (depth_ == 0) return false;
    if (int& size = sizes_[depth_ - 1]; size == kObject) {
      lua_rawset(lua_, -3);
    } else {
      lua_rawseti(lua_, -2, ++size);
    }
    return true;
  }

  lua_State* lua_;
  Form form_;
  bool fractions_;
  bool holes_;
  bool saw_digits_ = false;
  std::array<int, limits::kJsonNesting> sizes_{};  // Of each open list, or kObject.
  size_t depth_ = 0;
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
  const auto keys_of = [lua](int index) { return SortedKeys(lua, index).value_or(Keys()); };
  const bool both = lua_istable(lua, table) && lua_istable(lua, usual);
  const Keys usual_keys = both ? keys_of(usual) : Keys();
  const bool indexed = HasIntegerKey(usual_keys);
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

// Each function writes the value on top of the stack, and leaves it there.
class JsonWriter {
 public:
  JsonWriter(lua_State* lua, const Output& output)
      : lua_(lua), output_(output), sandbox_(SandboxOf(lua)) {}

  std::string Write() && {
    if (!lua_istable(lua_, -1)) Refuse(fmt::format("is {}, not a table", luaL_typename(lua_, -1)));
    WriteValue();
    return std::move(json_);
  }

 private:
  // A table that is being written, and the key that has been reached in it.
  struct Step {
    const void* table;
    Key key;
  };

  void WriteValue() {
    switch (lua_type(lua_, -1)) {
      case LUA_TBOOLEAN:
        json_ += lua_toboolean(lua_, -1) != 0 ? "true" : "false";
        break;
      case LUA_TNUMBER:
        WriteNumber();
        break;
      case LUA_TSTRING:
        WriteText(ToText(lua_, -1));
        break;
      case LUA_TTABLE:
        WriteTable();
        break;
      default:
        Refuse(fmt::format("is a {}: use tables, {}, strings and booleans", luaL_typename(lua_, -1),
                           sandbox_ == 1 ? "integers" : "numbers"));
    }
    if (json_.size() > output_.limit_bytes) {
      Fail(lua_, "{} may have at most {} bytes as JSON", output_.name, output_.limit_bytes);
    }
  }

  void WriteNumber() {
    int whole = 0;
    const fmt::format_int digits(lua_tointegerx(lua_, -1, &whole));
    if (whole == 0) return WriteFraction(lua_tonumber(lua_, -1));
    json_.append(digits.data(), digits.size());
  }

  void WriteFraction(double number) {
    if (!AllowsFractions(output_.form, sandbox_)) {
      Refuse(fmt::format("is {}, not an integer{}", number,
                         sandbox_ == 1 ? "" : ", and `fractional_actions` is not set"));
    }
    if (!std::isfinite(number)) Refuse(fmt::format("is {}, which JSON cannot hold", number));
    if (output_.form != Form::kState) {
      json_ += nlohmann::json(number).dump();
      return;
    }
    // Digests depend on this text, and the C++ standard fixes it: the shortest that reads back.
    std::array<char, 32> text{};
    json_.append(text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr);
  }

  void WriteText(std::string_view text) {
    constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
    constexpr std::string_view kEscapes = "\"\\bfnrt";
    if (!IsUtf8(text)) Refuse("has text that is not UTF-8");
    json_ += '"';
    for (const char letter : text) {
      if (static_cast<unsigned char>(letter) >= ' ' && letter != '"' && letter != '\\') {
        json_ += letter;
      } else if (const size_t known = kEscaped.find(letter); known != std::string_view::npos) {
        json_ += {'\\', kEscapes[known]};
      } else {
        json_ += fmt::format("\\u{:04x}", static_cast<int>(letter));
      }
    }
    json_ += '"';
  }

  void WriteTable() {
    luaL_checkstack(lua_, 4, nullptr);
    const void* table = lua_topointer(lua_, -1);
    CheckPlace(table);
    const std::optional<Keys> keys = SortedKeys(lua_, -1);
    if (!keys) Refuse("has a key that is neither a string nor an integer");
    const bool list = IsList(*keys);

    json_ += list ? '[' : '{';
    path_.push_back({table, {}});
    if (!list && HasIntegerKey(*keys) && output_.form != Form::kState) {
      for (const auto& [name, key] : PlainNames(*keys)) WriteEntry(key, name);
    } else {
      for (const Key& key : *keys) WriteEntry(key, list ? std::nullopt : std::optional(Name(key)));
    }
    path_.pop_back();
    json_ += list ? ']' : '}';
  }

  void WriteEntry(const Key& key, std::optional<std::string_view> name) {
    path_.back().key = key;
    if (json_.back() != '[' && json_.back() != '{') json_ += ',';
    if (name) {
      WriteText(*name);
      json_ += ':';
    }
    PushKey(lua_, key);
    lua_rawget(lua_, -2);
    WriteValue();
    lua_pop(lua_, 1);
  }

  // For a string, or an integer in a state. It is good until the next call.
  std::string_view Name(const Key& key) {
    if (const auto* text = std::get_if<std::string_view>(&key)) {
      if (sandbox_ == 1 || output_.form != Form::kState || !text->starts_with(kKeyMark)) {
        return *text;
      }
      marked_ = fmt::format("{}{}", kKeyMark, *text);
    } else {
      marked_ = fmt::format("{}{}", kKeyMark, std::get<lua_Integer>(key));
    }
    return marked_;
  }

  static std::map<std::string, Key> PlainNames(const Keys& keys) {
    const auto taken = [&](const std::string& name) {
      return std::ranges::binary_search(keys, Key(name));
    };
    std::map<std::string, Key> names;
    for (const Key& key : keys) {
      const auto* text = std::get_if<std::string_view>(&key);
      names.emplace(text != nullptr ? *text : PlainName(std::get<lua_Integer>(key), taken), key);
    }
    return names;
  }

  void CheckPlace(const void* table) {
    for (size_t depth = 0; depth < path_.size(); ++depth) {
      if (path_[depth].table == table) Refuse(fmt::format("is {} again: a cycle", Path(depth)));
    }
    if (path_.size() == kNesting) Refuse(fmt::format("is more than {} tables deep", kNesting));
    if (output_.form != Form::kState) return;  // Neither of these would come back.
    if (lua_getmetatable(lua_, -1) != 0) Refuse("has a metatable, which cannot be stored");
    if (!path_.empty() && !seen_.insert(table).second) {
      Refuse("is a table that is also in another place: store a copy, or an index");
    }
  }

  // An empty table is a list, unless it is the outermost.
  bool IsList(const Keys& keys) const {
    if (keys.empty()) return !path_.empty();
    if (std::holds_alternative<bool>(keys.back())) Refuse("has a boolean for a key");
    if (AllowsHoles(output_.form, sandbox_)) {
      return !path_.empty() && keys.front() == Key(1) && keys.back() == Key(std::ssize(keys));
    }
    if (keys.front().index() != keys.back().index()) Refuse("mixes list items with named fields");
    if (std::holds_alternative<std::string_view>(keys.front())) return false;
    if (path_.empty()) Refuse("is a list, and must have named fields");
    for (lua_Integer expected = 1; const Key& key : keys) {
      const lua_Integer index = std::get<lua_Integer>(key);
      if (index < 1) Refuse(fmt::format("has an item [{}], but lists start at 1", index));
      if (index != expected++) Refuse(fmt::format("is a list with a hole at [{}]", expected - 1));
    }
    return true;
  }

  std::string Path(size_t depth) const {
    std::string path(output_.name);
    for (size_t i = 0; i < depth; ++i) {
      const auto* index = std::get_if<lua_Integer>(&path_[i].key);
      path += index != nullptr ? fmt::format("[{}]", *index)
                               : FieldStep(std::get<std::string_view>(path_[i].key));
    }
    return path;
  }

  [[noreturn]] void Refuse(std::string_view problem) const {
    Fail(lua_, "{} {}", Path(path_.size()), problem);
  }

  lua_State* lua_;
  const Output& output_;
  uint32_t sandbox_;
  std::string json_;
  std::string marked_;
  std::vector<Step> path_;
  absl::flat_hash_set<const void*> seen_;
};

}  // namespace

void PushJson(lua_State* lua, const JsonText& json) {
  TableBuilder builder(lua, json.form, SandboxOf(lua));
  if (!nlohmann::json::sax_parse(json.text, &builder)) {
    Meter::Of(lua).Halt(lua, Invalid("the script cannot be given this JSON"));
  }
  if (!builder.saw_digits()) return;
  PushRuleset(lua);
  PushField(lua, -1, "profile");
  lua_remove(lua, -2);
  RestoreIntegerKeys(lua);
}

std::string WriteObject(lua_State* lua, int index, const Output& output) {
  lua_pushvalue(lua, index);
  std::string json = JsonWriter(lua, output).Write();
  lua_pop(lua, 1);
  return json;
}

}  // namespace scoresheet::script
