#include "tools/cli/table_file.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "absl/strings/ascii.h"

namespace scoresheet::cli {
namespace {

constexpr size_t kRowsInOrder = 1000;
constexpr uint32_t kPlainText = ~uint32_t{0};

// Cells of one shape are taken for one type: a number, a date, a UUID or a truth value.
uint32_t ShapeOf(const Cell& cell) {
  constexpr std::array<std::string_view, 9> kClasses = {"0123456789", "abcdef", ".", "-",  "+",
                                                        ":",          "/",      " ", "txz"};
  constexpr std::array<std::string_view, 10> kWords = {"true", "false", "yes", "no",       "y",
                                                       "n",    "nan",   "inf", "infinity", "epoch"};
  constexpr size_t kLongest = 40;
  if (cell.text().empty()) return 0;
  if (!cell.is_text()) return 1;
  if (cell.text().size() > kLongest) return kPlainText;
  const std::string text = absl::AsciiStrToLower(cell.text());
  auto shape = static_cast<uint32_t>(text.size() << kClasses.size());
  if (std::ranges::count(kWords, text) > 0) return 2 * shape;
  for (const char c : text) {
    const auto* const found = std::ranges::find_if(
        kClasses, [c](std::string_view chars) { return chars.find(c) != std::string_view::npos; });
    if (found == kClasses.end()) return kPlainText;
    shape |= 1U << (found - kClasses.begin());
  }
  return 2 * shape + (text[0] == '0' ? 1 : 0);
}

}  // namespace

absl::Status TableFile::Open(const std::string& path, const std::string& format,
                             const Record& sample) {
  format_ = format;
  shapes_.resize(sample.size());
  const absl::Status opened = file_.Open(path);
  return opened.ok() ? file_.Write(HeaderLine(format, sample)) : opened;
}

absl::Status TableFile::Add(const Record& record) {
  const bool is_new = ShowsNewShape(record);
  const std::string line = RecordLine(format_, record);
  return ++rows_ <= kRowsInOrder || is_new ? file_.Write(line) : rest_.Write(line);
}

bool TableFile::ShowsNewShape(const Record& record) {
  bool is_new = false;
  for (size_t i = 0; i < record.size(); ++i) {
    if (!shapes_[i].contains(kPlainText))
      is_new |= shapes_[i].insert(ShapeOf(record[i].cell)).second;
  }
  return is_new;
}

}  // namespace scoresheet::cli
