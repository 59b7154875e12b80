// Finds state that a script keeps outside `state`. Such a change is harmless, since it is forgotten
// when the call ends, but the script's author would not expect that.

#pragma once

#include <lua.hpp>

namespace scoresheet::script {

// Notes which functions run from now on, in place of counting their steps.
void RecordCalls(lua_State* lua);

// Notes every value that can be reached from the globals, or from the table on top of the stack.
// After RecordCalls, it also gives the functions among them to CheckAssignments.
void SnapshotGlobals(lua_State* lua);

// Raises an error that names a value that has changed since. It lifts the call's step budget.
void CheckGlobalsUnchanged(lua_State* lua);

// A Lua C function, which takes one of the script's closures. It reads the bytecode, and raises an
// error if that assigns to a global or an upvalue, or to a table that it got from one. It does not
// follow a table into the script's own functions.
int CheckAssignments(lua_State* lua);

}  // namespace scoresheet::script
