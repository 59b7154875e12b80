#include "tools/cli/commands/script_output.h"

#include <vector>

#include "absl/strings/str_split.h"
#include "engine/core/status.h"
#include "tools/terminal/text.h"

namespace scoresheet::cli {
namespace {

std::vector<std::string> PrintedLines(std::string_view printed) {
  return absl::StrSplit(std::string(printed), '\n', absl::SkipEmpty());
}

}  // namespace

ScriptObserver ScriptOutput::Observer() {
  return [this](const ScriptReport& report) { Take(report); };
}

void ScriptOutput::ShowBeside(const absl::Status& failure) {
  const MutexLock lock(mutex_);
  if (last_fault_.ok() || !MessageOf(failure).ends_with(MessageOf(last_fault_))) return;
  for (const std::string& line : PrintedLines(before_fault_)) {
    Remark("printed before the fault: {}", line);
  }
}

void ScriptOutput::Take(const ScriptReport& report) {
  constexpr size_t kMostLines = 200;
  const MutexLock lock(mutex_);
  if (!report.fault.ok()) {
    last_fault_ = report.fault;
    before_fault_ = report.printed;
  }
  if (show_ != Show::kAll) return;
  for (const std::string& line : PrintedLines(report.printed)) {
    if (shown_.size() == kMostLines || !shown_.insert(line).second) continue;
    Remark("printed: {}", line);
    if (shown_.size() == kMostLines) Remark("Only {} lines are shown.", kMostLines);
  }
}

}  // namespace scoresheet::cli
