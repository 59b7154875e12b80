#include <algorithm>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "engine/script/lua/globals_check.h"
#include "engine/script/lua/stack.h"

namespace scoresheet::script {
namespace {

// Lua's headers have neither the opcodes (lopcodes.h) nor the layout of a dump (ldump.c).
static_assert(LUA_VERSION_NUM == 504);

enum Opcode : uint8_t {
  kOpMove = 0,
  kOpGetUpval = 9,
  kOpSetUpval,
  kOpGetTabUp,
  kOpGetTable,
  kOpGetI,
  kOpGetField,
  kOpSetTabUp,
  kOpSetTable,
  kOpSetI,
  kOpSetField,
  kOpJmp = 56,  // The comparisons follow.
  kOpTest = 66,
  kOpCall = 68,
  kOpTForPrep = 75,
};

struct Prototype {
  struct Upvalue {
    bool in_stack = false;  // It is a local of the enclosing function, and not an upvalue of that.
    uint8_t index = 0;
    std::string_view name;
  };

  size_t line = 0;
  std::string_view code;
  std::vector<std::string_view> constants;  // Empty for those that are not strings.
  std::vector<Upvalue> upvalues;
  std::vector<Prototype> children;
};

// Reads what lua_dump has just written, so it checks nothing.
class DumpReader {
 public:
  explicit DumpReader(std::string_view dump) : rest_(dump.substr(kHeaderBytes)) {}

  Prototype Function() {
    Prototype function;
    String();  // The chunk's name.
    function.line = Number();
    Number();  // Its last line.
    Bytes(3);  // Its parameters and stack size.
    function.code = Bytes(Number() * sizeof(uint32_t));
    function.constants.resize(Number());
    for (std::string_view& constant : function.constants) {
      const int type = Byte() & 0xF;
      if (type == LUA_TNUMBER) Bytes(sizeof(lua_Number));
      if (type == LUA_TSTRING) constant = String();
    }
    function.upvalues.resize(Number());
    for (Prototype::Upvalue& upvalue : function.upvalues) {
      upvalue = {.in_stack = Byte() != 0, .index = Byte()};
      Byte();  // Its kind.
    }
    function.children.resize(Number());
    for (Prototype& child : function.children) child = Function();

    Bytes(Number());  // Relative line numbers, then absolute ones, then the locals.
    for (size_t numbers = 2 * Number(); numbers > 0; --numbers) Number();
    for (size_t locals = Number(); locals > 0; --locals) {
      String();
      Number();
      Number();
    }
    for (size_t i = 0, names = Number(); i < names; ++i) function.upvalues[i].name = String();
    return function;
  }

 private:
  static constexpr size_t kHeaderBytes = 32;

  std::string_view Bytes(size_t count) {
    const std::string_view bytes = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return bytes;
  }

  uint8_t Byte() { return Bytes(1)[0]; }

  size_t Number() {
    for (size_t number = 0;;) {
      const uint8_t byte = Byte();
      number = number << 7 | (byte & 0x7F);
      if (byte >= 0x80) return number;
    }
  }

  std::string_view String() { return Bytes(std::max<size_t>(Number(), 1) - 1); }

  std::string_view rest_;
};

bool IsAnyOf(const std::string& value, std::initializer_list<const char*> globals) {
  return std::ranges::any_of(
      globals, [&](const char* name) { return value == std::string("the global ") + name; });
}

// `lasting` says which of the function's upvalues outlive a call.
void CheckPrototype(lua_State* lua, const Prototype& function, const std::vector<bool>& lasting) {
  // Each of these gives the name of a value that outlives the call, or else is empty.
  const auto upvalue = [&](size_t index) {
    return lasting[index] ? fmt::format("the local {}", function.upvalues[index].name) : "";
  };
  const auto field = [&](const std::string& table, size_t key) {
    if (table == "the local _ENV") return fmt::format("the global {}", function.constants[key]);
    return table.empty() ? table : fmt::format("{}.{}", table, function.constants[key]);
  };
  std::vector<std::string> registers(UINT8_MAX + 6);

  for (size_t offset = 0; offset < function.code.size(); offset += sizeof(uint32_t)) {
    uint32_t instruction = 0;
    std::memcpy(&instruction, &function.code[offset], sizeof(instruction));
    const uint32_t op = instruction & 0x7F;
    const uint8_t a = instruction >> 7;
    const uint8_t b = instruction >> 16;
    const uint8_t c = instruction >> 24;

    std::string changed;
    if (op == kOpSetUpval) {
      changed = upvalue(b);
    } else if (op == kOpSetTabUp) {
      changed = field(upvalue(a), b);
    } else if (op == kOpSetTable || op == kOpSetI || op == kOpSetField) {
      changed = registers[a];
    } else if (op == kOpGetUpval) {
      registers[a] = upvalue(b);
    } else if (op == kOpGetTabUp || op == kOpGetField) {
      registers[a] = field(op == kOpGetTabUp ? upvalue(b) : registers[b], c);
    } else if (op == kOpMove || op == kOpGetTable || op == kOpGetI) {
      registers[a] = registers[b];
    } else if (op == kOpTForPrep) {
      registers[a + 5] = registers[a + 1];  // The loop's second variable: an item of that table.
    } else if (op == kOpCall && IsAnyOf(registers[a], {"pairs", "ipairs"})) {
      registers[a].clear();
    } else if (op < kOpJmp || op > kOpTest) {
      if (op == kOpCall && IsAnyOf(registers[a], {"table.insert", "table.remove", "rawset"})) {
        changed = registers[a + 1];
      }
      std::fill(registers.begin() + a, registers.end(), "");  // It may overwrite any of these.
    }
    if (!changed.empty()) {
      Fail(lua, "the function at line {} changes {}, {}", function.line, changed, kOnlyStateIsKept);
    }
  }

  for (const Prototype& child : function.children) {
    std::vector<bool> inherited;
    inherited.reserve(child.upvalues.size());
    for (const Prototype::Upvalue& captured : child.upvalues) {
      inherited.push_back(!captured.in_stack && lasting[captured.index]);
    }
    CheckPrototype(lua, child, inherited);
  }
}

}  // namespace

int CheckAssignments(lua_State* lua) {
  lua_Debug info;
  lua_pushvalue(lua, 1);
  lua_getinfo(lua, ">S", &info);
  if (std::string_view(info.source) != kChunkName) return 0;

  std::string dump;
  const lua_Writer append = [](lua_State*, const void* bytes, size_t size, void* to) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(bytes), size);
    return 0;
  };
  lua_dump(lua, append, &dump, /*strip=*/0);
  const Prototype function = DumpReader(dump).Function();
  CheckPrototype(lua, function, std::vector(function.upvalues.size(), true));
  return 0;
}

}  // namespace scoresheet::script
