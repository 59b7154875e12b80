// The console's files, as the build embeds them in the program.

#pragma once

#include <span>
#include <string_view>

namespace scoresheet {

struct Asset {
  std::string_view path;  // Such as "/index.html".
  std::string_view content_type;
  std::string_view bytes;
};

std::span<const Asset> ConsoleAssets();

}  // namespace scoresheet
