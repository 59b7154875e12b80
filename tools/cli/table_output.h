#pragma once

#include <string>

#include "absl/status/status.h"
#include "services/base/records.h"
#include "tools/cli/command_line.h"
#include "tools/cli/files.h"

namespace scoresheet::cli {

// `--format` and `-o`, with which a command gives one flat table in place of its text.
class TableOutput {
 public:
  void Declare(Arguments& arguments);

  // Fails if a table is asked for along with `--json`, or its file cannot be written.
  absl::Status Open(bool json);

  // The rest is for after `Open`.
  bool wanted() const { return !format_.empty(); }

  // CSV begins with the names of the first `sample`, even if no record follows.
  void Start(const Record& sample);
  void Add(const Record& record);

  // Reports any failure to write. Nothing is at the path until then.
  absl::Status Commit() { return status_.ok() ? file_.Commit() : status_; }

  bool has_path() const { return !path_.empty(); }

 private:
  std::string format_;
  std::string path_;
  OutputFile file_;
  bool started_ = false;
  absl::Status status_;
};

}  // namespace scoresheet::cli
