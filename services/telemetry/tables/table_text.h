// A flat table's text, for readers that guess each column's type from the first rows.

#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "scoresheet/v1/telemetry_service.pb.h"
#include "services/base/records.h"

namespace scoresheet {

// DuckDB samples 20,480 rows. If a column has only numbers there, or nothing, it fails at a later
// word or takes later numbers for text. So a late row whose cell is of a new shape goes in the
// head.
class TableText {
 public:
  // `format` is "csv" or "jsonl", and `sample` has the columns.
  TableText(const std::string& name, std::string_view format, const Record& sample);

  void Add(const Record& record);

  // What has been added since the last `Take`.
  size_t bytes() const { return part_.head().size() + part_.tail().size(); }
  v1::TablePart Take();

 private:
  bool ShowsNewShape(const Record& record);

  std::string format_;
  v1::TablePart part_;
  size_t rows_ = 0;
  std::vector<std::set<uint32_t>> shapes_;  // By column.
};

}  // namespace scoresheet
