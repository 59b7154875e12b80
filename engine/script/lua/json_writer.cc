#include "engine/script/lua/json_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "engine/core/status.h"
#include "engine/script/budgets.h"
#include "engine/script/lua/plain_json.h"
#include "engine/script/lua/stack.h"
#include "engine/script/lua/tables.h"

namespace scoresheet::script {
namespace {

class JsonWriter {
 public:
  JsonWriter(lua_State* lua, const Output& output, const LoadedState* loaded)
      : lua_(lua),
        output_(output),
        loaded_(output.form == Form::kState ? loaded : nullptr),
        sandbox_(SandboxOf(lua)) {}

  // Writes the table on top of the stack, and leaves it there.
  std::string Write() && {
    if (!lua_istable(lua_, -1)) Refuse(fmt::format("is {}, not a table", luaL_typename(lua_, -1)));
    if (loaded_ != nullptr) seen_.reserve(loaded_->size());
    WriteTable();
    CheckSize();
    return {json_.data(), size_};
  }

 private:
  // A table that is being written, and the key that has been reached in it.
  struct Step {
    const void* table;
    const Key* key;
  };

  void WriteTable() {
    luaL_checkstack(lua_, 4, nullptr);
    const void* table = lua_topointer(lua_, -1);
    const bool has_metatable = output_.form == Form::kState && lua_getmetatable(lua_, -1) != 0;
    CheckTable(table, has_metatable);
    if (const auto* unchanged = loaded_ != nullptr ? loaded_->FindUnchanged(table) : nullptr) {
      return CopyTable(*unchanged);
    }

    Entries entries;
    if (!ListEntries(lua_, -1, entries))
      Refuse("has a key that is neither a string nor an integer");
    const bool list = IsList(entries);

    Put(list ? '[' : '{');
    path_.push_back({table, nullptr});
    if (list) {
      for (const Entry& entry : entries) WriteEntry(entry, std::nullopt);
    } else if (output_.form != Form::kState && HasIntegerKey(entries)) {
      for (const auto& [name, entry] : PlainNames(entries)) WriteEntry(*entry, name);
    } else {
      for (const Entry& entry : entries) WriteEntry(entry, Name(entry.key));
    }
    path_.pop_back();
    Put(list ? ']' : '}');
  }

  // Copies its text, but for the tables inside it. It must be on top of the stack, or else intact.
  void CopyTable(const LoadedState::Table& table) {
    ChargeForEntries(lua_, table.entries);
    path_.push_back({table.address, nullptr});
    const char* copied = table.json.begin();
    for (auto left = table.Inside(); !left.empty(); left = left.subspan(1 + left[0].inside)) {
      const LoadedState::Table& child = left[0];
      Put({std::exchange(copied, child.json.end()), child.json.begin()});
      path_.back().key = &child.key;
      if (loaded_->IsIntact(child)) {
        CheckTable(child.address, /*has_metatable=*/false);
        CopyTable(child);
      } else {
        LookUpAndWrite(child.key);
      }
    }
    Put({copied, table.json.end()});
    path_.pop_back();
  }

  void WriteEntry(const Entry& entry, std::optional<std::string_view> name) {
    if (std::exchange(path_.back().key, &entry.key) != nullptr) Put(',');
    if (name) {
      WriteScalar(*name);
      Put(':');
    }
    if (entry.scalar) {
      std::visit([this](auto scalar) { WriteScalar(scalar); }, *entry.scalar);
    } else {
      LookUpAndWrite(entry.key);
    }
    CheckSize();
  }

  void LookUpAndWrite(const Key& key) {
    PushKey(lua_, key);
    const int type = lua_rawget(lua_, -2);
    if (type == LUA_TTABLE) {
      WriteTable();
    } else if (type == LUA_TNUMBER) {
      WriteFloat();
    } else {
      Refuse(fmt::format("is a {}: use tables, {}, strings and booleans", luaL_typename(lua_, -1),
                         sandbox_ == 1 ? "integers" : "numbers"));
    }
    lua_pop(lua_, 1);
  }

  void WriteFloat() {
    int whole = 0;
    const lua_Integer integer = lua_tointegerx(lua_, -1, &whole);
    if (whole != 0) return WriteScalar(integer);
    const double number = lua_tonumber(lua_, -1);
    if (!AllowsFractions(output_.form, sandbox_)) {
      Refuse(fmt::format("is {}, not an integer{}", number,
                         sandbox_ == 1 ? "" : ", and `fractional_actions` is not set"));
    }
    if (!std::isfinite(number)) Refuse(fmt::format("is {}, which JSON cannot hold", number));
    if (output_.form != Form::kState) return Put(nlohmann::json(number).dump());
    // Digests depend on this text, and the C++ standard fixes it: the shortest that reads back.
    // simdjson reads no whole number past 64 bits, unless it has an exponent.
    if (std::abs(number) >= 0x1p63) return PutNumber(number, std::chars_format::scientific);
    PutNumber(number);
  }

  void WriteScalar(bool truth) { Put(truth ? "true" : "false"); }
  void WriteScalar(lua_Integer integer) { PutNumber(integer); }

