#pragma once

#include <cstddef>
#include <string_view>

namespace scoresheet {

inline constexpr std::string_view kSpacesAroundKey[] = {" ", "\t", "\n", "\r", "\u00A0", "\u3000"};

// What a search compares of a player's id or a label's value: all but the white space around it,
// which nothing shows. The index depends on it.
inline std::string_view SearchKey(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : kSpacesAroundKey) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

}  // namespace scoresheet
