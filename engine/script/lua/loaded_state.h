#pragma once

#include <lua.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "engine/script/lua/tables.h"

namespace scoresheet::script {

// A state's tables as one call was given them, so that the JSON of those that it leaves alone can
// be copied. Strings never change and nothing is collected, so a table whose memory has the same
// bytes has the same entries. Nothing here outlasts the call.
class LoadedState {
 public:
  // They lie in one array, each followed by all that are inside it.
  struct Table {
    const void* address = nullptr;
    Key key;  // In its parent.
    size_t entries = 0;
    size_t inside = 0;  // How many tables.
    std::string_view json;
    absl::InlinedVector<std::string_view, 2> memory;  // The blocks that Lua allocated for it.
    size_t saved_at = 0;

    std::span<const Table> Inside() const { return {this + 1, inside}; }
  };

  // As lua_createtable, for a table that will get so many entries, and need not grow for them. They
  // must come in the order of the text.
  void NewTable(lua_State* lua, int items, int fields, const Key& key, size_t entries);

  // Once all are filled. `json` is valid, and must outlive this.
  void Save(std::string_view json);

  size_t size() const { return tables_.size(); }

  // Null unless the table was loaded, and has the entries that it had.
  const Table* FindUnchanged(const void* address) const;

  // Whether it is unchanged, and so is all that is inside it.
  bool IsIntact(const Table& table) const;

 private:
  bool IsUnchanged(const Table& table) const;
  void FindSpans(std::string_view json);

  std::vector<Table> tables_;
  absl::flat_hash_map<const void*, const Table*> by_address_;
  std::string saved_;  // What their memory held.
};

}  // namespace scoresheet::script
