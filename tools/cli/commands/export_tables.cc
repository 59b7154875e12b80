#include "tools/cli/commands/export_tables.h"

#include <cstdint>
#include <filesystem>
#include <map>
#include <system_error>
#include <utility>

namespace scoresheet::cli {
namespace {

// Nothing is at their paths until `Commit`.
class TableFiles {
 public:
  TableFiles(std::filesystem::path folder, std::string format)
      : folder_(std::move(folder)), format_(std::move(format)) {}

  absl::Status Add(const v1::TablePart& part) {
    const auto [table, is_new] = tables_.try_emplace(part.table());
    auto& [file, tail] = table->second;
    if (is_new) {
      std::error_code error;
      std::filesystem::create_directories(folder_, error);
      if (error) {
        return CouldNotRun(
            fmt::format("cannot make the folder {}: {}", folder_.string(), error.message()));
      }
      RETURN_IF_ERROR(
          file.Open(folder_ / std::filesystem::path(part.table() + "." + format_).filename()));
      replaces_ |= file.replaces();
      if (format_ == "csv") RETURN_IF_ERROR(file.MarkAsUtf8());
    }
    RETURN_IF_ERROR(file.Write(part.head()));
    return tail.Write(part.tail());
  }

  bool replaces() const { return replaces_; }

  absl::Status Commit() {
    for (auto& [name, table] : tables_) RETURN_IF_ERROR(table.tail.CopyTo(table.file));
    for (auto& [name, table] : tables_) RETURN_IF_ERROR(table.file.Commit());
    return absl::OkStatus();
  }

 private:
  struct Draft {
    OutputFile file;
    Spool tail;
  };

  std::filesystem::path folder_;
  std::string format_;
  std::map<std::string, Draft> tables_;
  bool replaces_ = false;
};

}  // namespace

absl::StatusOr<Exit> ExportTables(Client& client, const MatchSelection& choice,
                                  const std::string& folder, const std::string& format) {
  v1::ExportTablesRequest request;
  *request.mutable_filter() = choice.filter.Get();
  request.mutable_matches()->Add(choice.ids.begin(), choice.ids.end());
  request.set_jsonl(format == "jsonl");

  TableFiles files(folder, format);
  Exit exit = Exit::kOk;
  uint64_t exported = 0;
  uint64_t withheld = 0;
  RETURN_IF_ERROR(client.Stream(request, [&](const v1::ExportTablesResponse& page) -> absl::Status {
    for (const v1::TablePart& part : page.parts()) RETURN_IF_ERROR(files.Add(part));
    ReportMissed(page.missed_matches(), exit);
    exported += page.matches_size();
    withheld += page.matches_withheld();
    ShowProgress(Count(exported, "match", "matches"));
    return absl::OkStatus();
  }));
  if (withheld > 0) {
    Remark("Left out {} whose secrets are still in play.", Count(withheld, "match", "matches"));
  }
  // The older tables may hold the only copy of what is missing.
  if (exported == 0 || (exit != Exit::kOk && files.replaces())) {
    Remark("{}, so no table is written.",
           exported == 0 ? "There is no match to export" : "Some matches could not be read");
    return Exit::kFinding;
  }
  RETURN_IF_ERROR(files.Commit());
  Remark("Exported {}.", Count(exported, "match", "matches"));
  return exit;
}

}  // namespace scoresheet::cli