  void WriteScalar(std::string_view text) {
    char* out = Room(text.size() + 2);
    *out++ = '"';
    for (const char letter : text) {
      if (!IsPlainAscii(letter)) return WriteEscaped(text);
      *out++ = letter;
    }
    *out = '"';
    size_ += text.size() + 2;
  }

  static bool IsPlainAscii(unsigned char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  }

  void WriteEscaped(std::string_view text) {
    constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
    constexpr std::string_view kEscapes = "\"\\bfnrt";
    if (!IsUtf8(text)) Refuse("has text that is not UTF-8");
    Put('"');
    for (const char letter : text) {
      if (static_cast<unsigned char>(letter) >= ' ' && letter != '"' && letter != '\\') {
        Put(letter);
      } else if (const size_t known = kEscaped.find(letter); known != std::string_view::npos) {
        Put('\\');
        Put(kEscapes[known]);
      } else {
        Put(fmt::format("\\u{:04x}", static_cast<int>(letter)));
      }
    }
    Put('"');
  }

  void Put(char letter) {
    *Room(1) = letter;
    ++size_;
  }

  void Put(std::string_view text) { size_ += text.copy(Room(text.size()), text.size()); }

  void PutNumber(auto number, auto... format) {
    constexpr size_t kMostBytes = 32;
    char* out = Room(kMostBytes);
    size_ += std::to_chars(out, out + kMostBytes, number, format...).ptr - out;
  }

  // Most pieces are a few bytes, and appending them to a string costs more than making them.
  char* Room(size_t bytes) {
    if (json_.size() - size_ < bytes) json_.resize(2 * (size_ + bytes));
    return json_.data() + size_;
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

  // Integers come first.
  static bool HasIntegerKey(const Entries& entries) {
    return !entries.empty() && std::holds_alternative<lua_Integer>(entries.front().key);
  }

  static std::map<std::string, const Entry*> PlainNames(const Entries& entries) {
    const auto taken = [&](const std::string& name) {
      return std::ranges::binary_search(entries, Key(name), {}, &Entry::key);
    };
    std::map<std::string, const Entry*> names;
    for (const Entry& entry : entries) {
      const auto* index = std::get_if<lua_Integer>(&entry.key);
      names.emplace(
          index != nullptr ? PlainName(*index, taken) : std::get<std::string_view>(entry.key),
          &entry);
    }
    return names;
  }

  void CheckSize() const {
    if (size_ <= output_.limit_bytes) return;
    Fail(lua_, "{} may have at most {} bytes as JSON", output_.name, output_.limit_bytes);
  }

  void CheckTable(const void* table, bool has_metatable) {
    CheckSize();
    for (size_t depth = 0; depth < path_.size(); ++depth) {
      if (path_[depth].table == table) Refuse(fmt::format("is {} again: a cycle", Path(depth)));
    }
    if (path_.size() == kNesting) Refuse(fmt::format("is more than {} tables deep", kNesting));
    if (output_.form != Form::kState) return;  // Neither of these would come back.
    if (has_metatable) Refuse("has a metatable, which cannot be stored");
    if (!path_.empty() && !seen_.insert(table).second) {
      Refuse("is a table that is also in another place: store a copy, or an index");
    }
  }

  // An empty table is a list, unless it is the outermost.
  bool IsList(const Entries& entries) const {
    if (entries.empty()) return !path_.empty();
    const Key& first = entries.front().key;
    const Key& last = entries.back().key;
    if (std::holds_alternative<bool>(last)) Refuse("has a boolean for a key");
    if (std::holds_alternative<std::string_view>(first)) return false;
    if (AllowsHoles(output_.form, sandbox_)) {
      return !path_.empty() && first == Key(1) && last == Key(std::ssize(entries));
    }
    if (first.index() != last.index()) Refuse("mixes list items with named fields");
    if (path_.empty()) Refuse("is a list, and must have named fields");
    for (lua_Integer expected = 1; const Entry& entry : entries) {
      const lua_Integer index = std::get<lua_Integer>(entry.key);
      if (index < 1) Refuse(fmt::format("has an item [{}], but lists start at 1", index));
      if (index != expected++) Refuse(fmt::format("is a list with a hole at [{}]", expected - 1));
    }
    return true;
  }

  std::string Path(size_t depth) const {
    std::string path(output_.name);
    for (size_t i = 0; i < depth; ++i) {
      const auto* index = std::get_if<lua_Integer>(path_[i].key);
      path += index != nullptr ? fmt::format("[{}]", *index)
                               : FieldStep(std::get<std::string_view>(*path_[i].key));
    }
    return path;
  }

  [[noreturn]] void Refuse(std::string_view problem) const {
    Fail(lua_, "{} {}", Path(path_.size()), problem);
  }

  lua_State* lua_;
  const Output& output_;
  const LoadedState* loaded_;
  uint32_t sandbox_;
  fmt::memory_buffer json_;
  size_t size_ = 0;  // How much of it is written.
  std::string marked_;
  absl::InlinedVector<Step, kNesting> path_;
  absl::flat_hash_set<const void*> seen_;
};

}  // namespace

std::string WriteObject(lua_State* lua, int index, const Output& output,
                        const LoadedState* loaded) {
  lua_pushvalue(lua, index);
  std::string json = JsonWriter(lua, output, loaded).Write();
  lua_pop(lua, 1);
  return json;
}

}  // namespace scoresheet::script
