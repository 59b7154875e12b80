// Flat tables for other programs: DuckDB, a spreadsheet, a data frame.

#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace scoresheet {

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
  std::string name;
  Cell cell;
};
using Record = std::vector<NamedCell>;

// Writes records that all have the same names to standard output, as "csv" or "jsonl".
class RecordWriter {
 public:
  // CSV begins with the names of `sample`, even if no record follows.
  RecordWriter(std::string_view format, const Record& sample);

  void Add(const Record& record) const;

 private:
  bool csv_;
};

}  // namespace scoresheet
