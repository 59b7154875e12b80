#include "engine/script/lua/stack.h"

#include <algorithm>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "engine/core/status.h"

namespace scoresheet::script {

int CurrentLine(lua_State* lua) {
  lua_Debug frame;
  for (int level = 0; lua_getstack(lua, level, &frame) != 0; ++level) {
    lua_getinfo(lua, "Sl", &frame);
    if (std::string_view(frame.source) == kChunkName) return frame.currentline;
  }
  return 0;
}

void Raise(lua_State* lua, std::string_view message) {
  const int line = CurrentLine(lua);
  luaL_checkstack(lua, 1, nullptr);
  PushText(lua, line > 0 ? fmt::format("script:{}: {}", line, message) : std::string(message));
  lua_error(lua);
  std::abort();  // Not reached.
}

std::string Printable(std::string_view text) {
  constexpr size_t kShownBytes = 1'000;
  std::string shown(Utf8Prefix(text, kShownBytes));
  if (!IsUtf8(shown)) {
    shown = absl::CHexEscape(shown);
  } else if (std::ranges::any_of(shown, absl::ascii_iscntrl)) {
    shown = absl::Utf8SafeCHexEscape(shown);
  }
  return text.size() > kShownBytes ? shown + "..." : shown;
}

void Replace(lua_State* lua, std::initializer_list<luaL_Reg> functions) {
  for (const auto& [name, function] : functions) {
    lua_getfield(lua, -1, name);
    lua_pushcclosure(lua, function, 1);
    lua_setfield(lua, -2, name);
  }
}

}  // namespace scoresheet::script
