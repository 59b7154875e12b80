// Flat tables for other programs: DuckDB, a spreadsheet, a data frame.

#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace scoresheet {

// In ASCII, so that it is safe on a terminal too.
std::string JsonString(std::string_view text);

// One value of a record.
class Cell {
 public:
  // NOLINTBEGIN(google-explicit-constructor): a record is written as a list of its values.
  Cell(std::nullopt_t /*none*/) {}
  Cell(std::string text) : text_(std::move(text)), is_text_(true) {}
  Cell(const char* text) : Cell(std::string(text)) {}
  Cell(bool flag) : text_(flag ? "true" : "false") {}
  Cell(std::integral auto number) : text_(std::to_string(number)) {}
  Cell(double fraction);  // Always with a point, so that its column is not taken for integers.
  // NOLINTEND(google-explicit-constructor)

  // A number of any size, given in decimal.
  static Cell Number(std::string digits);

  // The same with a point, so that its column is not taken for integers.
  static Cell Real(std::string digits);

  const std::string& text() const { return text_; }
  bool is_text() const { return is_text_; }

  std::string Json() const;

  // Text is always quoted, so that a reader which samples the first rows learns the quote mark.
  // Text that a spreadsheet would take for a formula gets a `'` before it, and so does text that
  // begins with one, so that the change can be undone.
  std::string Csv() const;

 private:
  std::string text_;
  bool is_text_ = false;
};

// Cell if `known`, else none.
inline Cell CellIf(bool known, Cell cell) { return known ? std::move(cell) : std::nullopt; }

struct NamedCell {
  std::string name;  // It needs no escapes.
  Cell cell;
};
using Record = std::vector<NamedCell>;

// The lines of a table in `format`, "csv" or "jsonl". Only CSV has a header.
std::string HeaderLine(std::string_view format, const Record& sample);
std::string RecordLine(std::string_view format, const Record& record);

}  // namespace scoresheet
