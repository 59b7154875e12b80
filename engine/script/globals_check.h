// Finds state that a script keeps outside `state`. Such a change is harmless, since it is forgotten
// when the call ends, but the script's author would not expect that.

#pragma once

#include <lua.hpp>

namespace scoresheet::script {

// Notes every value that can be reached from the globals, or from the table on top of the stack.
// A script with no `legal_actions` cannot be played, so its functions go to CheckAssignments.
void SnapshotGlobals(lua_State* lua);

// Raises an error that names a value that has changed since. It lifts the call's step budget.
void CheckGlobalsUnchanged(lua_State* lua);

}  // namespace scoresheet::script
