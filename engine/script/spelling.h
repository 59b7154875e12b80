#pragma once

#include <string>
#include <string_view>

namespace scoresheet::script {

// Whether `name` is nearly `known`, and the script has it only once, so that nothing uses it.
bool IsMisspelling(std::string_view name, std::string_view known, std::string_view source);

// Some text about the rules API, with its names and its types as JavaScript has them.
std::string InJavaScriptWords(std::string_view text);

}  // namespace scoresheet::script
