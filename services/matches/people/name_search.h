// Finds a person's name in free text, however its letters are spelt there.

#pragma once

#include <set>
#include <string>
#include <string_view>

namespace scoresheet {

// Whether `text` holds `name` as a whole word: in any letter case and Unicode normal form, and
// also behind the backslash escapes of JSON or C. It does not count within one of the `longer` ids.
bool HoldsName(std::string_view text, std::string_view name, const std::set<std::string>& longer);

// Replaces each such word with "[erased]", and returns whether there was one.
bool ScrubName(std::string& text, std::string_view name, const std::set<std::string>& longer);

// Whether `id` holds `name` and further letters or digits, as "ann_2" does "ann".
bool IsLongerId(std::string_view id, std::string_view name);

// Whether scrubbing some name out of `text` could have left `scrubbed`.
bool MayHaveBeen(std::string_view scrubbed, std::string_view text);

}  // namespace scoresheet
