#pragma once

#include <string>
#include <string_view>

#include "services/base/records.h"
#include "tools/terminal/text.h"

namespace scoresheet {

// Writes records that all have the same names to standard output, as "csv" or "jsonl".
class RecordWriter {
 public:
  // CSV begins with the names of `sample`, even if no record follows.
  RecordWriter(std::string_view format, const Record& sample) : format_(format) {
    Write(HeaderLine(format, sample));
  }

  void Add(const Record& record) const { Write(RecordLine(format_, record)); }

 private:
  std::string format_;
};

}  // namespace scoresheet
