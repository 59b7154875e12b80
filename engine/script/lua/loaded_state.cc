#include "engine/script/lua/loaded_state.h"

#include <algorithm>
#include <cstring>

#include "engine/core/limits.h"

namespace scoresheet::script {
namespace {

// While it lives, it notes the blocks that Lua allocates.
class AllocationRecorder {
 public:
  AllocationRecorder(lua_State* lua, LoadedState::Table& table)
      : lua_(lua), table_(table), allocate_(lua_getallocf(lua, &allocator_)) {
    lua_setallocf(lua, Allocate, this);
  }
  AllocationRecorder(const AllocationRecorder&) = delete;
  AllocationRecorder& operator=(const AllocationRecorder&) = delete;
  ~AllocationRecorder() { lua_setallocf(lua_, allocate_, allocator_); }

 private:
  static void* Allocate(void* recorder, void* old_block, size_t old_size, size_t size) {
    auto& self = *static_cast<AllocationRecorder*>(recorder);
    void* block = self.allocate_(self.allocator_, old_block, old_size, size);
    if (block != nullptr) self.table_.memory.emplace_back(static_cast<char*>(block), size);
    return block;
  }

  lua_State* lua_;
  LoadedState::Table& table_;
  void* allocator_ = nullptr;
  lua_Alloc allocate_;
};

// The places of those outside strings, of which valid JSON has two for each table. Usually no
// string holds one, and then the quotes need not be followed.
std::vector<size_t> FindBrackets(const std::string& json, size_t tables) {
  std::vector<size_t> places;
  places.reserve(2 * tables);
  for (const char* stops : {"{}[]", "{}[]\""}) {
    places.clear();
    for (const char* at = json.c_str(); (at = std::strpbrk(at, stops)) != nullptr; ++at) {
      if (*at != '"') {
        places.push_back(at - json.c_str());
        continue;
      }
      while (*++at != '"') {
        if (*at == '\\') ++at;
      }
    }
    if (places.size() == 2 * tables) break;
  }
  return places;
}

}  // namespace

void LoadedState::NewTable(lua_State* lua, int items, int fields, const Key& key, size_t entries) {
  Table& table = tables_.emplace_back();
  const AllocationRecorder recorder(lua, table);
  lua_createtable(lua, items, fields);
  table.address = lua_topointer(lua, -1);
  table.key = key;
  table.entries = entries;
}

void LoadedState::Save(std::string_view json) {
  FindSpans(json);
  by_address_.reserve(tables_.size());
  size_t bytes = 0;
  for (Table& table : tables_) {
    by_address_.emplace(table.address, &table);
    table.saved_at = bytes;
    for (const std::string_view block : table.memory) bytes += block.size();
  }
  saved_.reserve(bytes);
  for (const Table& table : tables_) {
    for (const std::string_view block : table.memory) saved_ += block;
  }
}

// simdjson's DOM does not say where in the text a value was.
void LoadedState::FindSpans(std::string_view json) {
  absl::InlinedVector<Table*, limits::kJsonNesting> open;
  Table* next = tables_.data();
  for (const size_t place : FindBrackets(std::string(json), tables_.size())) {
    if (json[place] == '{' || json[place] == '[') {
      next->json = json.substr(place);
      open.push_back(next++);
    } else {
      Table& table = *open.back();
      table.json.remove_suffix(json.size() - place - 1);
      table.inside = next - &table - 1;
      open.pop_back();
    }
  }
}

const LoadedState::Table* LoadedState::FindUnchanged(const void* address) const {
  const auto found = by_address_.find(address);
  return found != by_address_.end() && IsUnchanged(*found->second) ? found->second : nullptr;
}

bool LoadedState::IsIntact(const Table& table) const {
  const auto unchanged = [this](const Table& one) { return IsUnchanged(one); };
  return unchanged(table) && std::ranges::all_of(table.Inside(), unchanged);
}

bool LoadedState::IsUnchanged(const Table& table) const {
  std::string_view saved = std::string_view(saved_).substr(table.saved_at);
  for (const std::string_view block : table.memory) {
    if (!saved.starts_with(block)) return false;
    saved.remove_prefix(block.size());
  }
  return true;
}

}  // namespace scoresheet::script
