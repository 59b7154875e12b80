#include "tools/cli/table_output.h"

#include <utility>

#include "absl/strings/match.h"
#include "engine/core/status.h"
#include "tools/cli/failure.h"

namespace scoresheet::cli {

void TableOutput::Declare(Arguments& arguments) {
  arguments.Choice("--format F", format_, {"csv", "jsonl"}, "Export one flat table");
  arguments.Path("-o,--output FILE", path_, "Write the table here; as CSV, unless it is a .jsonl");
}

absl::Status TableOutput::Open(bool json) {
  if (json && wanted()) return CouldNotRun("--format excludes --json");
  if (json && has_path()) return CouldNotRun("--output excludes --json");
  if (has_path() && !wanted())
    format_ = absl::EndsWithIgnoreCase(path_, ".jsonl") ? "jsonl" : "csv";
  RETURN_IF_ERROR(file_.Open(path_));
  return format_ == "csv" ? file_.MarkAsUtf8() : absl::OkStatus();
}

void TableOutput::Start(const Record& sample) {
  if (!std::exchange(started_, true)) status_.Update(file_.Write(HeaderLine(format_, sample)));
}

void TableOutput::Add(const Record& record) {
  status_.Update(file_.Write(RecordLine(format_, record)));
}

}  // namespace scoresheet::cli
