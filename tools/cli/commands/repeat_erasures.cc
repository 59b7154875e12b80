#include "tools/cli/commands/repeat_erasures.h"

#include <unistd.h>

#include <fstream>
#include <vector>

#include "engine/core/status.h"
#include "scoresheet/v1/audit_service.pb.h"
#include "services/base/files.h"
#include "services/base/future_status.h"
#include "services/matches/people/erasure_log.h"
#include "services/server/api.h"
#include "tools/cli/program.h"

namespace scoresheet::cli {
namespace {

namespace fs = std::filesystem;

// Those of the stores and backups next to `folder`, such as an old store that was moved aside.
void AddLogsBeside(const fs::path& folder, std::vector<fs::path>& logs) {
  std::error_code error;
  for (fs::directory_iterator it(folder / "..", error), end; it != end; it.increment(error)) {
    const fs::path log = it->path() / kErasureLogFile;
    std::error_code ignored;
    if (fs::is_regular_file(log, ignored) && access(log.c_str(), R_OK) == 0) logs.push_back(log);
  }
}

absl::Status CallAudit(Api& api, const std::string& method, AnyMessage request) {
  FutureStatus done;
  api.Call(*api.Find("/scoresheet.v1.AuditService/" + method), {}, std::move(request),
           [set = done.Setter()](const absl::StatusOr<AnyMessage>& reply) { set(reply.status()); });
  return done.Wait();
}

absl::Status RepeatErasure(Api& api, const google::protobuf::Any& logged) {
  if (v1::ErasePlayerRequest erase; logged.UnpackTo(&erase)) {
    erase.set_skip_compaction(true);
    return CallAudit(api, "ErasePlayer", Box(std::move(erase)));
  }
  v1::RedactDisputeNoteRequest redact;
  if (!logged.UnpackTo(&redact)) return Damaged("the erasure log holds an unknown kind of entry");
  const absl::Status status = CallAudit(api, "RedactDisputeNote", Box(std::move(redact)));
  // The note may be newer than the backup.
  return absl::IsNotFound(status) || absl::IsInvalidArgument(status) ? absl::OkStatus() : status;
}

}  // namespace

absl::StatusOr<RepeatedErasures> RepeatErasures(Store& store, const fs::path& backup,
                                                const fs::path& data, const fs::path& given_log) {
  ASSIGN_OR_RETURN(const bool reads_logs, ReadsErasureLogs(store));
  if (!reads_logs)
    return RepeatedErasures{.doubt = "the backup is older than the store's erasure log"};
  std::string own_log = given_log;
  if (own_log.empty()) std::getline(std::ifstream(backup / kErasureLogPathFile), own_log, '\0');
  RepeatedErasures repeated;
  std::vector<fs::path> logs;
  if (access(own_log.c_str(), R_OK) == 0) {
    logs.emplace_back(own_log);
  } else if (given_log.empty()) {
    repeated.doubt = fmt::format("the store's own erasure log is not at {}", Quote(own_log));
  } else {
    return FileError("read", given_log);
  }
  if (given_log.empty()) {
    AddLogsBeside(backup, logs);
    AddLogsBeside(data, logs);
  }
  ASSIGN_OR_RETURN(const auto requests, LaterErasures(store, logs));
  repeated.count = requests.size();
  if (requests.empty()) return repeated;

  const Registry& games = Games();
  ASSIGN_OR_RETURN(const auto api, Api::Open(store, games, {.data_folder = data, .shared = false}));
  for (const auto& request : requests) RETURN_IF_ERROR(RepeatErasure(*api, request));
  RETURN_IF_ERROR(store.Compact());
  return repeated;
}

}  // namespace scoresheet::cli
