#include "engine/script/lua/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "engine/core/status.h"
#include "engine/script/budgets.h"
#include "engine/script/lua/meter.h"
#include "engine/script/lua/stack.h"
#include "engine/script/lua/tables.h"

namespace scoresheet::script {
namespace {

std::string FieldStep(std::string_view name) {
  const auto in_word = [](char letter) { return absl::ascii_isalnum(letter) || letter == '_'; };
  const bool plain =
      !name.empty() && name.size() <= kWordBytes && std::ranges::all_of(name, in_word);
  return plain ? fmt::format(".{}", name) : fmt::format("[{}]", Quote(name));
}

// Builds tables as the parser goes. The open ones, and their pending keys, are on Lua's stack.
class TableBuilder final : public nlohmann::json::json_sax_t {
 public:
  explicit TableBuilder(lua_State* lua) : lua_(lua) {}

  bool null() override {
    lua_pushnil(lua_);
    return depth_ > 0 && sizes_[depth_ - 1] == kObject && Store();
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
    return value <= INT64_MAX && number_integer(static_cast<int64_t>(value));
  }
  bool string(std::string& value) override { return key(value) && Store(); }
  bool key(std::string& name) override {
    PushText(lua_, name);
    return true;
  }
  bool start_object(size_t /*size*/) override { return Open(kObject); }
  bool start_array(size_t /*size*/) override { return depth_ > 0 && Open(0); }
  bool end_object() override { return --depth_ == 0 || Store(); }
  bool end_array() override { return end_object(); }

  bool number_float(double /*value*/, const std::string& /*text*/) override { return false; }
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
  std::array<int, limits::kJsonNesting> sizes_{};  // Of each open list, or kObject.
  size_t depth_ = 0;
};

// Each function writes the value on top of the stack, and leaves it there.
class JsonWriter {
 public:
  JsonWriter(lua_State* lua, const Output& output) : lua_(lua), output_(output) {}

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
        Refuse(fmt::format("is a {}: use tables, integers, strings and booleans",
                           luaL_typename(lua_, -1)));
    }
    if (json_.size() > output_.limit_bytes) {
      Fail(lua_, "{} may have at most {} bytes as JSON", output_.name, output_.limit_bytes);
    }
  }

  void WriteNumber() {
    int whole = 0;
    const fmt::format_int digits(lua_tointegerx(lua_, -1, &whole));
    if (whole == 0) Refuse(fmt::format("is {}, not an integer", lua_tonumber(lua_, -1)));
    json_.append(digits.data(), digits.size());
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
    const std::optional<std::vector<Key>> keys = SortedKeys(lua_, -1);
    if (!keys) Refuse("has a key that is neither a string nor an integer");
    const bool list = IsList(*keys);

    json_ += list ? '[' : '{';
    path_.push_back({table, {}});
    for (const Key& key : *keys) {
      path_.back().key = key;
      if (&key != &keys->front()) json_ += ',';
      if (!list) {
        WriteText(std::get<std::string_view>(key));
        json_ += ':';
      }
      PushKey(lua_, key);
      lua_rawget(lua_, -2);
      WriteValue();
      lua_pop(lua_, 1);
    }
    path_.pop_back();
    json_ += list ? ']' : '}';
  }

  void CheckPlace(const void* table) {
    for (size_t depth = 0; depth < path_.size(); ++depth) {
      if (path_[depth].table == table) Refuse(fmt::format("is {} again: a cycle", Path(depth)));
    }
    if (path_.size() == kNesting) Refuse(fmt::format("is more than {} tables deep", kNesting));
    if (!output_.comes_back) return;
    if (lua_getmetatable(lua_, -1) != 0) Refuse("has a metatable, which cannot be stored");
    if (!path_.empty() && !seen_.insert(table).second) {
      Refuse("is a table that is also in another place: store a copy, or an index");
    }
  }

  // An empty table is a list, unless it is the outermost.
  bool IsList(const std::vector<Key>& keys) const {
    if (keys.empty()) return !path_.empty();
    if (std::holds_alternative<bool>(keys.back())) Refuse("has a boolean for a key");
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
  std::string json_;
  std::vector<Step> path_;
  absl::flat_hash_set<const void*> seen_;
};

}  // namespace

absl::Status CheckInput(const nlohmann::json& json, const std::string& path) {
  if (json.is_number_float() || (json.is_number_unsigned() && json.get<uint64_t>() > INT64_MAX)) {
    return Invalid("{}: expected a whole number of 64 bits, found {}", path, json.dump());
  }
  if (json.is_string()) {
    return CheckLimit(path, json.get_ref<const std::string&>().size(), kStringBytes, "bytes");
  }
  if (!json.is_structured()) return absl::OkStatus();
  for (const auto& [key, value] : json.items()) {
    const std::string inner = path + (json.is_array() ? fmt::format("[{}]", key) : FieldStep(key));
    if (json.is_array() && value.is_null()) return Invalid("{}: a list cannot hold null", inner);
    RETURN_IF_ERROR(CheckInput(value, inner));
  }
  return absl::OkStatus();
}

bool PushObject(lua_State* lua, std::string_view json) {
  TableBuilder builder(lua);
  return nlohmann::json::sax_parse(json, &builder);
}

std::string WriteObject(lua_State* lua, int index, const Output& output) {
  lua_pushvalue(lua, index);
  std::string json = JsonWriter(lua, output).Write();
  lua_pop(lua, 1);
  return json;
}

}  // namespace scoresheet::script
