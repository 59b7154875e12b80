#pragma once

#include <lua.hpp>

#include "engine/script/lua/loaded_state.h"
#include "engine/script/runtime.h"
#include "engine/script/value.h"

namespace scoresheet::script {

// The value at an index from the bottom of Lua's stack. An argument that was left out is nil.
class StackValue final : public Value {
 public:
  StackValue(lua_State* lua, int index, const LoadedState* loaded = nullptr)
      : lua_(lua), index_(index), loaded_(loaded) {}

  Type type() const override;
  bool boolean() const override;
  double number() const override;
  std::string_view text() const override;
  std::optional<int64_t> integer() const override;
  absl::StatusOr<bool> ForEach(Shape shape, Visitor visit) const override;
  absl::StatusOr<std::string> ToJson(const Output& output) const override;
  void Charge(size_t bytes) const override;

 private:
  absl::Status VisitTop(std::string_view name, Visitor visit) const;

  lua_State* lua_;
  int index_;
  const LoadedState* loaded_;
};

void PushArgument(lua_State* lua, const Argument& argument, LoadedState* loaded);

// Raises a failure of the rules API, as api.h says.
void RaiseIfError(lua_State* lua, const absl::Status& status);

}  // namespace scoresheet::script
