#pragma once

#include <string>
#include <string_view>

namespace scoresheet::script::js {

// Where the innermost of a stack's frames in the script is: "rules.ts:12" by the source map that
// ends `source`, or else "line 30". A frame in the studio's own code is preferred to one in a
// library. Empty if no frame is in the script.
std::string Locate(std::string_view stack, std::string_view source);

}  // namespace scoresheet::script::js
