#include "tools/terminal/records.h"

#include <algorithm>
#include <array>

#include "tools/terminal/json_line.h"
#include "tools/terminal/text.h"

namespace scoresheet {
namespace {

// Some spreadsheets trim spaces first, and some read the full-width signs as the plain ones.
bool NeedsApostrophe(std::string_view text) {
  constexpr std::array<std::string_view, 12> kStarts = {
      "=", "+", "-", "@", "\t", "\r", "\n", "'", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"};
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return std::ranges::any_of(kStarts, [text](auto start) { return text.starts_with(start); });
}

}  // namespace

Cell::Cell(double fraction) : text_(fmt::format("{:.6f}", fraction)) {}

Cell Cell::Number(std::string digits) {
  Cell cell(std::move(digits));
  cell.is_text_ = false;
  return cell;
}

Cell Cell::Real(std::string digits) {
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return Number(std::move(digits));
}

std::string Cell::Json() const {
  if (is_text_) return JsonLine::String(text_);
  return text_.empty() ? "null" : text_;
}

std::string Cell::Csv() const {
  if (!is_text_) return text_;
  std::string quoted = NeedsApostrophe(text_) ? "\"'" : "\"";
  for (const char c : text_) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string HeaderLine(std::string_view format, const Record& sample) {
  std::string line;
  if (format != "csv") return line;
  for (const NamedCell& column : sample) line.append(column.name).append(",");
  line.back() = '\n';
  return line;
}

std::string RecordLine(std::string_view format, const Record& record) {
  if (format != "csv") {
    JsonLine line;
    for (const auto& [name, cell] : record) line.AddJson(name, cell.Json());
    return line.Text() + '\n';
  }
  std::string line;
  for (const NamedCell& column : record) line.append(column.cell.Csv()).append(",");
  line.back() = '\n';
  return line;
}

RecordWriter::RecordWriter(std::string_view format, const Record& sample) : format_(format) {
  Write(HeaderLine(format, sample));
}

void RecordWriter::Add(const Record& record) const { Write(RecordLine(format_, record)); }

}  // namespace scoresheet
