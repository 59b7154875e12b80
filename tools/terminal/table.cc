#include "tools/terminal/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tools/terminal/text.h"

namespace scoresheet {
namespace {

// One very long cell pushes its own row along, and leaves the others alone.
constexpr size_t kMaxColumnWidth = 48;

// fmt knows how wide letters are, and shows it by how much it pads.
size_t DisplayWidth(std::string_view text) {
  return 2 * text.size() - fmt::formatted_size("{:<{}}", text, text.size());
}

}  // namespace

TextTable::TextTable(std::initializer_list<std::string_view> headings) {
  std::vector<std::string> cells;
  for (const std::string_view heading : headings) {
    columns_.push_back({.right = heading.starts_with('>')});
    cells.emplace_back(heading.substr(columns_.back().right ? 1 : 0));
  }
  Add(std::move(cells));
  has_new_rows_ = false;
}

void TextTable::Add(std::vector<std::string> cells) {
  cells.resize(columns_.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    cells[i] = Printable(cells[i]);
    columns_[i].width = std::clamp(DisplayWidth(cells[i]), columns_[i].width, kMaxColumnWidth);
  }
  rows_.push_back(std::move(cells));
  has_new_rows_ = true;
}

std::string TextTable::Take() {
  std::string text;
  if (!std::exchange(has_new_rows_, false)) return text;
  for (const auto& cells : std::exchange(rows_, {})) {
    for (size_t i = 0; i < cells.size(); ++i) {
      const auto [right, width] = columns_[i];
      text += right ? fmt::format("{:>{}}  ", cells[i], width)
                    : fmt::format("{:<{}}  ", cells[i], width);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace scoresheet
