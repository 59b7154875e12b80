#include "services/base/records.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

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

std::string JsonString(std::string_view text) {
  const auto plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, plain)) return fmt::format("\"{}\"", text);
  return nlohmann::json(text).dump(-1, ' ', /*ensure_ascii=*/true,
                                   nlohmann::json::error_handler_t::replace);
}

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
  if (is_text_) return JsonString(text_);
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
  std::string line;
  if (format != "csv") {
    for (const auto& [name, cell] : record) {
      line.append(line.empty() ? "{\"" : ",\"").append(name).append("\":").append(cell.Json());
    }
    return line + "}\n";
  }
  for (const NamedCell& column : record) line.append(column.cell.Csv()).append(",");
  line.back() = '\n';
  return line;
}

}  // namespace scoresheet
