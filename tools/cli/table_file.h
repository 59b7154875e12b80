// A flat table in a file, for readers that guess each column's type from the first rows.

#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tools/cli/files.h"
#include "tools/terminal/records.h"

namespace scoresheet::cli {

// DuckDB samples 20,480 rows. If a column has only numbers there, or nothing, it fails at a later
// word or takes later numbers for text. So a late row whose cell is of a new shape is moved up.
class TableFile {
 public:
  // `format` is "csv" or "jsonl", and `sample` has the columns.
  absl::Status Open(const std::string& path, const std::string& format, const Record& sample);
  absl::Status Add(const Record& record);

  // Nothing is at the path until `Commit`, which is quick after `Finish`.
  absl::Status Finish() { return rest_.CopyTo(file_); }
  absl::Status Commit() { return file_.Commit(); }

 private:
  bool ShowsNewShape(const Record& record);

  std::string format_;
  OutputFile file_;
  Spool rest_;
  size_t rows_ = 0;
  std::vector<std::set<uint32_t>> shapes_;  // By column.
};

}  // namespace scoresheet::cli
