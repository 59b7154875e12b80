#include "google/protobuf/util/time_util.h"
#include "tools/cli/client_command.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/commands/prose.h"

namespace scoresheet::cli {
namespace {

std::vector<std::string> AccessRow(const v1::AccessEntry& entry) {
  std::string matches = entry.matches().empty() ? "" : entry.matches(0);
  if (entry.matches_size() > 1) matches += fmt::format(" and {} more", entry.matches_size() - 1);
  return {TimeText(entry.at()), entry.subject().empty() ? "[erased]" : entry.subject(),
          EnumWord(v1::Role_Name(entry.role())),
          entry.method() + (entry.failed() ? " (failed)" : ""), matches};
}

class AccessLogCommand final : public ClientCommand {
 public:
  void DeclareOptions(Arguments& arguments) override {
    arguments.Text(
        "--match M", [this](auto& match) { request_.set_match(match); },
        "Only reads of this match");
    arguments.Text(
        "--subject S", [this](auto& subject) { request_.set_subject(subject); },
        "Only reads by this person");
    arguments.Time("--since TIME", since_ms_, "Only reads at or after this time");
    arguments.Time("--until TIME", until_ms_, "Only reads before this time");
  }

  absl::StatusOr<Exit> Run() override {
    using google::protobuf::util::TimeUtil;
    if (since_ms_) *request_.mutable_since() = TimeUtil::MillisecondsToTimestamp(*since_ms_);
    if (until_ms_) *request_.mutable_until() = TimeUtil::MillisecondsToTimestamp(*until_ms_);
    RETURN_IF_ERROR(Connect(StoreUse::kExisting));
    TextTable table{"TIME (UTC)", "WHO", "ROLE", "CALL", "MATCHES"};
    uint64_t entries = 0;
    RETURN_IF_ERROR(client().List(request_, [&](const v1::ListAccessLogResponse& page) {
      for (const v1::AccessEntry& entry : page.entries()) {
        PrintRow(entry, table, AccessRow(entry));
      }
      entries += page.entries_size();
      Write(table.Take());
      return CheckOutput();
    }));
    if (json()) return Exit::kOk;
    Say("{}.", Count(entries, "entry", "entries"));
    if (entries == 0) Remark("Only calls made with a support or admin token are logged.");
    return Exit::kOk;
  }

 private:
  v1::ListAccessLogRequest request_;
  std::optional<int64_t> since_ms_;
  std::optional<int64_t> until_ms_;
};

}  // namespace

void AddAccessLog(CommandLine& commands) {
  commands.Add("access-log", "List who in support or admin looked at which matches",
               "access-log --match m1", std::make_unique<AccessLogCommand>());
}

}  // namespace scoresheet::cli
