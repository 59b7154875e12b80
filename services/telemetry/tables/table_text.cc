#include "services/telemetry/tables/table_text.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"

namespace scoresheet {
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

TableText::TableText(const std::string& name, std::string_view format, const Record& sample)
    : format_(format), shapes_(sample.size()) {
  part_.set_table(name);
  part_.set_head(HeaderLine(format, sample));
}

void TableText::Add(const Record& record) {
  const bool is_new = ShowsNewShape(record);
  ++rows_;
  (rows_ <= kRowsInOrder || is_new ? part_.mutable_head() : part_.mutable_tail())
      ->append(RecordLine(format_, record));
}

v1::TablePart TableText::Take() {
  v1::TablePart taken = std::exchange(part_, {});
  part_.set_table(taken.table());
  return taken;
}

bool TableText::ShowsNewShape(const Record& record) {
  bool is_new = false;
  for (size_t i = 0; i < record.size(); ++i) {
    if (!shapes_[i].contains(kPlainText))
      is_new |= shapes_[i].insert(ShapeOf(record[i].cell)).second;
  }
  return is_new;
}

}  // namespace scoresheet
