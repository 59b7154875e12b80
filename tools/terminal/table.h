#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace scoresheet {

// Text in aligned columns. A long table can be taken in parts, as its rows arrive; a column then
// widens when it must, and never narrows.
class TextTable {
 public:
  // A heading that starts with '>' aligns its column to the right, and loses the mark.
  TextTable(std::initializer_list<std::string_view> headings);

  // One cell for each column. Cells are made printable.
  void Add(std::vector<std::string> cells);

  // The lines of the rows added since the last call. The headings come with the first row.
  std::string Take();

 private:
  struct Column {
    bool right = false;
    size_t width = 0;
  };

  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
  bool has_new_rows_ = false;
};

}  // namespace scoresheet
