#include "services/server/console/assets.h"

// The bounds of each file, from embed.s.in.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" const char scoresheet_console_page[], scoresheet_console_page_end[];
extern "C" const char scoresheet_console_sandbox[], scoresheet_console_sandbox_end[];
extern "C" const char scoresheet_console_icon[], scoresheet_console_icon_end[];
extern "C" const char scoresheet_console_font[], scoresheet_console_font_end[];
extern "C" const char scoresheet_console_script[], scoresheet_console_script_end[];
extern "C" const char scoresheet_console_style[], scoresheet_console_style_end[];
// NOLINTEND(readability-identifier-naming)

namespace scoresheet {

std::span<const Asset> ConsoleAssets() {
  static const Asset kAssets[] = {
      {"/index.html",
       "text/html; charset=utf-8",
       {scoresheet_console_page, scoresheet_console_page_end}},
      {"/sandbox.html",
       "text/html; charset=utf-8",
       {scoresheet_console_sandbox, scoresheet_console_sandbox_end}},
      {"/icon.svg", "image/svg+xml", {scoresheet_console_icon, scoresheet_console_icon_end}},
      {"/inter.woff2", "font/woff2", {scoresheet_console_font, scoresheet_console_font_end}},
      {"/main.js",
       "text/javascript; charset=utf-8",
       {scoresheet_console_script, scoresheet_console_script_end}},
      {"/main.css",
       "text/css; charset=utf-8",
       {scoresheet_console_style, scoresheet_console_style_end}},
  };
  return kAssets;
}

}  // namespace scoresheet
